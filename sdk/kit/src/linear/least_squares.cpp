#include <Eigen/Householder>
#include <algorithm>
#include <assay/kit/linear.hpp>
#include <cmath>

namespace assay::kit {
namespace {

template <class Scalar>
using MatrixOf = Eigen::Matrix<Scalar, Eigen::Dynamic, Eigen::Dynamic>;
using Precise = MatrixOf<long double>;

/// Zeroes a column below `row` by a reflection, which it applies to the later columns too.
template <class Scalar>
void reflect(MatrixOf<Scalar>& matrix, Eigen::Index row, Eigen::Index column) {
  auto rest = matrix.bottomRightCorner(matrix.rows() - row, matrix.cols() - column);
  Scalar tau = 0;
  Scalar length = 0;
  std::vector<Scalar> workspace(rest.cols());
  rest.col(0).makeHouseholderInPlace(tau, length);
  rest.rightCols(rest.cols() - 1).applyHouseholderOnTheLeft(rest.col(0).tail(rest.rows() - 1), tau, workspace.data());
  rest.col(0).setZero();
  rest(0, 0) = length;
}

/// The R of a constant (or a zero) column and the others less their origins, a block of rows at a time.
template <class Scalar>
Precise triangle_of(const Regressors& columns, const Vector& origins, const Rows& rows, bool intercept) {
  const Eigen::Index width = origins.size() + 1;
  const std::size_t block = std::max<std::size_t>(512, 2 * width);
  MatrixOf<Scalar> stack = MatrixOf<Scalar>::Zero(width, width);
  for (std::size_t first = 0; first < rows.count; first += block) {
    const std::size_t count = std::min(block, rows.count - first);
    stack.conservativeResize(width + count, width);
    stack.bottomLeftCorner(count, 1).setConstant(intercept ? 1 : 0);
    stack.bottomRightCorner(count, width - 1) =
        block_of(columns, Vector::Zero(width - 1), rows, first, count).template cast<Scalar>().rowwise() -
        origins.transpose().cast<Scalar>();
    for (std::size_t i = 0; i < count && !rows.weights.empty(); ++i)
      stack.row(width + i) *= std::sqrt(static_cast<Scalar>(rows.weight(first + i)));
    for (Eigen::Index j = 0; j < width; ++j) reflect(stack, j, j);
  }
  return stack.topRows(width).template cast<long double>();
}

LeastSquares by_qr(const Regressors& columns, const Moments& moments, const Rows& rows, bool intercept) {
  const Vector origins = moments.means * (intercept ? 1 : 0);
  const bool small = rows.count * columns.size() * columns.size() < 2'000'000;
  Precise r = small ? triangle_of<long double>(columns, origins, rows, intercept)
                    : triangle_of<double>(columns, origins, rows, intercept);
  const Eigen::Index response = r.cols() - 1;
  LeastSquares fit;
  Positions used(intercept ? 1 : 0, 0);
  for (Eigen::Index j = 1; j < response; ++j) {
    // A column far from 0 was rounded in proportion to its size, and not to its spread.
    const long double noise = 1e-10L * r.col(j).norm() + 1e-14L * std::abs(origins[j - 1]) * std::sqrt(moments.weight);
    if (r.col(j).tail(r.rows() - used.size()).norm() <= noise) continue;
    reflect(r, used.size(), j);
    used.push_back(j);
    fit.kept.push_back(j - 1);
  }
  const Eigen::Index rank = used.size();
  const Precise upper = r(Eigen::seqN(0, rank), used);
  Precise right(rank, rank + 1);
  right << r.col(response).head(rank), Precise::Identity(rank, rank);
  Precise solved = Precise::Zero(fit.kept.size() + 1, rank + 1);
  solved.bottomRows(rank) = upper.triangularView<Eigen::Upper>().solve(right);
  solved(0, 0) += origins[response - 1];
  for (std::size_t i = 0; i < fit.kept.size(); ++i)
    solved.row(0) -= static_cast<long double>(origins[fit.kept[i]]) * solved.row(i + 1);
  fit.coefficients = solved.col(0).cast<double>();
  const Matrix root = solved.rightCols(rank).cast<double>();
  fit.inverse = root * root.transpose();
  fit.residual_squares = static_cast<double>(r.col(response).tail(r.rows() - rank).squaredNorm());
  return fit;
}

Matrix products_of(const Moments& moments, bool intercept) {
  return intercept ? moments.scatter : moments.scatter + moments.weight * moments.means * moments.means.transpose();
}

LeastSquares by_cholesky(const Moments& moments, const Matrix& products, const Factored& factored, bool intercept) {
  const Eigen::Index response = products.cols() - 1;
  const Eigen::Index rank = factored.kept.size();
  const Matrix inverse = factored.inverse();
  const Vector slopes = factored.solve(products(factored.kept, response));
  LeastSquares fit{factored.kept, Vector::Zero(rank + 1), Matrix::Zero(rank + 1, rank + 1)};
  fit.coefficients.tail(rank) = slopes;
  fit.inverse.bottomRightCorner(rank, rank) = inverse;
  const Matrix used = products(fit.kept, fit.kept);
  fit.residual_squares =
      std::max(0.0, products(response, response) - slopes.dot(2 * products(fit.kept, response) - used * slopes));
  if (!intercept) return fit;
  const Vector means = moments.means(fit.kept);
  fit.coefficients[0] = moments.means[response] - means.dot(slopes);
  fit.inverse.col(0).tail(rank) = -inverse * means;
  fit.inverse.row(0).tail(rank) = fit.inverse.col(0).tail(rank);
  fit.inverse(0, 0) = 1 / moments.weight - means.dot(fit.inverse.col(0).tail(rank));
  return fit;
}

}  // namespace

Matrix Factored::solve(const Matrix& right) const {
  const Matrix half = lower.triangularView<Eigen::Lower>().solve(right);
  return lower.transpose().triangularView<Eigen::Upper>().solve(half);
}

Factored factor_in_order(const Matrix& products, double least_share, std::size_t most) {
  const Eigen::Index size = products.rows();
  Factored factored{.shares = Vector::Zero(size)};
  Matrix lower = Matrix::Zero(size, size);
  for (Eigen::Index j = 0; j < size && factored.kept.size() < most; ++j) {
    const Eigen::Index rank = factored.kept.size();
    const double left = products(j, j) - lower.row(j).head(rank).squaredNorm();
    factored.shares[j] = products(j, j) > 0 ? left / products(j, j) : 0;
    if (factored.shares[j] <= least_share) continue;
    auto column = lower.col(rank).tail(size - j);
    column = products.col(j).tail(size - j);
    column.noalias() -= lower.bottomLeftCorner(size - j, rank) * lower.row(j).head(rank).transpose();
    column /= std::sqrt(left);
    factored.kept.push_back(j);
  }
  factored.lower = lower(factored.kept, Eigen::seqN(0, factored.kept.size()));
  return factored;
}

LeastSquares least_squares(const Regressors& columns, const Moments& moments, const Rows& rows, bool intercept) {
  constexpr double dependent = 1e-12;
  constexpr double safe = 1e-5;
  const Eigen::Index width = moments.means.size() - 1;
  if (rows.count * columns.size() * columns.size() < 20'000) return by_qr(columns, moments, rows, intercept);
  const Matrix products = products_of(moments, intercept);
  const Factored factored = factor_in_order(products.topLeftCorner(width, width), dependent);
  const LeastSquares fit = by_cholesky(moments, products, factored, intercept);
  const bool doubtful = (factored.shares.array() > dependent && factored.shares.array() < safe).any() ||
                        fit.residual_squares < safe * products(width, width);
  return doubtful ? by_qr(columns, moments, rows, intercept) : fit;
}

LeastSquares ridge_regression(const Moments& moments, double ridge, bool intercept) {
  const Eigen::Index width = moments.means.size() - 1;
  const Matrix products = products_of(moments, intercept);
  Matrix penalised = products.topLeftCorner(width, width);
  penalised.diagonal() *= 1 + ridge / moments.weight;
  return by_cholesky(moments, products, factor_in_order(penalised), intercept);
}

double unexplained(const Moments& moments, double ridge) {
  const Eigen::Index response = moments.means.size() - 1;
  Matrix penalised = moments.scatter;
  penalised.diagonal().head(response) *= 1 + ridge / moments.weight;
  return std::max(0.0, factor_in_order(penalised).shares[response] * penalised(response, response));
}

SumOfTerms sum_of(const Design& design, const Vector& means, const Matrix& coefficients, const Matrix& errors,
                  std::vector<Output> outputs) {
  const auto row_of = [](const Matrix& matrix, std::size_t row) {
    return matrix.size() == 0 ? std::vector<double>() : std::vector(matrix.row(row).begin(), matrix.row(row).end());
  };
  SumOfTerms sum{std::move(outputs), {{}, row_of(coefficients, 0), row_of(errors, 0)}};
  const std::vector<double> zeros(sum.outputs.size());
  for (std::size_t i = 0; i < design.regressors.size(); ++i) {
    const Regressor& regressor = design.regressors[i];
    if (i == 0 || !regressor.when || !design.regressors[i - 1].when ||
        design.regressors[i - 1].input != regressor.input) {
      sum.effects.push_back(
          {.times = regressor.when ? std::nullopt : std::optional(regressor.input), .otherwise = zeros});
      if (const auto baseline = design.baselines.find(regressor.input);
          regressor.when && baseline != design.baselines.end()) {
        for (const Condition& level : baseline->second)
          sum.effects.back().terms.push_back({.when = {level}, .coefficients = zeros, .is_baseline = true});
      }
    }
    Effect& effect = sum.effects.back();
    effect.terms.push_back({regressor.when ? Conjunction{*regressor.when} : Conjunction(), row_of(coefficients, i + 1),
                            row_of(errors, i + 1)});
    for (std::size_t output = 0; output < zeros.size(); ++output)
      effect.otherwise[output] += means[i] * coefficients(i + 1, output);
  }
  return sum;
}

}  // namespace assay::kit
