#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <assay/error.hpp>
#include <assay/files.hpp>
#include <cstring>
#include <filesystem>

namespace assay {
namespace {

constexpr std::size_t held_in_memory = 4U << 20U;

[[noreturn]] void fail() {
  throw Error(fmt::format("a temporary file in {} cannot be written: {}",
                          std::filesystem::temp_directory_path().string(), std::strerror(errno)));
}

}  // namespace

void Spool::append(std::string_view bytes) {
  waiting_ += bytes;
  size_ += bytes.size();
  if (waiting_.size() > held_in_memory) flush();
}

void Spool::flush() {
  if (!file_) {
    std::string name = std::filesystem::temp_directory_path() / "assay-XXXXXX";
    std::FILE* file = fdopen(mkostemp(name.data(), O_CLOEXEC), "w+b");
    if (file == nullptr) fail();
    unlink(name.c_str());
    file_.reset(file, std::fclose);
  }
  if (std::fwrite(waiting_.data(), 1, waiting_.size(), file_.get()) != waiting_.size() || std::fflush(file_.get()) != 0)
    fail();
  waiting_.clear();
}

FileBytes Spool::finish() && {
  if (!file_) return FileBytes::holding(std::move(waiting_));
  flush();
  return read_file(fmt::format("/proc/self/fd/{}", fileno(file_.get())));
}

void check_unpacked_size(std::size_t unpacked, std::size_t packed, const std::string& path) {
  if (unpacked > 1'000'000'000 && unpacked / 200 > packed)
    throw Error(path + ": it unpacks to over 1 GB and over 200 times its size, which is the limit; unpack it first");
}

}  // namespace assay
