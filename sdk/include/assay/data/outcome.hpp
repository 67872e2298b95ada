#pragma once

#include <assay/data/column.hpp>

namespace assay {

/// The target on some training rows.
struct Outcome {
  std::size_t rows = 0;
  double weight = 0;
  std::vector<double> classes;  ///< The weight of each class; empty for a numeric target.
  double mean = 0;              ///< Of a numeric target.
  double squares = 0;           ///< The weighted sum of squared deviations from `mean`.
};

/// Pools the rows of `other` into `outcome`.
void add(Outcome& outcome, const Outcome& other);
bool is_pure(const Outcome& outcome);

/// The price of each answer, at `actual * classes + predicted`. Empty means 1 for every error.
using Costs = std::vector<double>;

inline double price(const Costs& costs, std::size_t classes, std::size_t actual, std::size_t predicted) {
  if (costs.empty()) return actual == predicted ? 0 : 1;
  return costs[actual * classes + predicted];
}

/// The class of least expected cost, given each one's weight or probability. The first wins ties.
Code cheapest_class(std::span<const double> classes, const Costs& costs);
/// What always answering `predicted` costs on classes of these weights.
double cost_of(std::span<const double> classes, Code predicted, const Costs& costs);
/// What the best single answer loses on these rows: the cost of its errors, or its squared error.
double risk(const Outcome& outcome, const Costs& costs);

}  // namespace assay
