#pragma once

#include <assay/kit/linear.hpp>

namespace assay::kit {

struct Regression {
  bool intercept = true;
  double ridge = 0;
  std::optional<Stepwise> stepwise;
};

/// A linear regression as a sum of terms, with its tests and notes. The sample has no missing cells.
Model regress(const Sample& sample, const Regression& options, const Context& context);

/// Keeps the formula in a tree's small node from following noise, and hardly touches a large one's.
inline constexpr double node_ridge = 0.3;

struct NodeMoments {
  Moments moments;
  double least = infinity;  ///< Of the targets.
  double most = -infinity;
};

/// Visits every node that has rows, children first. `table` has the tree's columns for the sample's rows.
void visit_moments(const Tree& tree, const Table& table, const Sample& sample, const Regressors& columns,
                   const Context& context, const std::function<void(std::size_t, const NodeMoments&)>& visit);

}  // namespace assay::kit
