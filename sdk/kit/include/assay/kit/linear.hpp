// Cross-products, and the algebra that linear models share. This header needs Eigen.
#pragma once

#include <Eigen/Core>
#include <assay/kit/design.hpp>
#include <assay/model/model.hpp>
#include <assay/parameters.hpp>

namespace assay::kit {

using Matrix = Eigen::MatrixXd;
using Vector = Eigen::VectorXd;
using Positions = std::vector<std::size_t>;

struct Moments {
  double weight = 0;
  Vector means;
  Matrix scatter;  ///< The weighted sums of products of deviations from the means.
};

/// One pass over the rows. Products of two of the last `trailing` regressors with each other are not computed.
Moments cross_products(const Regressors& regressors, const Rows& rows, const Context& context,
                       std::size_t trailing = 0);
/// Pools other rows into the moments.
void add(Moments& moments, const Moments& other);

/// The regressors less their origins, for `count` rows from position `first` on.
Matrix block_of(const Regressors& regressors, const Vector& origins, const Rows& rows, std::size_t first,
                std::size_t count);

/// Cholesky's factor of the columns that do not depend on earlier ones.
struct Factored {
  Positions kept;
  Matrix lower;
  Vector shares;  ///< For every column: the share of its sum of squares that the earlier ones leave.

  Matrix solve(const Matrix& right) const;
  Matrix inverse() const { return solve(Matrix::Identity(lower.rows(), lower.rows())); }
};
Factored factor_in_order(const Matrix& products, double least_share = 1e-9, std::size_t most = -1);

/// Whether the errors must come from the spread of the rows, as with groups or a survey's weights.
bool needs_sandwich(const Sample& sample);
/// The groups, or else the observations, that such errors rest on, and a note for the model that says so.
std::pair<double, std::string> sandwich_units(const Sample& sample);

/// The sum over the sample's groups, or else its observations, of s s', where s stacks for each column of `residuals`
/// its weighted sum and its products with the regressors: the middle of a cluster-robust covariance.
Matrix group_score_products(const Regressors& regressors, const Vector& origins, const Matrix& residuals,
                            const Sample& sample);

/// Row 0 of `coefficients` has the intercepts, and each column is an output. `errors` has the same shape, or is empty.
/// A missing or new cell takes its regressors' `means`.
SumOfTerms sum_of(const Design& design, const Vector& means, const Matrix& coefficients, const Matrix& errors,
                  std::vector<Output> outputs);

/// Stepwise selection by Wilks' lambda, which for one response is that by the partial F of a regression.
class Stepwise {
 public:
  /// `selection`, `p-enter` and `f-remove`, after an algorithm's own parameters.
  static std::vector<Parameter> parameters(std::vector<Parameter> own = {});
  explicit Stepwise(const Parameters& parameters);

  bool selects() const { return way_ != "none"; }
  bool is_forward() const { return way_ == "forward"; }

  struct Problem {
    const Regressors& regressors;  ///< For a backward selection, independent ones.
    Matrix total;
    Matrix within;                  ///< What the target leaves of `total`.
    double degrees_of_freedom = 0;  ///< Of `within`.
    double hypothesis = 1;          ///< The degrees of freedom that the target takes.
  };
  /// The chosen regressors, in their order. Adds the steps, and a caution, to the model.
  Positions select(Problem problem, Model& model, const Context& context) const;

 private:
  std::string way_;
  double p_enter_;
  double f_remove_;
};

struct LeastSquares {
  Positions kept;
  Vector coefficients;  ///< The intercept, and then one for each kept regressor.
  Matrix inverse;       ///< Their covariance for errors of variance 1.
  double residual_squares = 0;
};

/// `columns` are the regressors and then the response, and `moments` theirs. A regressor that depends on earlier ones
/// is dropped. Where cross-products would lose digits, the rows are factored by QR instead.
LeastSquares least_squares(const Regressors& columns, const Moments& moments, const Rows& rows, bool intercept = true);
/// The same from the moments alone, with `ridge` times each regressor's variance added to its sum of squares.
LeastSquares ridge_regression(const Moments& moments, double ridge, bool intercept = true);

/// The squared error, with the penalty, that such a fit leaves.
double unexplained(const Moments& moments, double ridge);

/// The moments of some of the columns.
Moments part_of(const Moments& moments, const Positions& positions);

}  // namespace assay::kit
