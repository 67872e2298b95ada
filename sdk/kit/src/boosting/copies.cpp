#include "boosting/copies.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace assay::kit {
namespace {

/// Beyond so many, each copy stands for several.
constexpr double most_copies = 10'000;

/// How many different rows the inputs could make.
double count_cells(const Table& inputs) {
  double cells = 1;
  for (const Column& column : inputs.columns) {
    const std::size_t values = column.is_numeric() ? column.few_values(column.size()).size() : column.level_count();
    cells *= static_cast<double>(std::max<std::size_t>(values, 1));
  }
  return cells;
}

}  // namespace

std::optional<Sample> written_out(const Sample& sample) {
  if (!sample.frequencies) return std::nullopt;
  const std::span<const double> counts = sample.frequencies->numbers();
  const double total = std::reduce(counts.begin(), counts.end());
  // With more cells than observations, a new row is seldom like an old one, so a held-out copy would flatter a model.
  if (count_cells(sample.inputs) > total) return std::nullopt;
  std::vector<Row> origins;
  std::vector<double> weights;
  std::vector<double> frequencies;
  for (Row row = 0; row < sample.rows(); ++row) {
    const auto copies = std::max<std::size_t>(1, std::llround(counts[row] * std::min(1.0, most_copies / total)));
    origins.insert(origins.end(), copies, row);
    weights.insert(weights.end(), copies, sample.weight(row) / static_cast<double>(copies));
    frequencies.insert(frequencies.end(), copies, counts[row] / static_cast<double>(copies));
  }
  if (origins.size() == sample.rows()) return std::nullopt;
  Sample all = sample.gather(origins);
  all.weights = Column::of_numbers("weight", weights);
  all.frequencies = Column::of_numbers("frequency", frequencies);
  return all;
}

}  // namespace assay::kit
