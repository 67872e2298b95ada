#pragma once

#include <assay/kit/objective.hpp>

#include "partition.hpp"

namespace additive {

/// A function of one column or of a pair.
struct Shape {
  std::vector<Axis> axes;
  Partition partition;
};

/// Fits each shape in turn to what the others leave (Hastie and Tibshirani, 1990), and chooses its steps anew each
/// time.
class Backfitting {
 public:
  Backfitting(const assay::Sample& sample, const assay::kit::Objective& objective, std::size_t bins,
              const assay::Context& context);

  /// One turn for every shape, at these prices.
  void cycle(const Prices& prices);
  /// Adds the pairs that would gain most at these prices, up to so many, and forgets those that have no steps.
  void add_pairs(std::size_t count, std::size_t most_in_all, const Prices& prices);

  double loss() const;

  assay::SumOfTerms sum() const;

 private:
  Axis axis_of(std::size_t input, const assay::kit::ByteColumn& column) const;
  void renew_gradients();
  Gradients gradients_of(std::span<const Axis> axes) const;
  std::vector<double> table_of(const Shape& shape) const;
  double ridge() const;
  Partition better_partition(const Shape& shape, const std::vector<double>& before, const Prices& prices) const;
  void refit(Shape& shape, const Prices& prices);
  std::vector<std::size_t> leading_inputs() const;
  assay::Effect effect_of(const Shape& shape, std::vector<double>& intercepts) const;

  const assay::Sample& sample_;
  const assay::kit::Objective& objective_;
  const assay::Context& context_;
  std::vector<assay::kit::ByteColumn> fine_;
  std::vector<assay::kit::ByteColumn> coarse_;  ///< For pairs.
  std::vector<Shape> shapes_;                   ///< Each column's, and then the pairs'.
  std::vector<double> starts_;
  std::vector<double> scores_;
  std::vector<float> gradients_;  ///< By row, laid out as those of a cell.
  bool are_gradients_fresh_ = false;
};

}  // namespace additive
