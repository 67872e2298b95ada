#pragma once

#include <assay/data/table.hpp>
#include <assay/plugin/context.hpp>
#include <optional>

namespace assay::host {

/// A column in which rows share a code if they are equal in all the table's columns, and chance cannot explain that.
/// Empty when there are no such rows.
std::optional<Column> find_duplicates(const Table& table, const Context& context);

}  // namespace assay::host
