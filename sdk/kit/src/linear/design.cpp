#include <fmt/format.h>

#include <algorithm>
#include <assay/error.hpp>
#include <assay/kit/design.hpp>
#include <assay/kit/tabulate.hpp>
#include <assay/print.hpp>
#include <assay/text.hpp>
#include <cmath>

namespace assay::kit {
namespace {

constexpr std::size_t most_levels = 200;
constexpr std::size_t most_regressors = 5000;

/// A condition for each level that the sample has.
std::vector<Condition> levels_of(const Sample& sample, std::size_t input, std::vector<std::string>& notes) {
  const Column& column = sample.inputs[input];
  const std::vector<Outcome> table = tabulate(column, sample);
  std::vector<Code> levels;
  for (Code level = 0; level < column.level_count(); ++level) {
    if (table[level].rows > 0) levels.push_back(level);
  }
  std::vector<Code> rare;
  if (levels.size() > most_levels && column.variable().type == Type::nominal) {
    std::ranges::stable_sort(levels, std::greater(), [&](Code level) { return table[level].weight; });
    rare.assign(levels.begin() + most_levels - 1, levels.end());
    levels.resize(most_levels - 1);
    std::ranges::sort(levels);
    notes.push_back(fmt::format("The {} rarest categories of {} share one term.", rare.size(), column.name()));
  }
  std::vector<Condition> conditions;
  for (const Code level : levels) conditions.push_back(Condition::is(input, level));
  if (!rare.empty()) conditions.push_back(Condition::except(input, levels));
  return conditions;
}

template <class ValueOf>
void read_each(const Rows& rows, std::size_t first, std::span<double> out, const ValueOf& value_of) {
  if (rows.listed == nullptr) {
    for (std::size_t i = 0; i < out.size(); ++i) out[i] = value_of(rows.offset + first + i);
  } else {
    for (std::size_t i = 0; i < out.size(); ++i) out[i] = value_of(rows.listed[first + i]);
  }
}

}  // namespace

std::string Regressor::name() const { return when ? to_text(*when, column.variable()) : column.name(); }

void read_values(const Regressor& regressor, const Rows& rows, std::size_t first, double origin,
                 std::span<double> out) {
  const auto& [column, input, when, fill] = regressor;
  if (!when) {
    read_each(rows, first, out,
              [cells = column.numbers().data(), origin](std::size_t row) { return cells[row] - origin; });
    if (!std::isnan(fill)) std::ranges::replace_if(out, [](double value) { return std::isnan(value); }, fill - origin);
  } else if (when->test == Condition::Test::among && when->levels.size() == 1 && !when->missing) {
    column.codes().visit([&, level = when->levels[0]](auto codes) {
      read_each(rows, first, out, [=](std::size_t row) { return static_cast<int>(codes[row] == level) - origin; });
    });
  } else {
    read_each(rows, first, out,
              [&](std::size_t row) { return (regressor.when->holds(regressor.column[row]) ? 1 : 0) - origin; });
  }
}

Design design_of(const Sample& sample, const DesignOptions& options) {
  Design design;
  bool has_constant = options.intercept;
  for (std::size_t input = 0; input < sample.inputs.width(); ++input) {
    const Column& column = sample.inputs[input];
    if (options.in_order && design.regressors.size() > 2 * sample.rows() + 50) {
      design.notes.push_back(
          fmt::format("There are far more columns than rows, so those from {} on were not considered; `select` can "
                      "choose among them.",
                      column.name()));
      break;
    }
    if (column.is_numeric()) {
      design.regressors.push_back({column, input});
      continue;
    }
    for (const Condition& level : levels_of(sample, input, design.notes)) {
      if (!has_constant || !design.baselines.emplace(input, std::vector{level}).second)
        design.regressors.push_back({column, input, level});
    }
    has_constant = true;
  }
  if (design.regressors.size() > most_regressors) {
    throw Error(
        fmt::format("the model would have {} terms, and the limit is {}; put `select` or `merge-rare` before it",
                    design.regressors.size(), most_regressors));
  }
  return design;
}

void keep_regressors(Design& design, std::span<const std::size_t> positions) {
  Regressors kept;
  for (std::size_t i = 0; i < design.regressors.size(); ++i) {
    Regressor& regressor = design.regressors[i];
    if (std::ranges::binary_search(positions, i))
      kept.push_back(std::move(regressor));
    else if (regressor.when)
      design.baselines[regressor.input].push_back(*regressor.when);
  }
  design.regressors = std::move(kept);
}

std::vector<std::string> note_dependent(const Regressors& all, std::span<const std::size_t> kept, const Sample& sample,
                                        const std::string& where) {
  std::vector<std::string> names;
  for (std::size_t i = 0; i < all.size(); ++i) {
    if (!std::ranges::binary_search(kept, i)) names.push_back(all[i].name());
  }
  if (names.empty()) return {};
  return {fmt::format("{}Dropped as linearly dependent on earlier columns{}: {}.",
                      all.size() >= sample.rows() ? "There are more columns than rows. " : "", where,
                      short_list(names, 30))};
}

}  // namespace assay::kit
