#include "evaluation/leakage.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace assay::host {
namespace {

constexpr std::size_t most_rows = 3000;

/// How much the targets of neighbouring rows differ, in all. It stops once that is past `enough`.
double roughness(std::span<const Row> rows, const Column& target, double enough) {
  double sum = 0;
  for (std::size_t i = 1; i < rows.size() && sum <= enough; ++i) {
    const double step = target[rows[i]] - target[rows[i - 1]];
    sum += target.is_numeric() ? step * step : static_cast<double>(step != 0);
  }
  return sum;
}

}  // namespace

/// In the order of such a column, neighbours agree on the target; in a random order they do not.
std::vector<std::string> find_leaks(const Sample& sample, const Context& context) {
  std::vector<Row> shuffled(sample.rows());
  std::iota(shuffled.begin(), shuffled.end(), 0);
  Random random(1);
  const std::size_t count = std::min(shuffled.size(), most_rows);
  for (std::size_t i = 0; i < count; ++i) std::swap(shuffled[i], shuffled[i + random.below(shuffled.size() - i)]);
  shuffled.resize(count);
  const double by_chance = roughness(shuffled, sample.target, infinity);
  const double unavoidable = std::max(0.0, static_cast<double>(sample.class_count()) - 1);
  if (shuffled.size() < 30 || (unavoidable > 0 && by_chance < 10 + 2 * unavoidable)) return {};
  const double enough = unavoidable + 0.01 * by_chance;
  std::vector<std::string> names(sample.inputs.width());
  context.sized_for(shuffled.size() * names.size()).parallel_for(names.size(), [&](std::size_t column) {
    std::vector<double> cells(shuffled.size());
    std::ranges::transform(shuffled, cells.begin(), [&](Row row) {
      return std::isnan(sample.inputs[column][row]) ? infinity : sample.inputs[column][row];
    });
    const Column sortable = Column::of_numbers("", cells);
    std::vector<Row> rows(cells.size());
    std::ranges::transform(sortable.order(), rows.begin(), [&](Row position) { return shuffled[position]; });
    if (roughness(rows, sample.target, enough) <= enough) names[column] = sample.inputs[column].name();
  });
  std::erase(names, "");
  return names;
}

}  // namespace assay::host
