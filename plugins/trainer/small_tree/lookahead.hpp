#pragma once

#include <assay/kit/byte_table.hpp>
#include <assay/kit/distillation.hpp>
#include <assay/kit/grower.hpp>

namespace small_tree {

/// A tree on the lessons' soft targets, whose nodes have their `estimate`, and the loss of each node as a leaf.
struct Grown {
  assay::Tree tree;
  std::vector<double> losses;
};

struct Search {
  assay::kit::Limits limits;
  double leaf_price = 0;      ///< In log-likelihood, or in half the squared error of the standardised target.
  double category_price = 0;  ///< For each further category that a split names.
  std::size_t rivals = 1;     ///< So many splits of each node are tried, each with greedy subtrees below it.
};

Grown grow(const assay::kit::Distillation& lessons, const std::vector<assay::kit::ByteColumn>& columns,
           const Search& search, const assay::Context& context);

}  // namespace small_tree
