#pragma once

#include <assay/kit/criterion.hpp>
#include <assay/model/condition.hpp>

// The searches for a column's best split, from which split rules are made.
namespace assay::kit {

/// A way to split a node on one column.
struct Candidate {
  std::size_t column = 0;
  double gain = 0;
  double merit = 0;  ///< What decides between columns: the gain, unless a rule says otherwise.
  std::size_t branch_count = 2;
  std::optional<std::size_t> missing_branch;  ///< Set when the node has missing cells.

  /// A cut: the numbers or codes on its two sides. `above` is infinite when only missing cells go right.
  double below = 0;
  double above = 0;
  double left_weight = 0;

  /// A split by categories: each of the node's codes with its branch.
  std::vector<std::pair<Code, std::size_t>> branch_of;
};

struct Search {
  const Criterion& criterion;
  double min_leaf = 1;
  double to_beat = -infinity;  ///< A search may give up on gains that are no larger.
};

/// The best cut of a numeric or ordered column. Missing cells go to the side where they gain most, or
/// make a side of their own.
std::optional<Candidate> best_cut(const NodeView& node, std::size_t column, const Search& search);

/// The best division of a nominal column's categories in two, with missing cells as one of them. It is
/// exact up to 10 categories, and beyond that for two classes or numbers unless `min_leaf` binds.
/// Its merit is the gain less what chance would give to the best of so many subsets.
std::optional<Candidate> best_subset(const NodeView& node, std::size_t column, const Search& search);

/// Whichever of the two suits the column.
std::optional<Candidate> best_binary_split(const NodeView& node, std::size_t column, const Search& search);

struct Branching : Candidate {
  std::vector<double> weights;  ///< Of the branches.
};

/// A branch for each category or bin, and one for missing cells. Those lighter than `min_leaf` are joined.
std::optional<Branching> branch_per_value(const NodeView& node, std::size_t column, const Search& search);

/// How many cuts of a numeric or ordered column leave `min_leaf` on each side; at least 1.
std::size_t count_cuts(const NodeView& node, std::size_t column, double min_leaf);

/// The totals of the node's missing cells in a column; empty when it has none.
std::vector<double> missing_totals(const NodeView& node, const SortedRows& rows);

}  // namespace assay::kit
