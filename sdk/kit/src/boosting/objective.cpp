#include <algorithm>
#include <assay/kit/objective.hpp>
#include <assay/model/predictions.hpp>
#include <cmath>

namespace assay::kit {

Objective::Objective(const Sample& sample)
    : whole(outcome_of(sample)),
      positive(sample.positive),
      outputs(sample.class_count() > 2 ? sample.class_count() : 1),
      targets(sample.rows() * outputs),
      weights(sample.rows()) {
  if (is_numeric() && whole.squares > 0) deviation = std::sqrt(whole.squares / whole.weight);
  for (std::size_t row = 0; row < rows(); ++row) {
    weights[row] = static_cast<float>(sample.weight(row));
    if (is_numeric())
      targets[row] = static_cast<float>((sample.target[row] - whole.mean) / deviation);
    else if (outputs == 1)
      targets[row] = sample.target[row] == positive ? 1 : 0;
    else
      targets[row * outputs + sample.target.codes()[row]] = 1;
  }
}

std::vector<double> Objective::start() const {
  constexpr double unseen_rows = 0.01;  // For a class that the sample lacks.
  if (is_numeric()) return {0};
  const auto log_weight = [&](double weight) { return std::log(std::max(weight, unseen_rows)); };
  if (outputs == 1) return {log_weight(whole.classes[positive]) - log_weight(whole.weight - whole.classes[positive])};
  std::vector<double> scores;
  for (const double weight : whole.classes) scores.push_back(log_weight(weight) - std::log(whole.weight));
  return scores;
}

void Objective::to_expected(std::span<double> scores) const {
  if (is_numeric()) return;
  if (outputs == 1) {
    scores[0] = 1 / (1 + std::exp(static_cast<float>(-scores[0])));
    return;
  }
  const double highest = std::ranges::max(scores);
  double total = 0;
  for (double& score : scores) {
    score = std::exp(static_cast<float>(score - highest));
    total += score;
  }
  for (double& score : scores) score /= total;
}

double Objective::loss(std::size_t row, std::span<const double> scores) const {
  const float* target = &targets[row * outputs];
  if (is_numeric()) return weights[row] * (scores[0] - *target) * (scores[0] - *target) / 2;
  const double highest = outputs == 1 ? std::max(scores[0], 0.0) : std::ranges::max(scores);
  double total = outputs == 1 ? std::exp(-highest) : 0;
  double fitted = 0;
  for (std::size_t k = 0; k < outputs; ++k) {
    total += std::exp(scores[k] - highest);
    fitted += target[k] * scores[k];
  }
  return weights[row] * (highest + std::log(total) - fitted);
}

std::vector<float> Objective::errors_of(const Predictions& answers) const {
  std::vector<float> errors(targets.size());
  for (std::size_t i = 0; i < targets.size(); ++i) {
    const double answer = is_numeric()
                              ? (answers.values[i] - whole.mean) / deviation
                              : (outputs == 1 ? answers.probabilities_of(i)[positive] : answers.probabilities[i]);
    errors[i] = static_cast<float>(targets[i] - answer);
  }
  return errors;
}

void Objective::soften(const Predictions& answers, std::span<const double> shares) {
  const std::vector<float> misses = errors_of(answers);
  Outcome errors;
  for (std::size_t i = 0; i < targets.size(); ++i) {
    const double change = -shares[i / outputs] * misses[i];
    // A row that is wholly the teacher's has no target of its own.
    if (shares[i / outputs] < 1) add(errors, {.weight = weights[i / outputs], .mean = change * change});
    targets[i] = static_cast<float>(targets[i] + change);
  }
  softened_noise = errors.mean;
}

SumOfTerms Objective::empty_sum(const Sample& sample, std::span<const double> starts) const {
  SumOfTerms sum;
  for (Code k = 0; k < outputs; ++k) {
    const Code scored = outputs == 1 ? positive : k;
    sum.outputs.push_back(is_numeric() ? Output{sample.target.name()}
                                       : Output{sample.target.variable().levels[scored], scored});
    sum.intercept.coefficients.push_back(whole.mean + unscaled(starts[k]));
  }
  return sum;
}

Summary length_curve(const std::string& parts, const std::string& rows) {
  return {"Score against length, on " + rows + " rows",
          {"length", parts, "% of the loss removed"},
          {},
          {.kind = Chart::Kind::lines, .y = "% of the baseline's loss removed", .first_series = 2, .is_log_x = true}};
}

}  // namespace assay::kit
