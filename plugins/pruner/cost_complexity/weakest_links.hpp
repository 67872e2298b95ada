#pragma once

#include <assay/model/tree.hpp>

/// For each inner node, the price of a leaf from which on the best subtree no longer splits it. A child's
/// price is never above its parent's. `losses` has each node's loss as a leaf, in the unit of the prices.
std::vector<double> collapse_prices(const assay::Tree& tree, const std::vector<double>& losses);

/// The sum of `amounts` over the leaves of the subtree that is best at each of the ascending prices.
std::vector<double> sums_over_leaves(const assay::Tree& tree, const std::vector<double>& collapse,
                                     const std::vector<double>& amounts, std::span<const double> prices);
