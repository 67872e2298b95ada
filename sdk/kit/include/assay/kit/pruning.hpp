#pragma once

#include <assay/plugin/stages.hpp>

// What tree pruners have in common.
namespace assay::kit {

/// What each node would lose, were it a leaf, on those of the sample's rows that reach it: the cost of
/// its errors, or its squared error. The sample's columns are matched by name.
std::vector<double> node_losses(const Model& model, const Sample& sample, const Context& context);

/// The same on the `rows` that the tree was trained on, which most nodes know without a pass over them.
std::vector<double> training_losses(const Model& model, const Sample& sample, const RowSet& rows,
                                    const Context& context);

/// The table's rows that end in each node; none for an inner one.
std::vector<std::vector<Row>> rows_by_leaf(const Tree& tree, const Table& table, const Context& context);

/// Sets the outcomes from a sample that holds all the rows that the tree was grown on, and more.
void recount(Model& model, const Sample& sample, const Context& context);

/// Keeps the smallest subtree whose leaves have the least sum of `losses`.
void cut_to_least_loss(Tree& tree, std::vector<double> losses);
/// The same among the subtrees with at most so many leaves.
void cut_to_leaves(Tree& tree, const std::vector<double>& losses, std::size_t most);

/// Hierarchical shrinkage (Agarwal and others, 2022): a split of n rows keeps n / (n + strength) of its effect.
void shrink(Tree& tree, double strength);

/// Draws each node's class shares towards its parent's, as far as that changes no class, so that a small leaf is never
/// certain. A tree that has estimates already, or a numeric target, is left alone.
void smooth(Tree& tree, const Costs& costs);

/// A factor for each class's weight, with which counting errors comes close to counting their costs.
std::vector<double> class_importances(const Outcome& all, const Costs& costs);

/// C4.5's upper confidence limit for the errors that a leaf or a rule will make on as many new rows.
class PessimisticError {
 public:
  explicit PessimisticError(double confidence);
  double operator()(double errors, double rows) const;

 private:
  double confidence_;
  double z_;
};

/// Makes a leaf of every node for which `should_cut` holds.
void cut_where(Tree& tree, const std::function<bool(std::size_t node)>& should_cut);

}  // namespace assay::kit
