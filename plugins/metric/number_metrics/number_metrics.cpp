// Metrics of predicted numbers.
#include <assay/kit/metrics.hpp>
#include <assay/plugin.hpp>
#include <cmath>

namespace {

using namespace assay;
using Score = std::optional<double>;

template <int Power>
double mean_error_power(const Sample& test, const Predictions& predictions) {
  return kit::mean_over_rows(test, [&](std::size_t row) {
    return std::pow(std::abs(predictions.values[row] - test.target.numbers()[row]), Power);
  });
}

struct Rmse final : PooledMetric {
  static Description describe() {
    return {.name = "rmse",
            .summary = "The root of the mean squared error.",
            .tasks = {Task::regression},
            .lower_is_better = true,
            .least = 0};
  }
  Score score_rows(const Sample& test, const Predictions& predictions) const override {
    return std::sqrt(mean_error_power<2>(test, predictions));
  }
};

struct Mae final : Metric {
  static Description describe() {
    return {.name = "mae",
            .summary = "The mean absolute error.",
            .tasks = {Task::regression},
            .lower_is_better = true,
            .least = 0};
  }
  Score score(const Model& /*model*/, const Sample& test, const Predictions& predictions) const override {
    return mean_error_power<1>(test, predictions);
  }
};

struct R2 final : PooledMetric {
  static Description describe() {
    return {.name = "r2",
            .summary = "The share of the test rows' variance that the predictions explain.",
            .tasks = {Task::regression},
            .most = 1};
  }
  Score score_rows(const Sample& test, const Predictions& predictions) const override {
    const Outcome outcome = outcome_of(test);
    return kit::ratio(outcome.squares - outcome.weight * mean_error_power<2>(test, predictions), outcome.squares);
  }
};

}  // namespace

ASSAY_PLUGIN(Rmse, Mae, R2)
