#include <fmt/core.h>

#include <algorithm>
#include <assay/error.hpp>
#include <assay/recipe.hpp>
#include <assay/text.hpp>
#include <cmath>
#include <numeric>

#include "binning.hpp"

namespace assay {
namespace {

void require(bool holds, const char* otherwise) {
  if (!holds) throw Error(std::string("the recipe is malformed: ") + otherwise);
}

struct Deriver {
  const Table& table;

  const Column& input(std::size_t column) const {
    require(column < table.width(), "a column is out of range");
    return table[column];
  }

  Column operator()(const Keep& keep) const { return input(keep.column); }

  Column operator()(const Bins& bins) const {
    require(input(bins.column).is_numeric(), "only numeric columns can be binned");
    require(std::ranges::adjacent_find(bins.cuts, std::greater_equal()) == bins.cuts.end() &&
                std::ranges::all_of(bins.cuts, [](double cut) { return std::isfinite(cut); }),
            "cuts must be finite and ascending");
    return bin_column(table[bins.column], bins);
  }

  Column operator()(const Fill& fill) const {
    const Column& column = input(fill.column);
    if (column.is_numeric()) {
      require(std::isfinite(fill.value), "a fill value is not finite");
      const Buffer<double> cells(column.size());
      std::ranges::replace_copy_if(
          column.numbers(), cells.begin(), [](double cell) { return std::isnan(cell); }, fill.value);
      return {column.shared_variable(), cells.size(), cells.memory(), false};
    }
    require(fill.value >= 0 && fill.value < column.level_count(), "a fill value is no category");
    std::vector<Code> new_codes(column.level_count());
    std::iota(new_codes.begin(), new_codes.end(), 0);
    new_codes.push_back(static_cast<Code>(fill.value));
    return column.recode(column.shared_variable(), new_codes);
  }

  Column operator()(const Merge& merge) const {
    const Column& column = input(merge.column);
    require(column.variable().type == Type::nominal, "only nominal columns can be merged");
    require(std::ranges::adjacent_find(merge.levels, std::greater_equal()) == merge.levels.end() &&
                (merge.levels.empty() || merge.levels.back() < column.level_count()),
            "merged levels must be the column's own, in ascending order");
    std::vector<Code> new_codes = merged_codes(merge, column.level_count());
    Variable variable{.name = column.name(), .type = Type::nominal};
    for (Code code = 0; code < column.level_count(); ++code) {
      if (new_codes[code] != new_codes.back()) variable.levels.push_back(column.variable().levels[code]);
    }
    variable.levels.emplace_back("(other)");
    ++new_codes.back();  // Missing cells stay missing.
    return column.recode(std::make_shared<Variable>(std::move(variable)), new_codes);
  }

  Column operator()(const Product& product) const {
    require(!product.factors.empty(), "a product has no factor");
    for (const Factor& factor : product.factors) {
      require(input(factor.column).is_numeric() && factor.power >= 1 && factor.power <= most_power,
              "a factor must be a positive power of a numeric column");
    }
    return multiply(product.factors, table);
  }
};

}  // namespace

std::vector<Code> merged_codes(const Merge& merge, Code level_count) {
  std::vector<Code> codes(level_count + 1, static_cast<Code>(level_count - merge.levels.size()));
  Code next = 0;
  for (Code code = 0; code < level_count; ++code) {
    if (!std::ranges::binary_search(merge.levels, code)) codes[code] = next++;
  }
  return codes;
}

Recipe keep_all(const Sample& sample) {
  Recipe recipe;
  for (std::size_t column = 0; column < sample.inputs.width(); ++column) recipe.columns.emplace_back(Keep{column});
  return recipe;
}

Table apply(const Recipe& recipe, const Table& table, const Context& context) {
  std::vector<std::optional<Column>> made(recipe.columns.size());
  context.sized_for(table.rows * made.size()).parallel_for(made.size(), [&](std::size_t i) {
    made[i] = std::visit(Deriver{table}, recipe.columns[i]);
  });
  Table result{.rows = table.rows};
  for (auto& column : made) result.columns.push_back(std::move(column).value());
  return result;
}

Column multiply(const std::vector<Factor>& factors, const Table& table) {
  const Buffer<double> cells(table.rows);
  std::ranges::fill(cells, 1);
  std::vector<std::string> names;
  for (const Factor& factor : factors) {
    const Column& column = table[factor.column];
    const std::string name = column.variable().factors.empty() ? column.name() : "(" + column.name() + ")";
    names.push_back(factor.power == 1 ? column.name() : fmt::format("{}^{}", name, factor.power));
    for (std::size_t row = 0; row < table.rows; ++row) {
      const double cell = std::isnan(column.numbers()[row]) ? factor.fill : column.numbers()[row];
      cells[row] *= factor.power == 1 ? cell : std::pow(cell, factor.power);
    }
  }
  Variable variable{.name = join(names, "*"), .factors = factors};
  if (std::ranges::any_of(cells, [](double cell) { return std::isinf(cell); })) {
    throw Error(fmt::format("{} is too large for a number; rescale the column", variable.name));
  }
  return {std::make_shared<Variable>(std::move(variable)), cells.size(), cells.memory()};
}

}  // namespace assay
