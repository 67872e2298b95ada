#pragma once

#include <assay/stages.hpp>

// What tree pruners have in common.
namespace assay::kit {

/// What each node would lose, were it a leaf, on those of the sample's rows that reach it: the cost of
/// its errors, or its squared error. The sample's columns are matched by name.
std::vector<double> node_losses(const Model& model, const Sample& sample, const Context& context);

/// The same on the `rows` that the tree was trained on, which most nodes know without a pass over them.
std::vector<double> training_losses(const Model& model, const Sample& sample, const RowSet& rows,
                                    const Context& context);

/// Makes a leaf of every node for which `should_cut` holds.
void cut_where(Tree& tree, const std::function<bool(std::size_t node)>& should_cut);

}  // namespace assay::kit
