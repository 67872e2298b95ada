#pragma once

#include <assay/kit/linear.hpp>

/// The penalised negative log-likelihood of a multinomial logit. Its argument has a column for each modelled class,
/// with the intercept in row 0 and then the coefficients of the regressors less their origins.
class Likelihood {
 public:
  using Matrix = assay::kit::Matrix;
  using Vector = assay::kit::Vector;

  Likelihood(const assay::Sample& sample, const assay::kit::Regressors& regressors, Vector origins,
             std::vector<assay::Code> classes, const assay::Context& context);

  Vector penalties;  ///< By row of the coefficients.

  struct Point {
    Matrix coefficients;
    double deviance = 0;
    double loss = 0;  ///< Half the deviance, and the penalty.
    Matrix gradient;
    Matrix probabilities;  ///< Of the modelled classes, by row.
  };
  Point at(const Matrix& coefficients) const;

  /// For the coefficients stacked class by class.
  Matrix hessian(const Point& point) const;
  /// What Newton's method subtracts.
  Matrix newton_step(const Point& point) const;
  /// Each row's class indicators less its probabilities.
  Matrix residuals(const Point& point) const;

 private:
  using RowWork = std::function<void(std::size_t first, Matrix& scores)>;
  Matrix through_rows(const Matrix& coefficients, const RowWork& work) const;
  void weigh(std::size_t first, Matrix& scores) const;
  Matrix hessian_block(const Point& point, Eigen::Index a, Eigen::Index b) const;
  Matrix conjugate_gradients(const Point& point) const;

  const assay::Sample& sample_;
  const assay::kit::Regressors& regressors_;
  Vector origins_;
  std::vector<assay::Code> classes_;
  std::vector<Eigen::Index> places_;  ///< Of each class among the modelled ones, or -1.
  const assay::Context& context_;
};
