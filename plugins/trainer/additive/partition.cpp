#include "partition.hpp"

#include <cmath>

namespace additive {
namespace {

using namespace assay;
using kit::BinSet;

/// A split that gains this share of the price is followed further, since a later one may repay it.
constexpr double lookahead = 0.1;
constexpr std::size_t deepest = 24;

struct Judge {
  std::size_t width;
  double ridge;
  kit::Bounds bounds;
  int direction = 0;

  std::size_t outputs() const { return width / 2; }
  double weight(const double* sums) const { return sums[outputs()]; }
  double value(const double* sums, std::size_t output = 0) const {
    return sums[output] / (sums[outputs() + output] + ridge);
  }

  double merit(const double* sums) const {
    double total = 0;
    for (std::size_t output = 0; output < outputs(); ++output) total += sums[output] * value(sums, output) / 2;
    return total;
  }

  /// By the output that has most to fit.
  double key(const double* sums, const double* total) const {
    const auto output =
        static_cast<std::size_t>(std::max_element(total + outputs(), total + width) - total) - outputs();
    return (sums[output] + ridge * value(total, output)) / (sums[outputs() + output] + ridge);
  }

  bool allows(const double* left, const double* right) const {
    return bounds.allow(value(left), value(right), direction);
  }
};

class Grower {
 public:
  Grower(std::span<const Axis> axes, const Gradients& gradients, const Prices& prices, double ridge)
      : axes_(axes), gradients_(gradients), prices_(prices), ridge_(ridge), width_(2 * gradients.outputs) {}

  /// Appends the steps, and returns what they gain over one.
  double grow(const std::vector<BinSet>& bins, kit::Bounds bounds, std::size_t depth, std::vector<Step>& steps) const {
    std::vector<std::vector<double>> margins = margins_of(bins);
    const std::vector<double> total = sum_over(margins[0], bins[0], 0);
    Judge judge{width_, ridge_, bounds};
    kit::BinSplit best;
    std::size_t axis = 0;
    for (std::size_t i = 0; i < axes_.size() && depth < deepest; ++i) {
      judge.direction = axes_[i].direction;
      kit::BinSplitter splitter(*axes_[i].column, margins[i].data(), bins[i], judge);
      const kit::BinSplit split =
          axes_[i].column->is_ordered ? splitter.ordered() : splitter.nominal(kit::most_bins, prices_.category);
      if (split.merit <= best.merit) continue;
      best = split;
      axis = i;
    }
    const std::size_t before = steps.size();
    // Two columns may tell much together and nothing alone.
    const double least_gain = depth == 0 && axes_.size() == 2 ? -infinity : lookahead * prices_.step;
    if (double gain = best.merit - judge.merit(total.data()); gain > least_gain) {
      const std::array sides{best.left, bins[axis] & ~best.left};
      const auto value_of = [&](std::size_t side) {
        return judge.value(sum_over(margins[axis], sides[side], axis).data());
      };
      const std::array<kit::Bounds, 2> narrower = bounds.divided(value_of(0), value_of(1), axes_[axis].direction);
      for (std::size_t side = 0; side < 2; ++side) {
        std::vector<BinSet> part = bins;
        part[axis] = sides[side];
        gain += grow(part, narrower[side], depth + 1, steps);
      }
      if (gain > prices_.step) return gain - prices_.step;
    }
    steps.resize(before);
    Step& step = steps.emplace_back(Step{bins});
    for (std::size_t output = 0; output < gradients_.outputs; ++output)
      step.values.push_back(judge.value(total.data(), output));
    return 0;
  }

 private:
  std::vector<std::vector<double>> margins_of(const std::vector<BinSet>& bins) const {
    std::vector<std::vector<double>> margins;
    for (const Axis& axis : axes_) margins.emplace_back(axis.cells() * width_);
    for_each_cell(axes_, bins, [&](std::size_t cell, std::array<std::size_t, 2> places) {
      for (std::size_t axis = 0; axis < margins.size(); ++axis) {
        for (std::size_t i = 0; i < width_; ++i)
          margins[axis][places[axis] * width_ + i] += gradients_.sums[cell * width_ + i];
      }
    });
    return margins;
  }

  std::vector<double> sum_over(const std::vector<double>& margin, const BinSet& bins, std::size_t axis) const {
    std::vector<double> total(width_);
    for (std::size_t bin = 0; bin < axes_[axis].cells(); ++bin) {
      for (std::size_t i = 0; i < width_ && bins[bin]; ++i) total[i] += margin[bin * width_ + i];
    }
    return total;
  }

  std::span<const Axis> axes_;
  const Gradients& gradients_;
  Prices prices_;
  double ridge_;
  std::size_t width_;
};

}  // namespace

Partition fit_partition(std::span<const Axis> axes, const Gradients& gradients, const Prices& prices, double ridge) {
  std::vector<BinSet> all;
  for (const Axis& axis : axes) all.push_back(axis.present);
  Partition partition;
  partition.gain = Grower(axes, gradients, prices, ridge).grow(all, {}, 0, partition.steps);
  return partition;
}

}  // namespace additive
