#pragma once

#include <assay/model/model.hpp>

namespace assay::kit {

/// The negative log-likelihood of a sample's target, given scores. Two classes have one score, the positive one's log
/// odds, and more have one each. A number has one, in standard deviations from its mean.
class Objective {
 public:
  explicit Objective(const Sample& sample);

  std::size_t rows() const { return weights.size(); }
  bool is_numeric() const { return whole.classes.empty(); }
  /// The best scores without any input.
  std::vector<double> start() const;
  /// Turns one row's scores into its probabilities, or leaves its number.
  void to_expected(std::span<double> scores) const;
  /// The variance of a target whose expected value is that; for a number, 1.
  double curvature(double expected) const {
    return is_numeric() ? 1 : std::max(expected * (1 - expected), least_curvature);
  }
  /// With the row's weight; for a number, half the squared error.
  double loss(std::size_t row, std::span<const double> scores) const;
  /// Each target less its answer, in the order of `targets`.
  std::vector<float> errors_of(const Predictions& answers) const;
  /// Moves each row's target its share of the way to a teacher's answer.
  void soften(const Predictions& answers, std::span<const double> shares);

  /// How far real targets scatter about a model with this loss: the variance of a number's errors, and for classes 1.
  double noise(double loss) const {
    return is_numeric() ? std::max(2 * loss / whole.weight, 0.0) + softened_noise + least_noise : 1;
  }

  /// A score, or a part of one, in the model's own units.
  double unscaled(double score) const { return score * deviation; }
  /// One output for each score, and the intercept.
  SumOfTerms empty_sum(const Sample& sample, std::span<const double> starts) const;

  static constexpr double least_curvature = 1e-9;
  /// As a share of the target's variance, so that an exact fit has a finite likelihood.
  static constexpr double least_noise = 1e-6;

  Outcome whole;
  Code positive = 0;
  double deviation = 1;
  double softened_noise = 0;  ///< The variance that `soften` took from the targets.
  std::size_t outputs = 1;
  std::vector<float> targets;  ///< At `row * outputs + output`.
  std::vector<float> weights;
};

/// For users to choose a smaller model by. Add a row for each size, in the order of the header: the model's length, its
/// number of `parts`, and the percentage of the baseline's loss that it removes.
Summary length_curve(const std::string& parts, const std::string& rows);

}  // namespace assay::kit
