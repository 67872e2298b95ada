#pragma once

#include <assay/data/sample.hpp>
#include <assay/plugin/stages.hpp>

namespace additive {

/// A column's bins or categories. The last cell has the missing ones.
struct Axis {
  std::size_t column = 0;
  std::size_t cells = 1;
  bool is_ordered = false;
};

/// A function of one column or of two, as a table.
struct Shape {
  Axis first;
  Axis second;
  std::vector<std::uint16_t> cell_of;  ///< By row: first * second.cells + second.

  std::size_t cells() const { return first.cells * second.cells; }
};

/// By shape, and then by cell and output.
using Tables = std::vector<std::vector<double>>;

/// Boosts the shapes on a split's training rows, and watches the loss on its test rows.
class Booster {
 public:
  /// For numbers the target must be standardised. Two classes have one output, for the second.
  Booster(const assay::Sample& sample, const assay::Split& split, const std::vector<double>& start, std::uint64_t seed);

  /// One small step for each of the shapes.
  void round(const std::vector<Shape>& shapes, double rate);
  double held_out_loss() const;
  /// How much more than chance a table of this shape would explain.
  double promise(const Shape& shape) const;

  Tables tables;

 private:
  struct Sum {
    double slope = 0;
    double curvature = 0;
  };

  std::vector<Sum> sums_by_cell(const Shape& shape) const;
  std::vector<std::size_t> parts_along(const Shape& shape, bool second, const std::vector<Sum>& sums);
  void apply(const Shape& shape, const std::vector<double>& steps);

  const assay::Sample* sample_;
  std::size_t outputs_;
  std::vector<double> targets_;
  std::vector<double> weights_;  ///< 0 for the held-out rows.
  std::vector<assay::Row> held_out_;
  std::vector<double> state_;  ///< By row: the prediction, the odds of the second class, or each class's probability.
  assay::Random random_;
};

}  // namespace additive
