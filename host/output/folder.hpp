#pragma once

#include <map>
#include <mutex>
#include <set>

#include "base/whole_file.hpp"

namespace assay::host {

/// The results folder, locked for this run. It lists the files that assay wrote, with their hashes, and
/// never replaces or removes any other, nor one that was edited since.
class Folder {
 public:
  /// Throws an Error if one of the `planned` files is the user's.
  Folder(std::filesystem::path root, const std::vector<std::string>& planned);
  ~Folder();
  Folder(const Folder&) = delete;
  Folder& operator=(const Folder&) = delete;

  std::filesystem::path journal() const { return private_ / "journal"; }
  /// The file appears whole or not at all. Thread-safe.
  void write(const std::string& name, const Writer& writer);
  /// Removes an earlier run's file.
  void remove(const std::string& name) const;
  /// Removes all the earlier runs' files that this one has not written.
  void tidy();

 private:
  bool is_ours(const std::string& name) const;
  void check_free(const std::string& name) const;

  std::filesystem::path root_;
  std::filesystem::path private_;
  int lock_ = -1;
  std::multimap<std::string, std::uint64_t> known_;
  std::map<std::string, std::uint64_t> written_;
  std::size_t drafts_ = 0;
  std::mutex mutex_;
};

/// For each name, one that is safe as a single part of a path, and distinct from the others in any case.
std::vector<std::string> file_names(const std::vector<std::string>& names);

}  // namespace assay::host
