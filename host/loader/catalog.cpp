#include "loader/catalog.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <assay/text.hpp>
#include <set>
#include <sstream>

#include "base/bytes.hpp"
#include "base/child.hpp"
#include "base/log.hpp"
#include "loader/library.hpp"

namespace assay {

template <class Archive>
void serialize(Archive& archive, Parameter& it) {
  archive(it.name, it.type, it.default_value, it.help, it.minimum, it.maximum, it.open_bounds, it.choices,
          it.is_required, it.example, it.aliases);
}

template <class Archive>
void serialize(Archive& archive, Description& it) {
  archive(it.name, it.summary, it.tasks, it.takes, it.gives, it.learns, it.disjoint, it.extensions, it.parameters);
  archive(it.inputs.discretizer, it.inputs.missing, it.inputs.weights, it.inputs.constants, it.inputs.positions);
  archive(it.lower_is_better, it.of_model, it.least, it.most, it.of_ranks);
  archive(it.inputs.monotone, it.adds_columns, it.roles, it.aliases);
}

}  // namespace assay

namespace assay::host {

template <class Archive>
void serialize(Archive& archive, Entry& it) {
  archive(it.kind, it.description, it.is_pooled, it.files);
}

namespace {

namespace fs = std::filesystem;

std::vector<fs::path> search_path(const std::vector<std::string>& given) {
  std::vector<fs::path> folders;
  for (const std::string& folder : given) {
    if (!fs::is_directory(folder)) throw Error(fmt::format("--plugins: {} is not a folder", folder));
    folders.emplace_back(folder);
  }
  const char* path = std::getenv("ASSAY_PLUGIN_PATH");
  std::istringstream parts(path == nullptr ? "" : path);
  for (std::string part; std::getline(parts, part, ':');) {
    if (!part.empty()) folders.emplace_back(part);  // An empty part must not stand for the current folder.
  }
  if (const char* home = std::getenv("HOME"); home != nullptr && *home == '/')
    folders.push_back(fs::path(home) / ".local/lib/assay");
  folders.push_back(installation() / "lib/assay");
  return folders;
}

}  // namespace

std::unique_ptr<Algorithm> Entry::create(const Parameters& parameters) const {
  for (const Offer& offer : open_library(library)) {
    if (offer.kind == kind && offer.description.name == name()) return offer.create(parameters);
  }
  throw Error(library.string() + " changed during the run");
}

std::string Entry::with_plugin() const {
  return fmt::format("\"{}\" of the plugin {}", name(), library.filename().string());
}

bool Entry::has_parameter(const std::string& parameter) const {
  return std::ranges::count(description.parameters, parameter, &Parameter::name) > 0;
}
bool Entry::supports(Task task) const { return std::ranges::count(description.tasks, task) > 0; }

bool Entry::has_role(Role role) const { return std::ranges::count(description.roles, role) > 0; }

std::vector<fs::path> find_libraries(const std::vector<std::string>& folders) {
  std::vector<fs::path> libraries;
  std::set<fs::path> seen;
  for (const fs::path& folder : search_path(folders)) {
    std::error_code absent;
    std::set<fs::path> files(fs::directory_iterator(folder, absent), {});
    for (const fs::path& file : files) {
      if (file.extension() == ".so" && fs::is_regular_file(file) && seen.insert(fs::canonical(file)).second)
        libraries.push_back(file);
    }
  }
  return libraries;
}

Catalog::Catalog(const std::vector<fs::path>& libraries) {
  constexpr double seconds_to_load = 10;
  const std::set<std::string> own_files = loaded_files();
  const auto load = [&](std::size_t i) {
    check_library(libraries[i]);
    std::vector<Entry> entries;
    for (const Offer& offer : open_library(libraries[i]))
      entries.push_back({offer.kind, offer.description, offer.is_pooled});
    for (Entry& entry : entries) entry.files = linked_files(libraries[i], own_files);
    return serialized(entries);
  };
  run_in_subprocess(libraries.size(), load, {seconds_to_load}, [&](std::size_t i, const Attempt& attempt) {
    if (!attempt.failure.empty()) {
      return log_notice(fmt::format("{} is left out: {}{}", libraries[i].string(),
                                    attempt.is_fatal ? "while loading, it " : "", attempt.failure));
    }
    std::vector<Entry> entries;
    deserialize(attempt.output, entries);
    for (Entry& entry : entries) {
      entry.library = libraries[i];
      const auto [place, is_new] = entries_.emplace(entry.name(), entry);
      if (is_new) continue;
      log_notice(fmt::format("two plugins provide \"{}\"; {} is used, and not {}", place->first,
                             place->second.library.string(), libraries[i].string()));
    }
  });
}

const Entry* Catalog::find(const std::string& name) const {
  const auto found = entries_.find(name);
  return found == entries_.end() ? nullptr : &found->second;
}

const Entry& Catalog::get(Kind kind, const std::string& name) const {
  const Entry* entry = find(name);
  if (entry != nullptr && entry->kind == kind) return *entry;
  throw Error(fmt::format("there is no {} \"{}\"{}", name_of(kind), name, suggestion(name, names({kind}))));
}

std::vector<const Entry*> Catalog::of_kind(Kind kind) const {
  std::vector<const Entry*> found;
  for (const auto& [name, entry] : entries_) {
    if (entry.kind == kind) found.push_back(&entry);
  }
  return found;
}

std::vector<std::string> Catalog::names(const std::vector<Kind>& kinds) const {
  std::vector<std::string> found;
  for (const Kind kind : kinds) {
    for (const Entry* entry : of_kind(kind)) found.push_back(entry->name());
  }
  return found;
}

const Entry& Catalog::in_role(Kind kind, Role role) const {
  for (const Entry* entry : of_kind(kind)) {
    if (entry->has_role(role)) return *entry;
  }
  throw Error(fmt::format("a {} that comes with assay is not installed", name_of(kind)));
}

}  // namespace assay::host
