#include "terms/fit.hpp"

#include <Eigen/Cholesky>
#include <algorithm>
#include <cmath>

#include "linear/products.hpp"

namespace assay::kit::terms {
namespace {

/// A term is expected to move the log odds, or the standardised number, by about 1 over the root of this.
constexpr double class_ridge = 0.5;
constexpr double number_ridge = 2;
/// Only settles what all classes' intercepts share.
constexpr double intercept_ridge = 1e-6;
constexpr std::size_t block_rows = 256;
/// A fixed division of the rows, so that the threads change no sum.
constexpr std::size_t parts = 4;

}  // namespace

Fit::Fit(const std::vector<Input>& inputs, const Objective& objective, const Context& context)
    : inputs_(&inputs), objective_(&objective), context_(&context) {
  for (const double start : objective.start()) candidates_.push_back({{}, candidates_.size(), start});
  renew();
}

double Fit::precision() const { return 1 / objective_->noise(loss_); }
double Fit::ridge() const { return objective_->is_numeric() ? number_ridge : class_ridge; }

double Fit::penalty() const {
  double total = 0;
  for (const Candidate& candidate : std::span(candidates_).subspan(objective_->outputs))
    total += ridge() * candidate.coefficient * candidate.coefficient / 2;
  return total;
}

double Fit::cost() const {
  return penalty() + (objective_->is_numeric() ? -objective_->whole.weight / 2 * std::log(precision()) : loss_);
}

void Fit::renew() {
  const std::size_t outputs = objective_->outputs;
  const std::size_t rows = objective_->rows();
  expected_.assign(rows * outputs, 0);
  std::vector<double> values(rows);
  for (const Candidate& candidate : candidates_) {
    std::ranges::fill(values, candidate.coefficient);
    multiply(candidate.basis, *inputs_, 0, values);
    for (std::size_t row = 0; row < rows; ++row) expected_[row * outputs + candidate.output] += values[row];
  }
  loss_ = 0;
  for (std::size_t row = 0; row < rows; ++row) {
    const std::span<double> scores(&expected_[row * outputs], outputs);
    loss_ += objective_->loss(row, scores);
    objective_->to_expected(scores);
  }
}

/// With several classes the second derivative is diag(p) - p pᵀ, whose two parts are summed apart. The first
/// derivatives are in the last row.
Eigen::MatrixXd Fit::products(const std::vector<Candidate>& pool, bool across_classes) const {
  const std::size_t outputs = objective_->outputs;
  const std::size_t count = pool.size();
  const std::size_t padded = count + 2 * tile_columns;
  const std::size_t rows = objective_->rows();
  std::vector<Eigen::MatrixXd> sums(parts, Eigen::MatrixXd::Zero(padded, padded));
  std::vector<Eigen::VectorXd> slopes(parts, Eigen::VectorXd::Zero(count));
  context_->sized_for(rows * count / parts).parallel_for(parts, [&](std::size_t part) {
    constexpr std::size_t stride = block_rows + 8;  // Not a power of two, for the cache's sake.
    Eigen::MatrixXd cells = Eigen::MatrixXd::Zero(stride, padded);
    Eigen::MatrixXd factors(block_rows, outputs);
    Eigen::MatrixXd errors(block_rows, outputs);
    for (std::size_t first = part * block_rows; first < rows; first += parts * block_rows) {
      const std::size_t size = std::min(block_rows, rows - first);
      for (std::size_t at = first * outputs; at < (first + size) * outputs; ++at) {
        const double weight = objective_->weights[at / outputs] * precision();
        const double p = std::max(expected_[at], Objective::least_curvature);
        const double variance = outputs == 1 ? objective_->curvature(expected_[at]) : (across_classes ? p * p : p);
        const double factor = factors(at / outputs - first, at % outputs) = std::sqrt(weight * variance);
        errors(at / outputs - first, at % outputs) =
            factor > 0 ? weight * (objective_->targets[at] - expected_[at]) / factor : 0;
      }
      if (size < block_rows) cells.setZero();
      for (std::size_t j = 0; j < count; ++j) {
        cells.col(j).head(size) = factors.col(pool[j].output).head(size);
        multiply(pool[j].basis, *inputs_, first, {cells.col(j).data(), size});
        slopes[part][j] += cells.col(j).head(size).dot(errors.col(pool[j].output).head(size));
      }
      add_products({cells.data(), stride, (size + vector_rows - 1) / vector_rows * vector_rows, count}, count,
                   sums[part].data(), padded);
    }
  });
  Eigen::MatrixXd total = Eigen::MatrixXd::Zero(count + 1, count + 1);
  for (std::size_t part = 0; part < parts; ++part) {
    total.topLeftCorner(count, count) += sums[part].topLeftCorner(count, count);
    total.row(count).head(count) += slopes[part];
  }
  return total.selfadjointView<Eigen::Lower>();
}

Eigen::MatrixXd Fit::system_for(const std::vector<Candidate>& pool) const {
  context_->check_cancelled();
  const std::size_t count = pool.size();
  Eigen::MatrixXd system = products(pool, false);
  if (objective_->outputs > 1) {
    for (std::size_t j = 0; j < count; ++j) {
      for (std::size_t i = 0; i < count; ++i) system(i, j) *= pool[i].output == pool[j].output ? 1 : 0;
    }
    system.topLeftCorner(count, count) -= products(pool, true).topLeftCorner(count, count);
  }
  Eigen::VectorXd now(count);
  for (std::size_t j = 0; j < count; ++j) now[j] = pool[j].coefficient;
  system.col(count).head(count) += system.topLeftCorner(count, count) * now;
  system.row(count) = system.col(count).transpose().eval();
  for (std::size_t j = 0; j < count; ++j)
    system(j, j) +=
        pool[j].basis.empty() ? intercept_ridge * (1 + system(j, j) * (objective_->outputs > 1 ? 1 : 0)) : ridge();
  return system;
}

void Fit::refit(std::vector<Candidate> candidates, int steps) {
  constexpr int most_halvings = 8;
  constexpr double negligible = 0.01;
  candidates_ = std::move(candidates);
  renew();
  const std::size_t count = candidates_.size();
  for (int step = 0; step < steps; ++step) {
    const Eigen::MatrixXd system = system_for(candidates_);
    const Eigen::VectorXd best = system.topLeftCorner(count, count).ldlt().solve(system.col(count).head(count));
    const Fit before = *this;
    for (int halvings = 0; halvings == 0 || !(cost() <= before.cost() + negligible); ++halvings) {
      if (halvings == most_halvings) {
        *this = before;
        return;
      }
      for (std::size_t j = 0; j < count; ++j)
        candidates_[j].coefficient = std::lerp(before.candidates_[j].coefficient, best[j], std::ldexp(1.0, -halvings));
      renew();
    }
    if (cost() > before.cost() - negligible) return;
  }
}

}  // namespace assay::kit::terms
