#include "quantile_runs.hpp"

#include <assay/grid.hpp>

namespace {

using namespace assay;

/// Spans a sample of the values, so that a few outliers do not squeeze the rest into one cell.
Grid grid_for(std::span<const double> numbers, std::size_t bins) {
  constexpr std::size_t sampled = 4096;
  double low = infinity;
  double high = -infinity;
  for (std::size_t row = 0; row < numbers.size(); row += numbers.size() / sampled + 1) {
    low = std::min(low, numbers[row]);
    high = std::max(high, numbers[row]);
  }
  return {low, high, bins <= 32 ? 1U << 13U : 1U << 16U};
}

/// Marks the cells in which two bins meet, and their neighbours, which hold the other side of a gap.
std::vector<std::uint8_t> cells_to_sort(const std::vector<Row>& counts, std::size_t rows, std::size_t bins) {
  std::vector<std::uint8_t> wanted(counts.size());
  const double quota = static_cast<double>(rows) / static_cast<double>(bins);
  double next_meeting = quota;
  double passed = 0;
  std::size_t previous = 0;
  bool follows_meeting = false;
  for (std::size_t cell = 0; cell < counts.size(); ++cell) {
    if (counts[cell] == 0) continue;
    passed += counts[cell];
    const bool meeting = passed >= next_meeting;
    if (meeting) {
      wanted[previous] = 1;
      next_meeting += quota;
    }
    wanted[cell] = meeting || follows_meeting ? 1 : 0;
    follows_meeting = meeting;
    previous = cell;
  }
  return wanted;
}

}  // namespace

std::vector<kit::Run> runs_near_quantiles(const Column& column, std::size_t bins) {
  const std::span<const double> numbers = column.numbers();
  const Grid grid = grid_for(numbers, bins);
  const Buffer<std::uint16_t> cell_of(numbers.size());
  grid.locate(numbers, cell_of.data());
  std::vector<Row> counts(grid.size());
  for (const std::uint16_t cell : cell_of) ++counts[cell];
  const std::size_t missing =
      column.has_missing() ? std::ranges::count_if(numbers, [](double x) { return std::isnan(x); }) : 0;
  counts[0] -= static_cast<Row>(missing);
  const std::size_t rows = numbers.size() - missing;
  if (std::ranges::max(counts) * bins >= rows) return {};

  const std::vector<std::uint8_t> wanted = cells_to_sort(counts, rows, bins);
  std::vector<double> near;
  for (std::size_t row = 0; row < numbers.size(); ++row) {
    if (wanted[cell_of[row]] != 0) [[unlikely]]
      near.push_back(numbers[row]);
  }
  const std::vector<kit::Run> fine = kit::distinct_values(Column::of_numbers("", near), {});
  std::vector<kit::Run> runs;
  auto next = fine.begin();
  for (std::size_t cell = 0; cell < counts.size(); ++cell) {
    while (next != fine.end() && grid(next->low) == cell) runs.push_back(*next++);
    if (wanted[cell] == 0 && counts[cell] > 0)
      runs.push_back({missing_number, missing_number, static_cast<double>(counts[cell])});
  }
  return runs;
}
