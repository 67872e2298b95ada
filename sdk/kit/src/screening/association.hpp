// Score tests of whether a model's errors depend on a column that it has not seen.
#pragma once

#include <assay/kit/byte_table.hpp>

#pragma GCC visibility push(hidden)
namespace assay::kit::screening {

/// A division of the rows into a few cells, within each of which a column is tested.
struct Partition {
  static constexpr std::size_t most_cells = 8;

  std::vector<std::uint8_t> cells;
  double share = 1;  ///< Of the level of the whole test.
};

/// A row's weighted error less its cell's mean, and what it adds to the variance of a sum of those.
struct Score {
  float error = 0;
  float variance = 0;
};

std::vector<Score> scores_within(const Partition& partition, std::span<const float> errors, const Sample& sample);

/// How many times the variance of the column's tests exceeds that on independent rows (Kish, 1965).
double design_effect(const ByteColumn& column, std::span<const Score> scores, const Column& groups);

/// The chance of so strong a dependence in any cell, by Bonferroni's bound.
double association_p(const ByteColumn& column, const Partition& partition, std::span<const Score> scores,
                     double design_effect);

/// The tests of one column against each class, as one.
class Evidence {
 public:
  void add(double p);
  /// A column may tell much of one class, or a little of each (Fisher, 1932).
  double p() const;

 private:
  double tests_ = 0;
  double least_ = 1;
  double logarithms_ = 0;
};

}  // namespace assay::kit::screening
#pragma GCC visibility pop
