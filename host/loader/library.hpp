#pragma once

// One plugin file: checking it without running it, and opening it.

#include <assay/plugin.hpp>
#include <filesystem>
#include <set>

namespace assay::host {

/// Throws an Error unless the file is a whole plugin that was built for this host.
void check_library(const std::filesystem::path& file);

/// Runs the library's code, and never unloads it. Throws an Error for a description that makes no sense.
/// Thread-safe.
const std::vector<Offer>& open_library(const std::filesystem::path& file);

/// The files of the program's libraries, and of those that it has opened.
std::set<std::string> loaded_files();
/// The files of an opened library and of all that it links, but for the `known` ones.
std::vector<std::string> linked_files(const std::filesystem::path& file, std::set<std::string> known);

/// Lower-case letters, digits and hyphens.
bool is_plain_name(const std::string& name);

/// The installation's top folder, which holds `bin` and `lib`.
std::filesystem::path installation();

}  // namespace assay::host
