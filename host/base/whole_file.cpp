#include "base/whole_file.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <assay/error.hpp>
#include <cstring>
#include <fstream>
#include <iostream>

namespace assay::host {
namespace {

namespace fs = std::filesystem;

void write_to(std::ostream& out, const std::string& name, const Writer& write) {
  if (out) write(out);
  if (!out.flush()) throw Error(fmt::format("{}: cannot be written: {}", name, std::strerror(errno)));
}

}  // namespace

void write_draft(const fs::path& draft, const Writer& write) {
  try {
    std::ofstream out(draft, std::ios::binary);
    write_to(out, draft.string(), write);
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
  write_draft(draft, write);
  fs::rename(draft, target);
}

}  // namespace assay::host
