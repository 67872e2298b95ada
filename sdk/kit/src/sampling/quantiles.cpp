#include <array>
#include <assay/kit/discretizer.hpp>
#include <assay/util/grid.hpp>

namespace assay::kit {
namespace {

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

/// The column as runs that are single values near the places where `bins` equal bins would meet, and coarse elsewhere.
/// It takes two passes and no sort of the whole column. Empty when many rows crowd onto a few values.
std::vector<Run> runs_near_quantiles(const Column& column, std::size_t bins) {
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
  std::array<Row, 2048> near_rows{};
  for (std::size_t first = 0; first < numbers.size(); first += near_rows.size()) {
    std::size_t found = 0;
    for (std::size_t row = first; row < std::min(numbers.size(), first + near_rows.size()); ++row) {
      near_rows[found] = static_cast<Row>(row);
      found += wanted[cell_of[row]];
    }
    near.resize(near.size() + found);
    std::ranges::transform(std::span(near_rows).first(found), near.end() - found,
                           [numbers](Row row) { return numbers[row]; });
  }
  const std::vector<Run> fine = distinct_values(Column::of_numbers("", near), {});
  std::vector<Run> runs;
  auto next = fine.begin();
  for (std::size_t cell = 0; cell < counts.size(); ++cell) {
    while (next != fine.end() && grid(next->low) == cell) runs.push_back(*next++);
    if (wanted[cell] == 0 && counts[cell] > 0)
      runs.push_back({missing_number, missing_number, static_cast<double>(counts[cell])});
  }
  return runs;
}

/// What each bin should hold, once every value that is heavier than that has taken a bin for itself.
double quota_of(std::span<const Run> runs, std::size_t bins) {
  double total = 0;
  for (const Run& run : runs) total += run.weight;
  for (double quota = total / static_cast<double>(bins);;) {
    double light_weight = 0;
    auto light_bins = static_cast<double>(bins);
    for (const Run& run : runs) {
      if (run.weight >= quota)
        light_bins -= 1;
      else
        light_weight += run.weight;
    }
    if (light_bins < 1 || light_weight / light_bins >= quota) return quota;
    quota = light_weight / light_bins;
  }
}

/// The positions of the runs with which the second and later bins begin. There are more runs than bins.
std::vector<std::size_t> bin_starts(std::span<const Run> runs, std::size_t bins) {
  const double quota = quota_of(runs, bins);
  std::vector<std::size_t> starts(bins + 2);
  std::size_t next = 1;
  double passed = 0;
  for (std::size_t i = 0; i < runs.size() && next <= bins; ++i) {
    const double weight = std::min(runs[i].weight, quota);
    // Each meeting of two bins moves to the nearest gap between values, the lower of two.
    while (next < bins && static_cast<double>(next) * quota <= passed + weight / 2 * (1 + 1e-9)) starts[next++] = i;
    if (runs[i].weight >= quota) {
      starts[next - 1] = i;
      starts[next++] = i + 1;
    }
    passed += weight;
  }
  starts = {starts.begin() + 1, starts.begin() + static_cast<std::ptrdiff_t>(bins)};
  std::erase_if(starts, [&](std::size_t start) { return start == 0 || start == runs.size(); });
  starts.erase(std::unique(starts.begin(), starts.end()), starts.end());
  return starts;
}

}  // namespace

std::vector<double> quantile_cuts(const Column& column, std::span<const double> weights, std::size_t bins) {
  constexpr std::size_t worth_a_grid = 30000;
  std::vector<Run> runs;
  if (column.size() >= worth_a_grid && weights.empty()) runs = runs_near_quantiles(column, bins);
  if (runs.empty()) runs = distinct_values(column, weights);
  if (runs.size() <= bins) return cuts_between(runs, column.variable());
  return cuts_before(bin_starts(runs, bins), runs, column.variable());
}

}  // namespace assay::kit
