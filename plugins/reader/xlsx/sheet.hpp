#pragma once

#include <assay/files.hpp>
#include <assay/plugin/context.hpp>
#include <assay/util/value.hpp>

namespace csv {

/// A sheet of an xlsx file as comma-separated text, a line for each of its rows. Titles, totals and empty rows are
/// then found as in any other file. A null `sheet` is the first visible one.
assay::FileBytes sheet_as_text(const std::string& path, const assay::Value& sheet, const assay::Context& context);

}  // namespace csv
