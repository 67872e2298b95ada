#include "evaluation/jackknife.hpp"

#include <algorithm>

namespace assay::host {
namespace {

constexpr std::size_t fewest_parts = 20;
constexpr std::size_t most_parts = 300;
constexpr std::size_t affordable_rows = 100'000;
constexpr std::size_t affordable_columns = 20'000;
/// Parts of so many rows are scored alone, which tells the same as leaving each out and takes one pass in all.
constexpr std::size_t large_part = 1000;

std::vector<std::vector<Row>> parts_of(std::vector<std::vector<Row>> units, const Sample& test) {
  const std::size_t affordable =
      std::min(affordable_rows / test.rows(), affordable_columns / (test.inputs.width() + 1));
  const std::size_t count = std::clamp(affordable, fewest_parts, most_parts);
  if (units.size() <= count) return units;
  Random(1).shuffle(units);
  std::vector<Row> part_of(test.rows());
  for (std::size_t i = 0; i < units.size(); ++i) {
    for (const Row row : units[i]) part_of[row] = static_cast<Row>(i % count);
  }
  std::vector<std::vector<Row>> parts(count);
  for (Row row = 0; row < test.rows(); ++row) parts[part_of[row]].push_back(row);
  return parts;
}

}  // namespace

std::vector<std::vector<double>> jackknife(const Pooled& tested, std::vector<std::vector<Row>> units,
                                           const std::vector<double>& estimates, const Scorer& score,
                                           const Context& context) {
  const std::vector<std::vector<Row>> parts = parts_of(std::move(units), tested.test);
  std::vector values(estimates.size(), std::vector(parts.size(), missing_number));
  if (parts.size() < 2) return values;
  const bool are_large = std::ranges::all_of(parts, [](const auto& rows) { return rows.size() >= large_part; });
  const auto count = static_cast<double>(parts.size());
  context.parallel_for(parts.size(), [&](std::size_t part) {
    const std::vector<double> scores =
        score(tested.take(are_large ? RowSet(parts[part]) : RowSet::all_but(parts[part], tested.rows.size())));
    for (std::size_t i = 0; i < scores.size(); ++i)
      values[i][part] = are_large ? scores[i] : estimates[i] + (count - 1) * (estimates[i] - scores[i]);
  });
  return values;
}

}  // namespace assay::host
