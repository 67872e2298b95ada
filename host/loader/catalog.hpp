#pragma once

#include <assay/plugin.hpp>
#include <filesystem>
#include <map>

namespace assay::host {

/// An algorithm. Its library is opened only in a process that creates it, so whatever threads it starts are there.
struct Entry {
  Kind kind = Kind::trainer;
  Description description;
  bool is_pooled = false;  ///< It is a PooledMetric.
  std::filesystem::path library;
  std::vector<std::string> files;  ///< The library, and those that it links beyond the program's own.

  std::unique_ptr<Algorithm> create(const Parameters& parameters) const;
  /// For messages: `"cart" of the plugin cart.so`.
  std::string with_plugin() const;

  const std::string& name() const { return description.name; }
  bool has_parameter(const std::string& parameter) const;
  bool supports(Task task) const;
  bool has_role(Role role) const;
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
  /// The first by name. Throws an Error when no plugin has such an algorithm.
  const Entry& in_role(Kind kind, Role role) const;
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
