// Metrics of the predicted classes.
#include <assay/kit/metrics.hpp>
#include <assay/plugin.hpp>
#include <cmath>

namespace {

using namespace assay;
using kit::ratio;
using Score = std::optional<double>;

/// The margins and the diagonal of the confusion table, by weight.
struct Tally {
  std::vector<double> actual;
  std::vector<double> predicted;
  std::vector<double> right;
  double total = 0;
  double total_right = 0;
  double cost = 0;

  Tally(const Sample& test, const Predictions& predictions)
      : actual(test.class_count()), predicted(test.class_count()), right(test.class_count()) {
    for (std::size_t row = 0; row < test.rows(); ++row) {
      const Code truth = test.target.codes()[row];
      const auto answer = static_cast<Code>(predictions.values[row]);
      const double weight = test.weight(row);
      actual[truth] += weight;
      predicted[answer] += weight;
      right[truth] += truth == answer ? weight : 0;
      total += weight;
      total_right += truth == answer ? weight : 0;
      cost += weight * price(test.costs, test.class_count(), truth, answer);
    }
  }
};

double dot(const std::vector<double>& a, const std::vector<double>& b) {
  double sum = 0;
  for (std::size_t i = 0; i < a.size(); ++i) sum += a[i] * b[i];
  return sum;
}

Description about(std::string name, std::string summary, double least = 0) {
  return {.name = std::move(name),
          .summary = std::move(summary),
          .tasks = {Task::classification},
          .least = least,
          .most = 1};
}

class TallyMetric : public PooledMetric {
 public:
  Score score_rows(const Sample& test, const Predictions& predictions) const final {
    return of(Tally(test, predictions), test);
  }

 private:
  virtual Score of(const Tally& tally, const Sample& test) const = 0;
};

struct Accuracy final : Metric {
  static Description describe() { return about("accuracy", "The share of rows whose class is predicted rightly."); }
  Score score(const Model& /*model*/, const Sample& test, const Predictions& predictions) const override {
    const Tally tally(test, predictions);
    return ratio(tally.total_right, tally.total);
  }
};

struct BalancedAccuracy final : TallyMetric {
  static Description describe() {
    return about("balanced-accuracy", "The mean recall of the classes in the test rows.");
  }
  Score of(const Tally& t, const Sample& test) const override {
    if (is_pure({.classes = t.actual})) return std::nullopt;
    return kit::mean_over_classes(test, [&](Code c) { return ratio(t.right[c], t.actual[c]); });
  }
};

struct Kappa final : TallyMetric {
  static Description describe() { return about("kappa", "Cohen's kappa: the agreement beyond chance.", -1); }
  Score of(const Tally& t, const Sample& /*test*/) const override {
    const double chance = dot(t.actual, t.predicted);
    return ratio(t.total_right * t.total - chance, t.total * t.total - chance);
  }
};

struct Mcc final : TallyMetric {
  static Description describe() {
    return about("mcc", "Matthews' correlation between the actual and predicted classes.", -1);
  }
  Score of(const Tally& t, const Sample& /*test*/) const override {
    const double square = t.total * t.total;
    return ratio(t.total_right * t.total - dot(t.actual, t.predicted),
                 std::sqrt((square - dot(t.actual, t.actual)) * (square - dot(t.predicted, t.predicted))));
  }
};

struct Precision final : TallyMetric {
  static Description describe() {
    return about("precision", "The share of the predicted positives that are positive.");
  }
  Score of(const Tally& t, const Sample& test) const override {
    return kit::against_the_rest(test, [&](Code c) { return ratio(t.right[c], t.predicted[c]); });
  }
};

struct Recall final : TallyMetric {
  static Description describe() {
    return about("recall", "The share of the positives that are found: the sensitivity.");
  }
  Score of(const Tally& t, const Sample& test) const override {
    return kit::against_the_rest(test, [&](Code c) { return ratio(t.right[c], t.actual[c]); });
  }
};

struct Specificity final : TallyMetric {
  static Description describe() {
    return about("specificity", "The share of the negatives that are predicted negative.");
  }
  Score of(const Tally& t, const Sample& test) const override {
    return kit::against_the_rest(test, [&](Code c) {
      return ratio(t.total - t.actual[c] - (t.predicted[c] - t.right[c]), t.total - t.actual[c]);
    });
  }
};

struct F1 final : TallyMetric {
  static Description describe() { return about("f1", "The harmonic mean of precision and recall."); }
  Score of(const Tally& t, const Sample& test) const override {
    return kit::against_the_rest(test, [&](Code c) { return ratio(2 * t.right[c], t.actual[c] + t.predicted[c]); });
  }
};

struct Cost final : Metric {
  static Description describe() {
    return {.name = "cost",
            .summary = "The mean price of the answers under `data.costs`.",
            .tasks = {Task::classification},
            .lower_is_better = true,
            .least = 0};
  }
  Score score(const Model& /*model*/, const Sample& test, const Predictions& predictions) const override {
    const Tally tally(test, predictions);
    return ratio(tally.cost, tally.total);
  }
};

}  // namespace

ASSAY_PLUGIN(Accuracy, BalancedAccuracy, Kappa, Mcc, Precision, Recall, Specificity, F1, Cost)
