#include <Eigen/Cholesky>
#include <assay/kit/folds.hpp>
#include <assay/plugin.hpp>

namespace {

using namespace assay;
using Eigen::VectorXd;

constexpr int newton_steps = 30;
constexpr double least_slope = 0.01;  // So that the order of the rows never turns round.

/// Each class's new score is slope * ln p + its offset. The slope is the last of the coefficients.
std::vector<double> rescaled(std::span<const double> shares, const VectorXd& coefficients) {
  const VectorXd logs =
      Eigen::Map<const VectorXd>(shares.data(), std::ssize(shares)).cwiseMax(least_probability).array().log();
  const VectorXd scores = coefficients.tail(1)[0] * logs + coefficients.head(logs.size());
  const VectorXd odds = (scores.array() - scores.maxCoeff()).exp();
  const VectorXd result = odds / odds.sum();
  return {result.begin(), result.end()};
}

/// Maximum likelihood, with a unit ridge towards no change and steps of at most 1.
VectorXd fit_scaling(const std::vector<std::pair<Sample, Predictions>>& folds, Eigen::Index classes) {
  const VectorXd unchanged = VectorXd::Unit(classes + 1, classes);
  VectorXd coefficients = 0.5 * unchanged;
  for (int step = 0; step < newton_steps; ++step) {
    VectorXd gradient = unchanged - coefficients;
    Eigen::MatrixXd curvature = Eigen::MatrixXd::Identity(classes + 1, classes + 1);
    VectorXd expected(classes + 1);
    for (const auto& [test, predictions] : folds) {
      for (std::size_t row = 0; row < test.rows(); ++row) {
        const std::vector<double> shares = rescaled(predictions.probabilities_of(row), coefficients);
        const Eigen::Map<const VectorXd> p(shares.data(), classes);
        const VectorXd logs = Eigen::Map<const VectorXd>(predictions.probabilities_of(row).data(), classes)
                                  .cwiseMax(least_probability)
                                  .array()
                                  .log();
        const double weight = test.weight(row);
        expected << p, p.dot(logs);
        gradient -= weight * expected;
        gradient[test.target.codes()[row]] += weight;
        gradient[classes] += weight * logs[test.target.codes()[row]];
        curvature.diagonal().head(classes) += weight * p;
        curvature.row(classes).head(classes) += weight * p.cwiseProduct(logs);
        curvature(classes, classes) += weight * p.dot(logs.cwiseAbs2());
        curvature.selfadjointView<Eigen::Lower>().rankUpdate(expected, -weight);
      }
    }
    const VectorXd change = curvature.ldlt().solve(gradient);
    coefficients += change / std::max(1.0, 4 * std::abs(change[classes])) /
                    std::max(1.0, change.head(classes).cwiseAbs().maxCoeff());
    coefficients[classes] = std::max(coefficients[classes], least_slope);
    if (change.norm() < 1e-6) break;
  }
  return coefficients;
}

void rescale(SumOfTerms& sum, const VectorXd& coefficients, Code classes) {
  Code reference = 0;  // A class without an output scores 0, so the others' offsets count from its own.
  while (reference + 1 < classes && std::ranges::count(sum.outputs, std::optional(reference), &Output::scores) > 0)
    ++reference;
  for (std::size_t i = 0; i < sum.outputs.size(); ++i) {
    if (!sum.outputs[i].scores) continue;
    sum.intercept.coefficients[i] = sum.intercept.coefficients[i] * coefficients[classes] +
                                    coefficients[*sum.outputs[i].scores] - coefficients[reference];
    for (Effect& effect : sum.effects) {
      if (!effect.otherwise.empty()) effect.otherwise[i] *= coefficients[classes];
      for (Term& term : effect.terms) {
        term.coefficients[i] *= coefficients[classes];
        term.errors.clear();
      }
    }
  }
  sum.intercept.errors.clear();
  sum.intercept.is_baseline = false;
  if (sum.meaning == SumOfTerms::Meaning::log_likelihood) sum.meaning = SumOfTerms::Meaning::plain;
}

struct Calibrate final : Pruner {
  static Description describe() {
    return {.name = "calibrate",
            .summary =
                "Rescales the probabilities to agree with rows that the model has not seen, by Platt's method in five "
                "folds.",
            .tasks = {Task::classification},
            .inputs = {.monotone = true},
            .aliases = {{"CalibratedClassifierCV", "[TRAINER, calibrate]"}}};
  }

  Model prune(Model model, const Sample& sample, const Refit& refit, Context& context) const override {
    std::vector<std::pair<Sample, Predictions>> folds;
    for (const Split& split : kit::cross_validation(sample, 5, context.random())) {
      const Sample test = sample.take(RowSet(split.test), context);
      folds.emplace_back(test, predict(refit(kit::training_rows(split, sample.rows())), test.inputs, context));
    }
    const auto classes = static_cast<Code>(sample.class_count());
    const VectorXd coefficients = fit_scaling(folds, classes);
    auto* rules = std::get_if<RuleSet>(&model.form);
    if (auto* tree = std::get_if<Tree>(&model.form)) {
      for (Node& node : tree->nodes) node.estimate = rescaled(estimate_of(node), coefficients);
    } else if (auto* sum = std::get_if<SumOfTerms>(&model.form)) {
      rescale(*sum, coefficients, classes);
    } else if (rules != nullptr && rules->way != RuleSet::Way::votes) {
      rules->fallback = rescaled(rules->fallback, coefficients);
      for (Rule& rule : rules->rules) {
        if (rules->way == RuleSet::Way::scores)
          rule.weight *= coefficients[classes];
        else
          rule.estimate = rescaled(rule.estimate, coefficients);
      }
    } else {
      drop_unused_columns(model);
      model = {Ensemble{
          Ensemble::Way::sum, {model}, {coefficients[classes]}, {coefficients.begin(), coefficients.end() - 1}}};
      frame(model, sample);
    }
    model.notes.push_back("Calibration multiplied the log odds by " + rounded_text(coefficients[classes], 3) + ".");
    return model;
  }
};

}  // namespace

ASSAY_PLUGIN(Calibrate)
