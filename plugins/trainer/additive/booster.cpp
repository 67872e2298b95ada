#include "booster.hpp"

#include <algorithm>
#include <assay/kit/folds.hpp>
#include <cmath>
#include <numeric>

namespace additive {

using namespace assay;

Booster::Booster(const Sample& sample, const Split& split, const std::vector<double>& start, std::uint64_t seed)
    : sample_(&sample), outputs_(start.size()), weights_(sample.rows()), held_out_(split.test), random_(seed) {
  for (Row row = 0; row < sample.rows(); ++row) {
    targets_.push_back(sample.target[row]);

    for (const double score : start) state_.push_back(sample.task() == Task::regression ? score : std::exp(score));
  }
  for (const RowSet training = kit::training_rows(split, sample.rows()); const Row row : training.rows())
    weights_[row] = sample.weight(row);
}

std::vector<Booster::Sum> Booster::sums_by_cell(const Shape& shape) const {
  std::vector<Sum> sums(shape.cells() * outputs_);
  const bool is_number = sample_->task() == Task::regression;
  for (std::size_t row = 0; row < weights_.size(); ++row) {
    Sum* sum = &sums[shape.cell_of[row] * outputs_];
    const double weight = weights_[row];
    if (outputs_ == 1) {
      const double expected = is_number ? state_[row] : state_[row] / (1 + state_[row]);
      *sum = {sum->slope + weight * (targets_[row] - expected),
              sum->curvature + (is_number ? weight : weight * expected * (1 - expected))};
      continue;
    }
    const double* chances = &state_[row * outputs_];
    for (std::size_t c = 0; c < outputs_; ++c)
      sum[c] = {sum[c].slope - weight * chances[c], sum[c].curvature + weight * chances[c] * (1 - chances[c])};
    sum[static_cast<std::size_t>(targets_[row])].slope += weight;
  }
  return sums;
}

/// Each category is a part. An ordered axis is cut at the best of a few random places: few rows get few tries, and so
/// a smooth function.
std::vector<std::size_t> Booster::parts_along(const Shape& shape, bool second, const std::vector<Sum>& sums) {
  const Axis& axis = second ? shape.second : shape.first;
  std::vector<std::size_t> parts(axis.cells);
  std::iota(parts.begin(), parts.end(), 0);
  if (!axis.is_ordered || axis.cells <= 3) return parts;
  const std::size_t bins = axis.cells - 1;
  const std::size_t width = (second ? shape.first.cells : shape.second.cells) * outputs_;
  std::vector<Sum> below((bins + 1) * width);
  for (std::size_t bin = 0; bin < bins; ++bin) {
    for (std::size_t i = 0; i < width; ++i) {
      const Sum& sum = sums[second ? (i / outputs_ * axis.cells + bin) * outputs_ + i % outputs_ : bin * width + i];
      below[(bin + 1) * width + i] = {below[bin * width + i].slope + sum.slope,
                                      below[bin * width + i].curvature + sum.curvature};
    }
  }
  const auto fit = [&](std::size_t from, std::size_t to) {
    double total = 0;
    for (std::size_t i = 0; i < width; ++i)
      total += std::pow(below[to * width + i].slope - below[from * width + i].slope, 2) /
               (below[to * width + i].curvature - below[from * width + i].curvature + 1);
    return total;
  };

  const std::size_t tries = std::min<std::size_t>(2 * bins, 2 + weights_.size() / 400);
  std::vector<std::size_t> edges{0, bins};
  for (int cuts = 0; cuts < (shape.second.cells == 1 ? 2 : 1); ++cuts) {
    std::pair<double, std::size_t> best{-infinity, 0};
    for (std::size_t i = 0; i < tries; ++i) {
      const std::size_t cut = 1 + random_.below(bins - 1);
      const auto after = std::ranges::upper_bound(edges, cut);
      best = std::max(best, {fit(after[-1], cut) + fit(cut, *after) - fit(after[-1], *after), cut});
    }
    edges.insert(std::ranges::upper_bound(edges, best.second), best.second);
  }
  for (std::size_t bin = 0; bin < bins; ++bin) parts[bin] = std::ranges::upper_bound(edges, bin)[-1];
  return parts;
}

void Booster::apply(const Shape& shape, const std::vector<double>& steps) {
  if (sample_->task() == Task::regression) {
    for (std::size_t row = 0; row < state_.size(); ++row) state_[row] += steps[shape.cell_of[row]];
    return;
  }
  std::vector<double> factors(steps.size());
  for (std::size_t i = 0; i < steps.size(); ++i)
    factors[i] = i >= outputs_ && steps[i] == steps[i - outputs_] ? factors[i - outputs_] : std::exp(steps[i]);
  for (std::size_t row = 0; outputs_ == 1 && row < state_.size(); ++row)
    state_[row] = std::min(state_[row] * factors[shape.cell_of[row]], 1e100);
  for (std::size_t row = 0; outputs_ > 1 && row < weights_.size(); ++row) {
    const std::span<double> chances(&state_[row * outputs_], outputs_);
    const double* own = &factors[shape.cell_of[row] * outputs_];
    double total = 0;
    for (std::size_t c = 0; c < outputs_; ++c) total += chances[c] *= own[c];
    for (const double scale = 1 / total; double& chance : chances) chance *= scale;
  }
}

void Booster::round(const std::vector<Shape>& shapes, double rate) {
  constexpr double ordered_ridge = 0.1, nominal_ridge = 1;
  tables.resize(shapes.size());
  for (std::size_t index = 0; index < shapes.size(); ++index) {
    const Shape& shape = shapes[index];
    const std::vector<Sum> sums = sums_by_cell(shape);
    const std::vector<std::size_t> down = parts_along(shape, false, sums);
    const std::vector<std::size_t> across = parts_along(shape, true, sums);
    std::vector<Sum> pooled(sums.size());
    std::vector<std::size_t> part_of;
    for (const std::size_t a : down) {
      for (const std::size_t b : across) {
        for (std::size_t c = 0; c < outputs_; ++c) part_of.push_back((a * across.size() + b) * outputs_ + c);
      }
    }
    for (std::size_t i = 0; i < sums.size(); ++i)
      pooled[part_of[i]] = {pooled[part_of[i]].slope + sums[i].slope, pooled[part_of[i]].curvature + sums[i].curvature};
    const double ridge = (shape.first.is_ordered && shape.second.cells == 1 ? ordered_ridge : nominal_ridge) *
                         (sample_->task() == Task::regression ? 4 : 1);
    std::vector<double> steps(sums.size());
    tables[index].resize(sums.size());
    for (std::size_t i = 0; i < steps.size(); ++i)
      tables[index][i] += steps[i] =
          std::clamp(rate * pooled[part_of[i]].slope / (pooled[part_of[i]].curvature + ridge), -1.0, 1.0);
    apply(shape, steps);
  }
}

double Booster::held_out_loss() const {
  double loss = 0;
  constexpr double floor = 0.01;  // One hopeless row must not stop the boosting.
  for (const Row row : held_out_) {
    const double target = targets_[row];
    if (sample_->task() == Task::regression)
      loss += sample_->weight(row) * std::pow(target - state_[row], 2);
    else
      loss -= sample_->weight(row) *
              std::log(floor + (outputs_ == 1 ? (target == 1 ? state_[row] : 1) / (1 + state_[row])
                                              : state_[row * outputs_ + static_cast<std::size_t>(target)]));
  }
  return loss;
}

double Booster::promise(const Shape& shape) const {
  const double noise =
      sample_->task() == Task::regression ? held_out_loss() / static_cast<double>(held_out_.size()) : 0.5;
  double total = 0;
  for (const Sum& sum : sums_by_cell(shape))
    total += (sum.slope * sum.slope - noise * sum.curvature) / (sum.curvature + 2);
  return total;
}

}  // namespace additive
