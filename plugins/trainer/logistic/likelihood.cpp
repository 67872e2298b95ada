#include "likelihood.hpp"

#include <cmath>

using namespace assay;
using kit::Matrix;
using kit::Vector;

namespace {

/// Directions in which nothing can be learnt get no step.
Vector solve(const kit::Factored& factored, const Vector& right) {
  Vector solution = Vector::Zero(right.size());
  solution(factored.kept) = factored.solve(right(factored.kept));
  return solution;
}

}  // namespace

Likelihood::Likelihood(const Sample& sample, const kit::Regressors& regressors, Vector origins,
                       std::vector<Code> classes, const Context& context)
    : penalties(Vector::Zero(origins.size() + 1)),
      sample_(sample),
      regressors_(regressors),
      origins_(std::move(origins)),
      classes_(std::move(classes)),
      places_(sample.class_count(), -1),
      context_(context) {
  for (Eigen::Index i = 0; i < std::ssize(classes_); ++i) places_[classes_[i]] = i;
}

void Likelihood::weigh(std::size_t first, Matrix& scores) const {
  if (sample_.weights)
    scores.array().colwise() *= Eigen::Map<const Eigen::ArrayXd>(&sample_.weight_span()[first], scores.rows());
}

/// Lets `work` change the rows' scores, a block at a time, and returns the regressors' products with the result.
Matrix Likelihood::through_rows(const Matrix& coefficients, const RowWork& work) const {
  constexpr std::size_t block_rows = 512;
  const std::size_t part_rows = std::max(4 * block_rows, sample_.rows() / 32 + 1);
  std::vector<Matrix> parts((sample_.rows() + part_rows - 1) / part_rows,
                            Matrix::Zero(coefficients.rows(), coefficients.cols()));
  context_.parallel_blocks(sample_.rows(), part_rows, [&](std::size_t begin, std::size_t end) {
    for (std::size_t first = begin; first < end; first += block_rows) {
      context_.check_cancelled();
      const Matrix block =
          kit::block_of(regressors_, origins_, kit::Rows::all(sample_), first, std::min(block_rows, end - first));
      Matrix scores = block * coefficients.bottomRows(block.cols());
      scores.rowwise() += coefficients.row(0);
      work(first, scores);
      parts[begin / part_rows].row(0) += scores.colwise().sum();
      parts[begin / part_rows].bottomRows(block.cols()).noalias() += block.transpose() * scores;
    }
  });
  Matrix total = penalties.asDiagonal() * coefficients;
  for (const Matrix& part : parts) total += part;
  return total;
}

Likelihood::Point Likelihood::at(const Matrix& coefficients) const {
  Point point{.coefficients = coefficients, .probabilities = Matrix(sample_.rows(), classes_.size())};
  Vector losses(sample_.rows());
  point.gradient = through_rows(coefficients, [&](std::size_t first, Matrix& scores) {
    const Vector highest = scores.rowwise().maxCoeff().cwiseMax(0);
    scores.colwise() -= highest;
    auto probabilities = point.probabilities.middleRows(first, scores.rows());
    probabilities = scores.array().max(-230).exp();  // Products of smaller ones would be subnormal, and slow.
    const Vector totals = probabilities.rowwise().sum().array() + (-highest.array()).exp();
    probabilities.array().colwise() /= totals.array();
    const auto own = [&](Eigen::Index i) { return places_[sample_.target.codes()[first + i]]; };
    for (Eigen::Index i = 0; i < scores.rows(); ++i)
      losses[first + i] =
          sample_.weight(first + i) * (std::log(totals[i]) - (own(i) < 0 ? -highest[i] : scores(i, own(i))));
    scores = probabilities;
    for (Eigen::Index i = 0; i < scores.rows(); ++i) {
      if (own(i) >= 0) scores(i, own(i)) -= 1;
    }
    weigh(first, scores);
  });
  point.deviance = 2 * losses.sum();
  point.loss = (point.deviance + (penalties.asDiagonal() * coefficients.cwiseAbs2()).sum()) / 2;
  return point;
}

Matrix Likelihood::residuals(const Point& point) const {
  Matrix residuals = -point.probabilities;
  for (std::size_t row = 0; row < sample_.rows(); ++row) {
    for (std::size_t c = 0; c < classes_.size(); ++c)
      residuals(row, c) += sample_.target.codes()[row] == classes_[c] ? 1 : 0;
  }
  return residuals;
}

Matrix Likelihood::hessian_block(const Point& point, Eigen::Index a, Eigen::Index b) const {
  std::vector<double> weights(sample_.rows());
  for (std::size_t row = 0; row < weights.size(); ++row) {
    weights[row] = sample_.weight(row) * point.probabilities(row, a) *
                   (a == b ? 1 - point.probabilities(row, a) : point.probabilities(row, b));
  }
  const kit::Moments moments =
      kit::cross_products(regressors_, {.count = weights.size(), .weights = weights}, context_);
  Vector centre(penalties.size());
  centre << 1, moments.means - origins_;
  Matrix block = moments.weight * centre * centre.transpose();
  block.bottomRightCorner(origins_.size(), origins_.size()) += moments.scatter;
  return a == b ? Matrix(block + Matrix(penalties.asDiagonal())) : Matrix(-block);
}

Matrix Likelihood::hessian(const Point& point) const {
  const Eigen::Index width = penalties.size();
  Matrix whole(point.gradient.size(), point.gradient.size());
  for (Eigen::Index a = 0; a < point.gradient.cols(); ++a) {
    for (Eigen::Index b = 0; b <= a; ++b)
      whole.block(a * width, b * width, width, width) = whole.block(b * width, a * width, width, width) =
          hessian_block(point, a, b);
  }
  return whole;
}

Matrix Likelihood::newton_step(const Point& point) const {
  if (classes_.size() > 3) return conjugate_gradients(point);
  return solve(kit::factor_in_order(hessian(point), 1e-13), point.gradient.reshaped())
      .reshaped(point.gradient.rows(), point.gradient.cols());
}

/// The whole Hessian costs the square of the classes. Its product with a direction does not, and each class's own
/// block is a good preconditioner.
Matrix Likelihood::conjugate_gradients(const Point& point) const {
  std::vector<kit::Factored> blocks(classes_.size());
  context_.parallel_for(blocks.size(),
                        [&](std::size_t c) { blocks[c] = kit::factor_in_order(hessian_block(point, c, c), 1e-13); });
  const auto precondition = [&](Matrix matrix) {
    for (std::size_t c = 0; c < blocks.size(); ++c) matrix.col(c) = solve(blocks[c], matrix.col(c));
    return matrix;
  };
  Matrix step = Matrix::Zero(point.gradient.rows(), point.gradient.cols());
  Matrix residual = point.gradient;
  Matrix direction = precondition(residual);
  double size = residual.cwiseProduct(direction).sum();
  const double enough = size * std::min(1e-2, std::max(size, 1e-6));
  for (int turn = 0; turn < 60 && size > enough; ++turn) {
    const Matrix bent = through_rows(direction, [&](std::size_t first, Matrix& scores) {
      const auto probabilities = point.probabilities.middleRows(first, scores.rows());
      const Vector expected = probabilities.cwiseProduct(scores).rowwise().sum();
      scores = probabilities.cwiseProduct(scores.colwise() - expected);
      weigh(first, scores);
    });
    const double curvature = direction.cwiseProduct(bent).sum();
    if (!(curvature > 0)) break;
    step += size / curvature * direction;
    residual -= size / curvature * bent;
    const Matrix next = precondition(residual);
    const double before = std::exchange(size, residual.cwiseProduct(next).sum());
    direction = next + size / before * direction;
  }
  return step;
}
