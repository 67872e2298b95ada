#include "backfitting.hpp"

#include <cmath>
#include <numeric>
#include <utility>

namespace additive {
namespace {

using namespace assay;

constexpr std::size_t pair_bins = 64;
/// Pairs are sought among so many columns.
constexpr std::size_t pair_columns = 24;
/// On a step's value, which keeps that of a pure one finite.
constexpr double class_ridge = 0.3;
constexpr double number_ridge = 2;
/// Newton's steps for several classes at once would overshoot, as would those of rows that are all but certain.
constexpr double several_outputs_damping = 1.5;
constexpr double least_curvature = 0.002;
/// In log odds. Further off, the quadratic that stands for the loss is nothing like it.
constexpr double widest_move = 3;
constexpr int most_attempts = 5;

std::size_t cell_of(std::span<const Axis> axes, std::size_t row) {
  const std::size_t first = axes[0].column->codes[row];
  return axes.size() == 1 ? first : first * axes[1].cells() + axes[1].column->codes[row];
}

std::size_t count_cells(std::span<const Axis> axes) {
  return axes[0].cells() * (axes.size() == 2 ? axes[1].cells() : 1);
}

/// As if a shape with these values were not there yet.
Gradients without(const std::vector<double>& values, Gradients gradients) {
  const std::size_t outputs = gradients.outputs;
  for (std::size_t i = 0; i < values.size(); ++i) {
    double* cell = &gradients.sums[2 * outputs * (i / outputs)];
    cell[i % outputs] += cell[outputs + i % outputs] * values[i];
  }
  return gradients;
}

/// Raises the curvature of the cells that would move too far. Returns whether there were any.
bool restrain(const std::vector<double>& before, const std::vector<double>& after, Gradients& gradients) {
  const std::size_t outputs = gradients.outputs;
  bool is_any = false;
  for (std::size_t i = 0; i < before.size(); ++i) {
    double& curvature = gradients.sums[2 * outputs * (i / outputs) + outputs + i % outputs];
    const double excess = std::abs(after[i] - before[i]) / widest_move;
    if (curvature == 0 || excess <= 1) continue;
    curvature *= 2 * excess;
    is_any = true;
  }
  return is_any;
}

}  // namespace

Backfitting::Backfitting(const Sample& sample, const kit::Objective& objective, std::size_t bins,
                         const Context& context)
    : sample_(sample),
      objective_(objective),
      context_(context),
      fine_(kit::byte_columns(sample, bins, context)),
      coarse_(kit::byte_columns(sample, std::min(bins, pair_bins), context)),
      starts_(objective.start()) {
  for (std::size_t input = 0; input < fine_.size(); ++input) shapes_.push_back({{axis_of(input, fine_[input])}});
  for (std::size_t row = 0; row < sample.rows(); ++row) scores_.insert(scores_.end(), starts_.begin(), starts_.end());
}

Axis Backfitting::axis_of(std::size_t input, const kit::ByteColumn& column) const {
  Axis axis{input, &column, kit::bin_run(0, column.is_ordered ? column.bins : 0), sample_.direction(input)};
  for (const std::uint8_t code : column.codes) axis.present[code] = true;
  return axis;
}

double Backfitting::ridge() const { return objective_.is_numeric() ? number_ridge : class_ridge; }

void Backfitting::renew_gradients() {
  if (std::exchange(are_gradients_fresh_, true)) return;
  const std::size_t outputs = objective_.outputs;
  gradients_.resize(2 * scores_.size());
  std::vector<double> expected(outputs);
  for (std::size_t row = 0; row < sample_.rows(); ++row) {
    std::copy_n(&scores_[row * outputs], outputs, expected.begin());
    objective_.to_expected(expected);
    for (std::size_t k = 0; k < outputs; ++k) {
      const double curvature =
          std::max(objective_.curvature(expected[k]), least_curvature) * (outputs > 1 ? several_outputs_damping : 1);
      gradients_[2 * row * outputs + k] =
          static_cast<float>(objective_.weights[row] * (objective_.targets[row * outputs + k] - expected[k]));
      gradients_[(2 * row + 1) * outputs + k] = static_cast<float>(objective_.weights[row] * curvature);
    }
  }
}

Gradients Backfitting::gradients_of(std::span<const Axis> axes) const {
  const std::size_t width = 2 * objective_.outputs;
  Gradients gradients{objective_.outputs, std::vector<double>(count_cells(axes) * width)};
  for (std::size_t row = 0; row < sample_.rows(); ++row) {
    double* sums = &gradients.sums[cell_of(axes, row) * width];
    for (std::size_t i = 0; i < width; ++i) sums[i] += gradients_[row * width + i];
  }
  return gradients;
}

std::vector<double> Backfitting::table_of(const Shape& shape) const {
  std::vector<double> table(count_cells(shape.axes) * objective_.outputs);
  for (const Step& step : shape.partition.steps)
    for_each_cell(shape.axes, step.bins, [&](std::size_t cell, auto /*places*/) {
      std::ranges::copy(step.values, &table[cell * objective_.outputs]);
    });
  return table;
}

Partition Backfitting::better_partition(const Shape& shape, const std::vector<double>& before,
                                        const Prices& prices) const {
  Gradients gradients = gradients_of(shape.axes);
  for (int attempt = 1;; ++attempt) {
    const Shape better{shape.axes, fit_partition(shape.axes, without(before, gradients), prices, ridge())};
    if (objective_.is_numeric() || attempt == most_attempts || !restrain(before, table_of(better), gradients))
      return better.partition;
  }
}

void Backfitting::refit(Shape& shape, const Prices& prices) {
  renew_gradients();
  const std::size_t outputs = objective_.outputs;
  const std::vector<double> before = table_of(shape);
  const bool was_flat = shape.partition.steps.size() <= 1;
  Partition partition = better_partition(shape, before, prices);
  if (was_flat && partition.steps.size() == 1) return;
  shape.partition = std::move(partition);
  const std::vector<double> after = table_of(shape);
  for (std::size_t row = 0; row < sample_.rows(); ++row) {
    const std::size_t cell = cell_of(shape.axes, row) * outputs;
    for (std::size_t k = 0; k < outputs; ++k) scores_[row * outputs + k] += after[cell + k] - before[cell + k];
  }
  are_gradients_fresh_ = false;
  if (shape.partition.steps.size() > 1) return;
  std::ranges::transform(starts_, shape.partition.steps[0].values, starts_.begin(), std::plus());
  shape.partition = {};
}

void Backfitting::cycle(const Prices& prices) {
  context_.check_cancelled();
  for (Shape& shape : shapes_) refit(shape, prices);
}

std::vector<std::size_t> Backfitting::leading_inputs() const {
  std::vector<double> gains(fine_.size());
  for (const Shape& shape : shapes_) {
    for (const Axis& axis : shape.axes) gains[axis.input] += shape.partition.gain;
  }
  std::vector<std::size_t> inputs(fine_.size());
  std::iota(inputs.begin(), inputs.end(), 0);
  std::erase_if(inputs, [&](std::size_t input) { return sample_.direction(input) != 0; });
  std::ranges::stable_sort(inputs, std::greater(), [&](std::size_t input) { return gains[input]; });
  inputs.resize(std::min(inputs.size(), pair_columns));
  std::ranges::sort(inputs);
  return inputs;
}

void Backfitting::add_pairs(std::size_t count, std::size_t most_in_all, const Prices& prices) {
  std::erase_if(shapes_, [](const Shape& shape) { return shape.axes.size() == 2 && shape.partition.steps.empty(); });
  count = std::min(count, fine_.size() + most_in_all - shapes_.size());
  if (count == 0) return;
  renew_gradients();
  std::vector<Axis> axes;
  for (const std::size_t input : leading_inputs()) axes.push_back(axis_of(input, coarse_[input]));
  std::vector<Shape> pairs;
  for (std::size_t second = 0; second < axes.size(); ++second) {
    for (const Axis& first : std::span(axes).first(second)) {
      const auto is_same = [&](const Shape& shape) {
        return shape.axes.size() == 2 && shape.axes[0].input == first.input &&
               shape.axes[1].input == axes[second].input;
      };
      if (std::ranges::none_of(shapes_, is_same)) pairs.push_back({{first, axes[second]}});
    }
  }
  context_.parallel_for(pairs.size(), [&](std::size_t i) {
    pairs[i].partition.gain = fit_partition(pairs[i].axes, gradients_of(pairs[i].axes), prices, ridge()).gain;
  });
  std::ranges::stable_sort(pairs, std::greater(), [](const Shape& pair) { return pair.partition.gain; });
  for (const Shape& pair : std::span(pairs).first(std::min(count, pairs.size()))) {
    if (pair.partition.gain > prices.pair) refit(shapes_.emplace_back(Shape{pair.axes}), prices);
  }
}

double Backfitting::loss() const {
  double total = 0;
  for (std::size_t row = 0; row < sample_.rows(); ++row)
    total += objective_.loss(row, std::span(scores_).subspan(row * objective_.outputs, objective_.outputs));
  return total;
}

/// It averages 0 over the training rows, which is then also what an unknown cell adds.
Effect Backfitting::effect_of(const Shape& shape, std::vector<double>& intercepts) const {
  const std::size_t outputs = objective_.outputs;
  const std::vector<double> table = table_of(shape);
  std::vector<double> means(outputs);
  for (std::size_t row = 0; row < sample_.rows(); ++row) {
    for (std::size_t k = 0; k < outputs; ++k)
      means[k] += table[cell_of(shape.axes, row) * outputs + k] * sample_.weight(row) / objective_.whole.weight;
  }
  Effect effect;
  for (const Step& step : shape.partition.steps) {
    Term& term = effect.terms.emplace_back();
    for (std::size_t k = 0; k < outputs; ++k)
      term.coefficients.push_back(objective_.unscaled(step.values[k] - means[k]));
    for (std::size_t i = 0; i < shape.axes.size(); ++i) {
      const Axis& axis = shape.axes[i];
      if (step.bins[i] != axis.present) term.when.push_back(axis.column->condition(axis.input, step.bins[i]));
    }
  }
  for (std::size_t k = 0; k < outputs; ++k) intercepts[k] += objective_.unscaled(means[k]);
  return effect;
}

SumOfTerms Backfitting::sum() const {
  std::vector<const Shape*> order;
  for (const Shape& shape : shapes_) {
    if (!shape.partition.steps.empty()) order.push_back(&shape);
  }
  std::ranges::stable_sort(order, {},
                           [](const Shape* shape) { return std::pair(shape->axes.size(), -shape->partition.gain); });
  SumOfTerms sum = objective_.empty_sum(sample_, starts_);
  for (const Shape* shape : order) sum.effects.push_back(effect_of(*shape, sum.intercept.coefficients));
  return sum;
}

}  // namespace additive
