#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <unordered_map>
#include <vector>

namespace assay::host {

/// Finished trials by key, in a file that only grows at its end. An entry that a kill or a full disk
/// cut short fails its checksum, and is dropped when the file is next opened.
class Journal {
 public:
  /// Keeps only the entries with the `wanted` keys once the others would be most of the file.
  Journal(const std::filesystem::path& file, const std::vector<std::uint64_t>& wanted, bool fresh);
  ~Journal();
  Journal(const Journal&) = delete;
  Journal& operator=(const Journal&) = delete;

  bool contains(std::uint64_t key) const { return places_.contains(key); }
  void add(std::uint64_t key, std::string_view bytes);
  /// Thread-safe.
  std::string read(std::uint64_t key) const;

 private:
  struct Place {
    std::size_t offset = 0;
    std::size_t size = 0;
  };

  void index();
  void keep_only(const std::vector<std::uint64_t>& keys);
  [[noreturn]] void fail() const;

  std::filesystem::path file_;
  int descriptor_;
  std::size_t end_ = 0;
  std::unordered_map<std::uint64_t, Place> places_;
};

}  // namespace assay::host
