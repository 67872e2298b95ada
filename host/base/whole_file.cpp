#include "base/whole_file.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <assay/error.hpp>
#include <cstring>
#include <fstream>
#include <iostream>

#include "base/signals.hpp"

namespace assay::host {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void fail(const std::string& name) {
  throw Error(fmt::format("{}: cannot be written: {}", name, std::strerror(errno)));
}

void write_to(std::ostream& out, const std::string& name, const Writer& write) {
  if (out) write(out);
  if (!out.flush()) fail(name);
}

/// Otherwise a power loss could leave the file's new name without its contents.
void sync_to_disk(const fs::path& file) {
  const int descriptor = open(file.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) fail(file);
  const bool is_synced = fdatasync(descriptor) == 0 || errno == EINVAL;
  close(descriptor);
  if (!is_synced) fail(file);
}

}  // namespace

void write_draft(const fs::path& draft, const Writer& write) {
  try {
    std::ofstream out(draft, std::ios::binary);
    write_to(out, draft.string(), write);
    out.close();  // A network file system may report a full quota only now.
    if (!out) fail(draft);
    sync_to_disk(draft);
  } catch (...) {
    std::error_code ignored;
    fs::remove(draft, ignored);
    throw;
  }
}

void protect_inputs(const fs::path& path, const std::vector<std::string>& inputs) {
  std::error_code absent;
  for (const std::string& input : inputs) {
    if (fs::equivalent(path, input, absent))
      throw Error(fmt::format("--out would replace {}, which the command reads", input));
  }
}

void write_output(const fs::path& path, const Writer& write) {
  if (path.empty()) return write_to(std::cout, "standard output", write);
  if (fs::exists(path) && !fs::is_regular_file(path)) {  // A pipe or a device must not be replaced.
    std::ofstream out(path, std::ios::binary);
    return write_to(out, path.string(), write);
  }
  const fs::path target = fs::weakly_canonical(path);
  const fs::path draft = fmt::format("{}.{}.partial", target.string(), getpid());
  const RemovedOnSignal removed(draft);
  write_draft(draft, write);
  fs::rename(draft, target);
}

}  // namespace assay::host
