#pragma once

#include <assay/data/column.hpp>
#include <assay/plugin/context.hpp>
#include <optional>
#include <string_view>

namespace assay {

/// Columns of equal length.
struct Table {
  std::vector<Column> columns;
  std::size_t rows = 0;

  const Column& operator[](std::size_t column) const { return columns[column]; }
  std::size_t width() const { return columns.size(); }
  std::optional<std::size_t> find(std::string_view name) const;
  Variables variables() const;
  Table take(const RowSet& chosen, const Context& context) const;
};

}  // namespace assay
