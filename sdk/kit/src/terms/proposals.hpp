#pragma once

#include "terms/basis.hpp"

#pragma GCC visibility push(hidden)
namespace assay::kit::terms {

/// The loss's derivatives by one score, times a parent basis and its square, on the rows where that is not 0.
struct Residuals {
  std::vector<Row> rows;
  std::vector<std::array<float, 2>> derivatives;
};

/// A factor for the parent, with the same turned round, and what it would gain beside the parent by a score test.
struct Proposal {
  double gain = -infinity;
  std::array<Factor, 2> factors;  ///< First the one that does better without the parent.
};

/// The column's best step or set and its best slope, each less `price` for every cut and category.
std::array<Proposal, 2> propose(const Residuals& residuals, const Input& input, std::size_t column, double price,
                                double ridge);

}  // namespace assay::kit::terms
#pragma GCC visibility pop
