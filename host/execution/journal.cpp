#include "execution/journal.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <assay/error.hpp>
#include <assay/files.hpp>
#include <cstring>
#include <map>

#include "base/hash.hpp"

namespace assay::host {
namespace {

struct Header {
  std::uint64_t key = 0;
  std::uint64_t size = 0;
  std::uint64_t checksum = 0;
};

std::uint64_t checksum_of(std::uint64_t key, std::string_view bytes) { return Hash().add(key).add(bytes).value(); }

}  // namespace

Journal::Journal(const std::filesystem::path& file, const std::vector<std::uint64_t>& wanted, bool fresh)
    : file_(file),
      descriptor_(open(file.c_str(), O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW | (fresh ? O_TRUNC : 0), 0666)) {
  if (descriptor_ < 0) fail();
  index();
  std::size_t useful = 0;
  for (const std::uint64_t key : wanted) useful += contains(key) ? places_[key].size : 0;
  constexpr std::size_t trifle = 16'000'000;
  if (end_ > 2 * useful + trifle) keep_only(wanted);
  if (ftruncate(descriptor_, static_cast<off_t>(end_)) != 0) fail();
}

Journal::~Journal() { close(descriptor_); }

void Journal::fail() const {
  throw Error(fmt::format("{}: cannot be written: {}", file_.string(), std::strerror(errno)));
}

void Journal::index() {
  const FileBytes file = read_file(file_);
  Header header;
  while (file.bytes.size() - end_ >= sizeof(header)) {
    std::memcpy(&header, &file.bytes[end_], sizeof(header));
    const std::string_view bytes = file.bytes.substr(end_ + sizeof(header), header.size);
    if (bytes.size() != header.size || checksum_of(header.key, bytes) != header.checksum) return;
    places_[header.key] = {end_ + sizeof(header), bytes.size()};
    end_ += sizeof(header) + bytes.size();
    file.release(bytes);
  }
}

/// Moves the entries forward within the file, in their order, so that none is overwritten before it is read.
void Journal::keep_only(const std::vector<std::uint64_t>& keys) {
  std::map<std::size_t, std::uint64_t> by_offset;
  std::unordered_map<std::uint64_t, Place> kept;
  for (const std::uint64_t key : keys) {
    if (contains(key)) by_offset[(kept[key] = places_[key]).offset] = key;
  }
  places_ = std::move(kept);
  end_ = 0;
  for (const auto& [offset, key] : by_offset) add(key, read(key));
}

void Journal::add(std::uint64_t key, std::string_view bytes) {
  const Header header{key, bytes.size(), checksum_of(key, bytes)};
  for (std::string_view part : {std::string_view(reinterpret_cast<const char*>(&header), sizeof(header)), bytes}) {
    while (!part.empty()) {
      const ssize_t written = pwrite(descriptor_, part.data(), part.size(), static_cast<off_t>(end_));
      if (written <= 0) fail();
      part.remove_prefix(static_cast<std::size_t>(written));
      end_ += static_cast<std::size_t>(written);
    }
  }
  places_[key] = {end_ - bytes.size(), bytes.size()};
}

std::string Journal::read(std::uint64_t key) const {
  const Place place = places_.at(key);
  std::string bytes(place.size, '\0');
  for (std::size_t done = 0; done < place.size;) {
    const ssize_t got = pread(descriptor_, &bytes[done], place.size - done, static_cast<off_t>(place.offset + done));
    if (got <= 0) throw Error(fmt::format("{}: cannot be read", file_.string()));
    done += static_cast<std::size_t>(got);
  }
  return bytes;
}

}  // namespace assay::host
