// Metrics of the predicted probabilities.
#include <algorithm>
#include <assay/kit/metrics.hpp>
#include <assay/plugin.hpp>
#include <cmath>

namespace {

using namespace assay;
using Score = std::optional<double>;

/// The weight of the negatives and positives at or above a threshold.
struct Point {
  double negatives = 0;
  double positives = 0;
};

/// The ROC curve of one class against the rest, from the origin, with one point for each distinct probability.
std::vector<Point> roc_curve(const Sample& test, const Predictions& predictions, Code positive) {
  std::vector<double> scores(test.rows());
  for (std::size_t row = 0; row < scores.size(); ++row) scores[row] = -predictions.probabilities_of(row)[positive];
  const Column column = Column::of_numbers("", scores);
  std::vector<Point> curve(1);
  double previous = missing_number;
  for (const Row row : column.order()) {
    if (scores[row] != previous) curve.push_back(curve.back());
    previous = scores[row];
    (test.target.codes()[row] == positive ? curve.back().positives : curve.back().negatives) += test.weight(row);
  }
  return curve;
}

Description about_curve(std::string name, std::string summary) {
  return {.name = std::move(name),
          .summary = std::move(summary),
          .tasks = {Task::classification},
          .least = 0,
          .most = 1,
          .of_ranks = true};
}

class CurveMetric : public PooledMetric {
 public:
  Score score_rows(const Sample& test, const Predictions& predictions) const final {
    return kit::against_the_rest(test, [&](Code positive) -> Score {
      const std::vector<Point> curve = roc_curve(test, predictions, positive);
      if (curve.back().negatives == 0 || curve.back().positives == 0) return std::nullopt;
      double value = 0;
      for (std::size_t i = 1; i < curve.size(); ++i) value = advance(value, curve[i - 1], curve[i], curve.back());
      return value;
    });
  }

 private:
  /// The metric so far, after one more stretch of the curve.
  virtual double advance(double value, Point from, Point to, Point all) const = 0;
};

struct Auc final : CurveMetric {
  static Description describe() {
    return about_curve("auc", "The area under the ROC curve: how often a positive ranks above a negative.");
  }
  double advance(double value, Point from, Point to, Point all) const override {
    return value +
           (to.negatives - from.negatives) / all.negatives * (from.positives + to.positives) / 2 / all.positives;
  }
};

struct AveragePrecision final : CurveMetric {
  static Description describe() {
    return about_curve("average-precision", "The mean of the precisions at which the positives are found.");
  }
  double advance(double value, Point from, Point to, Point all) const override {
    return value + (to.positives - from.positives) / all.positives * to.positives / (to.positives + to.negatives);
  }
};

struct Ks final : CurveMetric {
  static Description describe() {
    return about_curve("ks", "Kolmogorov and Smirnov's distance between the scores of the two classes.");
  }
  double advance(double value, Point /*from*/, Point to, Point all) const override {
    return std::max(value, std::abs(to.positives / all.positives - to.negatives / all.negatives));
  }
};

struct LogLoss final : Metric {
  static Description describe() {
    return {.name = "log-loss",
            .summary = "The mean of -ln p for the actual class, with p at least 1e-15.",
            .tasks = {Task::classification},
            .lower_is_better = true,
            .least = 0};
  }
  Score score(const Model& /*model*/, const Sample& test, const Predictions& predictions) const override {
    return kit::mean_over_rows(test, [&](std::size_t row) {
      return -std::log(std::max(predictions.probabilities_of(row)[test.target.codes()[row]], 1e-15));
    });
  }
};

struct Brier final : Metric {
  static Description describe() {
    return {.name = "brier",
            .summary = "The mean squared error of the probability, or with over two classes of them all.",
            .tasks = {Task::classification},
            .lower_is_better = true,
            .least = 0};
  }
  Score score(const Model& /*model*/, const Sample& test, const Predictions& predictions) const override {
    return kit::mean_over_rows(test, [&](std::size_t row) {
      double squares = 0;
      for (Code c = 0; c < test.class_count(); ++c) {
        squares += std::pow(predictions.probabilities_of(row)[c] - (test.target.codes()[row] == c ? 1 : 0), 2);
      }
      return test.class_count() == 2 ? squares / 2 : squares;
    });
  }
};

}  // namespace

ASSAY_PLUGIN(Auc, AveragePrecision, Ks, LogLoss, Brier)
