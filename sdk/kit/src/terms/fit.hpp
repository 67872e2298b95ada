#pragma once

#include <Eigen/Core>

#include "terms/basis.hpp"

#pragma GCC visibility push(hidden)
namespace assay::kit::terms {

/// A sum of candidates with its coefficients. The first ones are the intercepts.
class Fit {
 public:
  Fit(const std::vector<Input>& inputs, const Objective& objective, const Context& context);

  const std::vector<Candidate>& candidates() const { return candidates_; }
  /// By row and then by output.
  const std::vector<double>& expected() const { return expected_; }
  /// For numbers, one over the variance of the errors, and else 1.
  double precision() const;
  double ridge() const;
  double loss() const { return loss_; }
  /// The negative log-likelihood, with the ridge's penalty.
  double cost() const;

  /// Starts from their coefficients, and takes at most so many of Newton's steps.
  void refit(std::vector<Candidate> candidates, int steps);
  /// The quadratic that approximates the cost in these coefficients, as `Subset` takes it. The list must hold the
  /// fitted candidates with their coefficients, and any others with 0.
  Eigen::MatrixXd system_for(const std::vector<Candidate>& pool) const;

 private:
  void renew();
  double penalty() const;
  Eigen::MatrixXd products(const std::vector<Candidate>& pool, bool across_classes) const;

  const std::vector<Input>* inputs_;
  const Objective* objective_;
  const Context* context_;
  std::vector<Candidate> candidates_;
  std::vector<double> expected_;
  double loss_ = 0;
};

}  // namespace assay::kit::terms
#pragma GCC visibility pop
