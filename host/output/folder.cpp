#include "output/folder.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <assay/error.hpp>
#include <assay/files.hpp>
#include <assay/text.hpp>
#include <cstring>
#include <fstream>

#include "base/hash.hpp"

namespace assay::host {
namespace {

namespace fs = std::filesystem;

std::uint64_t hash_of(const fs::path& path) {
  constexpr std::size_t piece = 1U << 22U;
  const FileBytes file = read_file(path);
  Hash hash;
  for (std::size_t at = 0; at < file.bytes.size(); at += piece) {
    hash.add(file.bytes.substr(at, piece));
    file.release(file.bytes.substr(at, piece));
  }
  return hash.value();
}

std::string safe_name(const std::string& name) {
  constexpr std::size_t longest = 120;
  std::string safe = name.substr(0, longest);
  safe.resize(valid_utf8_length(safe));
  for (char& byte : safe) {
    if (static_cast<unsigned char>(byte) < 0x80 && std::isalnum(byte) == 0 &&
        std::string_view("-_.,=+()[] ").find(byte) == std::string_view::npos)
      byte = '_';
  }
  return safe.empty() || safe.front() == '.' ? "_" + safe : safe;
}

}  // namespace

Folder::Folder(fs::path root, const std::vector<std::string>& planned)
    : root_(std::move(root)), private_(root_ / ".assay") {
  std::ifstream list(private_ / "files");
  std::string name;
  for (std::uint64_t hash = 0; list >> hash && list.ignore() && std::getline(list, name);) {
    if (fs::path(name).is_relative() && !fs::path(name).lexically_normal().string().starts_with(".."))
      known_.emplace(name, hash);
  }
  for (const std::string& file : planned) check_free(file);
  std::error_code error;
  if (fs::create_directories(private_, error); error)
    throw Error(fmt::format("{}: cannot be written: {}", root_.string(), error.message()));
  lock_ = open((private_ / "lock").c_str(), O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0666);
  if (lock_ < 0) throw Error(fmt::format("{}: cannot be written: {}", root_.string(), std::strerror(errno)));
  // Workers do not inherit this kind of lock, so it ends the moment that the run does. Some file systems have no locks.
  if (lockf(lock_, F_TLOCK, 0) != 0 && (errno == EACCES || errno == EAGAIN)) {
    throw Error(
        fmt::format("another run is writing to {}; wait for it, or choose another folder with --out", root_.string()));
  }
  fs::remove_all(private_ / "drafts");
  fs::create_directory(private_ / "drafts");
}

Folder::~Folder() { close(lock_); }

bool Folder::is_ours(const std::string& name) const {
  const auto [first, end] = known_.equal_range(name);
  if (first == end || !fs::is_regular_file(fs::symlink_status(root_ / name))) return false;
  return std::any_of(first, end, [hash = hash_of(root_ / name)](const auto& entry) { return entry.second == hash; });
}

void Folder::check_free(const std::string& name) const {
  const fs::path path = root_ / name;
  const fs::file_status parent = fs::symlink_status(path.parent_path());
  const bool blocked = fs::path(name).has_parent_path() && fs::exists(parent) && !fs::is_directory(parent);
  if (!blocked && (!fs::exists(fs::symlink_status(path)) || is_ours(name))) return;
  throw Error(fmt::format("{} is in the way, and {}; move it, or choose another folder with --out",
                          (blocked ? path.parent_path() : path).string(),
                          known_.contains(name) ? "was changed since assay wrote it" : "assay did not write it"));
}

void Folder::write(const std::string& name, const Writer& writer) {
  std::unique_lock lock(mutex_);
  const fs::path draft = private_ / "drafts" / std::to_string(drafts_++);
  lock.unlock();
  write_draft(draft, writer);
  const std::uint64_t hash = hash_of(draft);
  lock.lock();
  // Listed before it appears, so that a kill in between leaves no file of ours that looks like the user's.
  if (!(std::ofstream(private_ / "files", std::ios::app) << '\n' << hash << ' ' << name << std::flush)) {
    throw Error(fmt::format("{}: cannot be written: {}", root_.string(), std::strerror(errno)));
  }
  fs::create_directories((root_ / name).parent_path());
  fs::rename(draft, root_ / name);
  written_[name] = hash;
}

void Folder::remove(const std::string& name) const {
  if (!is_ours(name)) return;
  fs::remove(root_ / name);
  std::error_code not_empty;
  if (fs::path(name).has_parent_path()) fs::remove((root_ / name).parent_path(), not_empty);
}

void Folder::tidy() {
  for (const auto& [name, hash] : known_) {
    if (!written_.contains(name)) remove(name);
  }
  write_draft(private_ / "drafts/files", [&](std::ostream& out) {
    for (const auto& [name, hash] : written_) out << hash << ' ' << name << '\n';
  });
  fs::rename(private_ / "drafts/files", private_ / "files");
}

std::vector<std::string> file_names(const std::vector<std::string>& names) {
  std::set<std::string> taken{"results.json", "report.html", "summary.csv", "scores.csv", "experiment.yaml"};
  std::vector<std::string> files;
  for (const std::string& name : names) {
    std::string file = safe_name(name);
    for (std::size_t number = 2; !taken.insert(normalized(file, true)).second; ++number)
      file = fmt::format("{}-{}", safe_name(name), number);
    files.push_back(std::move(file));
  }
  return files;
}

}  // namespace assay::host
