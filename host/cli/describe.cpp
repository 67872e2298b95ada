#include <fmt/format.h>

#include <algorithm>
#include <assay/text.hpp>
#include <cmath>
#include <numeric>

#include "base/whole_file.hpp"
#include "cli/data_flags.hpp"
#include "data/dataset.hpp"

namespace assay::host {
namespace {

struct Cells {
  std::size_t missing = 0;
  std::string values;
};

Cells numbers_in(const Column& column) {
  Cells cells;
  double low = infinity;
  double high = -infinity;
  double sum = 0;
  for (const double cell : column.numbers()) {
    cells.missing += std::isnan(cell) ? 1 : 0;
    sum += std::isnan(cell) ? 0 : cell;
    low = std::min(low, cell);
    high = std::max(high, cell);
  }
  if (cells.missing == column.size()) return cells;
  cells.values = fmt::format("{} to {}", cell_text(low, column.variable()), cell_text(high, column.variable()));
  if (!column.variable().is_date)
    cells.values += ", mean " + rounded_text(sum / static_cast<double>(column.size() - cells.missing));
  return cells;
}

Cells categories_in(const Column& column) {
  constexpr std::size_t shown = 6;
  std::vector<std::size_t> counts(column.level_count() + 1);
  for (std::size_t row = 0; row < column.size(); ++row) ++counts[column.codes()[row]];
  std::vector<std::string> parts(column.level_count());
  for (std::size_t level = 0; level < std::min(shown, parts.size()); ++level)
    parts[level] = fmt::format("{} ({})", column.variable().levels[level], counts[level]);
  return {counts.back(), short_list(parts, shown)};
}

std::string role_of(std::size_t column, const Dataset& data) {
  if (std::ranges::binary_search(data.targets, column)) return "target";
  if (column == data.group) return "group";
  if (column == data.weight) return "weight";
  if (column == data.frequency) return "frequency";
  if (column == data.time) return "time";
  if (!std::ranges::binary_search(data.inputs, column)) return "identifier";
  return data.table[column].is_constant() ? "constant" : "input";
}

}  // namespace

int describe_command(const Options& options, const Catalog& catalog) {
  Problems problems("");
  const PoolServices services;
  const std::optional<Dataset> loaded = load_dataset(data_spec(options, catalog), nullptr, services, problems);
  problems.throw_if_any();
  const Dataset& data = loaded.value();
  std::vector<Value::List> lines(data.table.width() + 1, {"column", "role", "type", "missing", "values"});
  services.parallel_for(data.table.width(), [&](std::size_t i) {
    const Column& column = data.table[i];
    const Cells cells = column.is_numeric() ? numbers_in(column) : categories_in(column);
    lines[i + 1] = {column.name(), role_of(i, data), type_name(column.variable()), cells.missing, cells.values};
  });
  write_output("", [&](std::ostream& out) {
    out << printable(fmt::format("{}: {} and {}, read as {}", options.data, counted(data.table.rows, "row"),
                                 counted(data.table.width(), "column"), data.spec.reader.name() + data.how_read))
        << '\n';
    for (const std::string& notice : data.notices) out << printable(notice) << '\n';
    out << '\n' << grid_text(lines);
  });
  return 0;
}

}  // namespace assay::host
