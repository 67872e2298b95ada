#pragma once

// One plugin file: checking it without running it, and opening it.

#include <assay/plugin.hpp>
#include <filesystem>

namespace assay::host {

/// Throws an Error unless the file is a whole plugin that was built for this host.
void check_library(const std::filesystem::path& file);

/// Runs the library's code, and never unloads it. Throws an Error for a description that makes no sense.
std::vector<Offer> open_library(const std::filesystem::path& file);

/// Lower-case letters, digits and hyphens.
bool is_plain_name(const std::string& name);

/// The installation's top folder, which holds `bin` and `lib`.
std::filesystem::path installation();

}  // namespace assay::host
