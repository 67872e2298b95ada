// A step function of one column or two, fitted to a table of gradients.
#pragma once

#include <assay/kit/bin_splits.hpp>

namespace additive {

struct Axis {
  std::size_t input = 0;
  const assay::kit::ByteColumn* column = nullptr;
  assay::kit::BinSet present;  ///< The bins that a step may cover.
  int direction = 0;

  std::size_t cells() const { return column->bins + 1; }
};

/// Some bins of each axis, and what they add to each score.
struct Step {
  std::vector<assay::kit::BinSet> bins;
  std::vector<double> values;
};

/// The cells are numbered with the last axis running fastest. Each has a slope for every output, and then a curvature.
struct Gradients {
  std::size_t outputs = 1;
  std::vector<double> sums;
};

/// What must be gained, in log-likelihood.
struct Prices {
  double step = 0;
  double category = 0;  ///< For each further one that a split names.
  double pair = 0;      ///< By a new pair, beyond its steps.
};

struct Partition {
  std::vector<Step> steps;
  double gain = 0;  ///< In log-likelihood over a constant, less the steps' price.
};

/// Splits greedily, and keeps the splits that pay.
Partition fit_partition(std::span<const Axis> axes, const Gradients& gradients, const Prices& prices, double ridge);

/// Calls `visit` with each cell of the step.
template <class Visit>
void for_each_cell(std::span<const Axis> axes, const std::vector<assay::kit::BinSet>& bins, const Visit& visit) {
  const std::size_t across = axes.size() == 2 ? axes[1].cells() : 1;
  std::vector<std::size_t> seconds;
  for (std::size_t second = 0; second < across; ++second) {
    if (axes.size() == 1 || bins[1][second]) seconds.push_back(second);
  }
  for (std::size_t first = 0; first < axes[0].cells(); ++first) {
    if (!bins[0][first]) continue;
    for (const std::size_t second : seconds) visit(first * across + second, std::array{first, second});
  }
}

}  // namespace additive
