#include <algorithm>
#include <assay/kit/pruning.hpp>
#include <cmath>

namespace assay::kit {
namespace {

std::vector<Outcome> outcomes_by_node(const Tree& tree, const std::vector<std::vector<Row>>& rows,
                                      const Sample& sample) {
  std::vector<Outcome> outcomes(tree.nodes.size());
  for (std::size_t node = tree.nodes.size(); node-- > 0;) {
    outcomes[node] = outcome_of(sample, rows[node]);
    for (const std::size_t child : tree.nodes[node].children) add(outcomes[node], outcomes[child]);
  }
  return outcomes;
}

bool has_formulas(const Tree& tree) {
  return std::ranges::any_of(tree.nodes, [](const Node& node) { return node.formula.has_value(); });
}

std::vector<double> formula_losses(const Tree& tree, std::span<const std::uint32_t> leaves, const Table& table,
                                   const Sample& sample) {
  const std::vector<std::size_t> parents = parents_of(tree);
  std::vector<double> losses(tree.nodes.size());
  for (Row row = 0; row < leaves.size(); ++row) {
    for (std::size_t node = leaves[row];; node = parents[node]) {
      const double error = number_for(tree.nodes[node], table, row) - sample.target.numbers()[row];
      losses[node] += sample.weight(row) * error * error;
      if (node == 0) break;
    }
  }
  return losses;
}

double loss_of(const Node& node, const Outcome& outcome, const Costs& costs) {
  const std::vector<double> estimate = estimate_of(node);
  if (!outcome.classes.empty()) return cost_of(outcome.classes, cheapest_class(estimate, costs), costs);
  return outcome.squares + outcome.weight * (outcome.mean - estimate[0]) * (outcome.mean - estimate[0]);
}

}  // namespace

std::vector<double> node_losses(const Model& model, const Sample& sample, const Context& context) {
  const Tree& tree = std::get<Tree>(model.form);
  const Table table = align(model, sample.inputs);
  if (has_formulas(tree)) return formula_losses(tree, leaves_of(tree, table, context).span(), table, sample);
  const std::vector<Outcome> outcomes = outcomes_by_node(tree, rows_by_leaf(tree, table, context), sample);
  std::vector<double> losses(outcomes.size());
  for (std::size_t node = 0; node < losses.size(); ++node)
    losses[node] = loss_of(tree.nodes[node], outcomes[node], model.costs);
  return losses;
}

std::vector<double> training_losses(const Model& model, const Sample& sample, const RowSet& rows,
                                    const Context& context) {
  const Tree& tree = std::get<Tree>(model.form);
  if (has_formulas(tree)) return node_losses(model, sample.take(rows, context), context);
  std::vector<double> losses;
  losses.reserve(tree.nodes.size());
  for (const Node& node : tree.nodes) losses.push_back(loss_of(node, node.outcome, model.costs));
  return losses;
}

std::vector<std::vector<Row>> rows_by_leaf(const Tree& tree, const Table& table, const Context& context) {
  const Buffer<std::uint32_t> leaves = leaves_of(tree, table, context);
  std::vector<std::vector<Row>> rows(tree.nodes.size());
  for (Row row = 0; row < leaves.size(); ++row) rows[leaves[row]].push_back(row);
  return rows;
}

void recount(Model& model, const Sample& sample, const Context& context) {
  Tree& tree = std::get<Tree>(model.form);
  const Table table = align(model, sample.inputs);
  const std::vector<std::vector<Row>> rows = rows_by_leaf(tree, table, context);
  std::vector<Outcome> outcomes = outcomes_by_node(tree, rows, sample);
  const std::vector<std::size_t> parents = parents_of(tree);
  for (std::size_t leaf = 0; leaf < rows.size(); ++leaf) {
    // The heaviest branch may change, so the route that a missing cell took becomes part of the test.
    for (std::size_t node = leaf; node != 0 && !rows[leaf].empty(); node = parents[node]) {
      Condition& test = tree.nodes[node].test;
      test.missing =
          test.missing || std::ranges::any_of(rows[leaf], [&](Row row) { return std::isnan(table[test.column][row]); });
    }
    tree.nodes[leaf].outcome = std::move(outcomes[leaf]);
  }
  model.outcome = tree.nodes[0].outcome;
}

void cut_where(Tree& tree, const std::function<bool(std::size_t)>& should_cut) {
  for (std::size_t node = 0; node < tree.nodes.size(); ++node) {
    if (should_cut(node)) tree.nodes[node].children.clear();
  }
  drop_unreachable(tree);
}

}  // namespace assay::kit
