#include <algorithm>
#include <assay/plugin.hpp>
#include <cmath>

#include "quantile_runs.hpp"

namespace {

using namespace assay;

/// What each bin should hold, once every value that is heavier than that has taken a bin for itself.
double quota_of(std::span<const kit::Run> runs, std::size_t bins) {
  double total = 0;
  for (const kit::Run& run : runs) total += run.weight;
  for (double quota = total / static_cast<double>(bins);;) {
    double light_weight = 0;
    auto light_bins = static_cast<double>(bins);
    for (const kit::Run& run : runs) {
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
std::vector<std::size_t> bin_starts(std::span<const kit::Run> runs, std::size_t bins) {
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

class EqualFrequency final : public kit::Discretizer {
 public:
  static Description describe() {
    return {.name = "equal-frequency",
            .summary = "Cuts each numeric column into bins of equally many rows. A very common value gets its own.",
            .parameters = parameters({integer("bins", 10, "The most bins for a column.").between(2, 100000)})};
  }
  explicit EqualFrequency(const Parameters& values) : Discretizer(values, false), bins_(values.count("bins")) {}

 private:
  std::vector<double> cuts(const Column& column, const Sample& sample) const override {
    constexpr std::size_t worth_a_grid = 30000;
    std::vector<kit::Run> runs;
    if (column.size() >= worth_a_grid && !sample.weights) runs = runs_near_quantiles(column, bins_);
    if (runs.empty()) runs = kit::distinct_values(column, sample.weight_span());
    if (runs.size() <= bins_) return kit::cuts_between(runs, column.variable());
    return kit::cuts_before(bin_starts(runs, bins_), runs, column.variable());
  }

  std::size_t bins_;
};

}  // namespace

ASSAY_PLUGIN(EqualFrequency)
