#include <algorithm>
#include <assay/kit/discretizer.hpp>
#include <assay/plugin.hpp>

namespace {

using namespace assay;

/// Optimal k-means on a line, by dynamic programming. The best start of the last cluster never moves left as its end
/// moves right, so each layer is filled by halving.
class Clustering {
 public:
  explicit Clustering(std::span<const kit::Run> runs) : weights_(1), sums_(1) {
    const double middle = runs[runs.size() / 2].low;
    const double unit = runs.back().low / 2 - runs.front().low / 2;
    for (const kit::Run& run : runs) {
      weights_.push_back(weights_.back() + run.weight);
      sums_.push_back(sums_.back() + run.weight * ((run.low / 2 - middle / 2) / unit));
    }
  }

  /// The runs with which the second and later clusters begin.
  std::vector<std::size_t> starts(std::size_t clusters) {
    const std::size_t runs = weights_.size() - 1;
    best_.resize(runs + 1);
    for (std::size_t end = 1; end <= runs; ++end) best_[end] = explained(0, end);
    for (std::size_t layer = 1; layer < clusters; ++layer) {
      before_ = best_;
      starts_.emplace_back(runs + 1);
      fill(layer + 1 == clusters ? runs : layer + 1, runs + 1, layer, runs - 1);
    }
    std::vector<std::size_t> found(clusters - 1);
    for (std::size_t layer = found.size(), end = runs; layer-- > 0;) found[layer] = end = starts_[layer][end];
    return found;
  }

 private:
  /// The least squared error goes with the largest sum of these.
  double explained(std::size_t begin, std::size_t end) const {
    const double sum = sums_[end] - sums_[begin];
    return sum * sum / (weights_[end] - weights_[begin]);
  }

  void fill(std::size_t first_end, std::size_t past_end, std::size_t earliest, std::size_t latest) {
    if (first_end >= past_end) return;
    const std::size_t end = (first_end + past_end) / 2;
    std::size_t chosen = earliest;
    double best = -infinity;
    for (std::size_t start = earliest; start <= std::min(latest, end - 1); ++start) {
      const double total = before_[start] + explained(start, end);
      chosen = total > best ? start : chosen;
      best = std::max(best, total);
    }
    best_[end] = best;
    starts_.back()[end] = static_cast<Row>(chosen);
    fill(first_end, end, earliest, chosen);
    fill(end + 1, past_end, chosen, latest);
  }

  std::vector<double> weights_;
  std::vector<double> sums_;
  std::vector<double> before_;
  std::vector<double> best_;
  std::vector<std::vector<Row>> starts_;
};

class Clusters final : public kit::Discretizer {
 public:
  static Description describe() {
    return {.name = "clusters",
            .summary = "Cuts each numeric column into the bins with the least variance within them: optimal k-means.",
            .parameters = parameters(
                {integer("bins", 5, "The most bins for a column.").also_called({"n_bins"}).between(2, 255)})};
  }
  explicit Clusters(const Parameters& values) : Discretizer(values, false), bins_(values.count("bins")) {}

 private:
  std::vector<double> cuts(const Column& column, const Sample& sample) const override {
    const std::vector<kit::Run> runs = kit::distinct_values(column, sample.weight_span());
    if (runs.size() <= bins_) return kit::cuts_between(runs, column.variable());
    return kit::cuts_before(Clustering(runs).starts(bins_), runs, column.variable());
  }

  std::size_t bins_;
};

}  // namespace

ASSAY_PLUGIN(Clusters)
