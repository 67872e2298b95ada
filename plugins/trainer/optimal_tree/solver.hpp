// The search for the tree of least cost, over questions of the form "is the row's rank at most r?".
#pragma once

#include <assay/data/sample.hpp>

namespace optimal {

struct Entry {
  assay::Row row;
  std::uint32_t rank;
};

/// Some rows in the order of each feature, one feature after the other.
struct Lists {
  std::size_t rows = 0;
  std::vector<Entry> entries;

  std::size_t features() const { return entries.size() / rows; }
  std::span<const Entry> of(std::size_t feature) const { return std::span(entries).subspan(feature * rows, rows); }
};

/// A leaf, or the first `left_rows` of a feature's order against the rest.
struct Plan {
  double cost = 0;
  std::size_t feature = 0;
  std::size_t left_rows = 0;
  std::vector<Plan> sides;
};

class Solver {
 public:
  Solver(const assay::Sample& sample, double leaf_price, double min_leaf, double seconds,
         const assay::Context& context);

  /// After the time is up, the rest is done greedily.
  Plan solve(const Lists& lists, std::size_t depth);
  bool is_proved() const { return !is_late_; }

  std::array<Lists, 2> divide(const Lists& lists, std::size_t feature, std::size_t left_rows);

 private:
  class Bisection;

  Plan leaf(const Lists& lists, std::vector<double>& totals) const;
  Plan stump(const Lists& lists) const;
  std::pair<std::size_t, std::size_t> greedy_split(const Lists& lists) const;
  Plan split(const Lists& lists, std::size_t feature, std::size_t left_rows, std::size_t depth);
  bool is_late(const Lists& about_to_split);

  const assay::Sample& sample_;
  std::size_t classes_;
  std::vector<double> costs_;  ///< By row and answer.
  std::vector<double> worst_;  ///< By row: the most that it can cost.
  double leaf_price_;
  double min_leaf_;
  bool limits_leaves_;
  double steps_left_;
  bool is_late_ = false;
  const assay::Context& context_;
  std::vector<std::uint8_t> goes_right_;
};

}  // namespace optimal
