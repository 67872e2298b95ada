#pragma once

#include <assay/plugin.hpp>
#include <filesystem>
#include <map>

namespace assay::host {

struct Entry : Offer {
  std::filesystem::path library;

  const std::string& name() const { return description.name; }
  bool has_parameter(const std::string& parameter) const;
  bool supports(Task task) const;
};

/// All the algorithms that were found. Names are unique across the kinds.
class Catalog {
 public:
  /// A library that cannot be loaded is named on standard error and left out. Of two algorithms with
  /// one name, the first stays.
  explicit Catalog(const std::vector<std::filesystem::path>& libraries);

  /// Adds the algorithm in place of any other of its name.
  const Entry& prefer(Entry entry) { return entries_.insert_or_assign(entry.name(), entry).first->second; }

  const Entry* find(const std::string& name) const;
  /// Throws an Error, with a suggestion, when there is no such algorithm of that kind.
  const Entry& get(Kind kind, const std::string& name) const;
  std::vector<const Entry*> of_kind(Kind kind) const;
  std::vector<std::string> names(const std::vector<Kind>& kinds) const;

 private:
  std::map<std::string, Entry> entries_;
};

inline const std::vector<Kind>& all_kinds() {
  static const std::vector<Kind> kinds{Kind::reader,    Kind::transform, Kind::trainer, Kind::pruner,
                                       Kind::resampler, Kind::metric,    Kind::exporter};
  return kinds;
}

/// The libraries in `folders`, then in ASSAY_PLUGIN_PATH, in ~/.local/lib/assay and beside the program.
std::vector<std::filesystem::path> find_libraries(const std::vector<std::string>& folders);

}  // namespace assay::host
