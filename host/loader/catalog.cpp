#include "loader/catalog.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <sstream>

#include "base/child.hpp"
#include "base/log.hpp"
#include "base/suggest.hpp"
#include "loader/library.hpp"

namespace assay::host {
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

bool Entry::has_parameter(const std::string& parameter) const {
  return std::ranges::count(description.parameters, parameter, &Parameter::name) > 0;
}
bool Entry::supports(Task task) const { return std::ranges::count(description.tasks, task) > 0; }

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
  constexpr unsigned seconds_to_load = 10;
  const auto load = [&](std::size_t i) {
    check_library(libraries[i]);
    open_library(libraries[i]);
  };
  rehearse(libraries.size(), load, seconds_to_load, [&](std::size_t i, const Mishap& mishap) {
    if (!mishap.cause.empty()) {
      return log_notice(fmt::format("{} is left out: {}{}", libraries[i].string(),
                                    mishap.is_fatal ? "while loading, it " : "", mishap.cause));
    }
    for (const Offer& offer : open_library(libraries[i])) {
      const auto [place, is_new] = entries_.emplace(offer.description.name, Entry{offer, libraries[i]});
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

}  // namespace assay::host
