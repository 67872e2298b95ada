#pragma once

#include <filesystem>
#include <functional>
#include <ostream>
#include <vector>

namespace assay::host {

using Writer = std::function<void(std::ostream&)>;

/// Writes a new file, and leaves none if the writer throws or the disk is full.
void write_draft(const std::filesystem::path& draft, const Writer& write);

/// Throws an Error if writing to `path` would replace one of the command's own inputs.
void protect_inputs(const std::filesystem::path& path, const std::vector<std::string>& inputs);

/// Writes to standard output when `path` is empty. A file appears whole or not at all.
void write_output(const std::filesystem::path& path, const Writer& write);

}  // namespace assay::host
