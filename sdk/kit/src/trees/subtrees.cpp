#include <algorithm>
#include <assay/kit/pruning.hpp>
#include <cmath>

namespace assay::kit {

void cut_to_least_loss(Tree& tree, std::vector<double> losses) {
  std::vector<bool> cut(tree.nodes.size());
  for (std::size_t node = tree.nodes.size(); node-- > 0;) {
    if (tree.nodes[node].is_leaf()) continue;
    double below = 0;
    for (const std::size_t child : tree.nodes[node].children) below += losses[child];
    cut[node] = losses[node] <= below * (1 + 1e-12);
    losses[node] = std::min(losses[node], below);
  }
  cut_where(tree, [&](std::size_t node) { return cut[node]; });
}

void cut_to_leaves(Tree& tree, const std::vector<double>& losses, std::size_t most) {
  // A knapsack. least[node][k] is the least loss with exactly k leaves, and shares[child][k] how many the child has
  // when it and its elder siblings have k.
  std::vector<std::vector<double>> least(tree.nodes.size());
  std::vector<std::vector<std::uint32_t>> shares(tree.nodes.size());
  for (std::size_t node = tree.nodes.size(); node-- > 0;) {
    std::vector<double> best{0};
    for (const std::size_t child : tree.nodes[node].children) {
      const std::vector<double> own = std::move(least[child]);
      std::vector<double> joint(std::min(best.size() + own.size() - 1, most + 1), infinity);
      shares[child].resize(joint.size());
      for (std::size_t before = 0; before < best.size(); ++before) {
        for (std::size_t k = 1; k < own.size() && before + k < joint.size(); ++k) {
          if (best[before] + own[k] >= joint[before + k]) continue;
          joint[before + k] = best[before] + own[k];
          shares[child][before + k] = static_cast<std::uint32_t>(k);
        }
      }
      best = std::move(joint);
    }
    best.resize(std::max<std::size_t>(best.size(), 2));
    best[0] = infinity;
    best[1] = losses[node];
    least[node] = std::move(best);
  }
  const double enough = std::ranges::min(least[0]) + 1e-12 * losses[0];
  std::vector<std::size_t> leaves(tree.nodes.size(), 1);
  while (least[0][leaves[0]] > enough) ++leaves[0];
  for (std::size_t node = 0; node < tree.nodes.size(); ++node) {
    const std::vector<std::size_t>& children = tree.nodes[node].children;
    for (std::size_t i = children.size(), left = leaves[node]; leaves[node] > 1 && i-- > 0;)
      left -= leaves[children[i]] = shares[children[i]][left];
  }
  cut_where(tree, [&](std::size_t node) { return leaves[node] == 1; });
}

void shrink(Tree& tree, double strength) {
  tree.nodes[0].estimate.clear();
  for (const Node& parent : tree.nodes) {
    const std::vector<double> plain = estimate_of({.outcome = parent.outcome});
    for (const std::size_t index : parent.children) {
      Node& child = tree.nodes[index];
      const std::vector<double> own = estimate_of({.outcome = child.outcome});
      child.estimate = estimate_of(parent);
      for (std::size_t i = 0; i < own.size(); ++i) {
        child.estimate[i] += (own[i] - plain[i]) / (1 + strength / parent.outcome.weight);
        if (!child.outcome.classes.empty()) child.estimate[i] = std::max(child.estimate[i], 0.0);
      }
    }
  }
}

void smooth(Tree& tree, const Costs& costs) {
  constexpr double most_rows = 16;  // That the parent's shares count as. Chosen leaves are purer than new rows will be.
  constexpr double fewest_rows = 1e-3;
  if (tree.nodes[0].outcome.classes.empty() ||
      std::ranges::any_of(tree.nodes, [](const Node& node) { return !node.estimate.empty(); }))
    return;
  for (const Node& parent : tree.nodes) {
    const std::vector<double> prior = estimate_of(parent);
    for (const std::size_t index : parent.children) {
      Node& child = tree.nodes[index];
      const std::vector<double> own = estimate_of(child);
      for (double rows = most_rows; rows > fewest_rows && child.estimate.empty(); rows /= 2) {
        std::vector<double> blend(own.size());
        for (std::size_t i = 0; i < own.size(); ++i)
          blend[i] = std::lerp(own[i], prior[i], rows / (rows + child.outcome.weight));
        if (cheapest_class(blend, costs) == cheapest_class(own, costs)) child.estimate = std::move(blend);
      }
    }
  }
}

}  // namespace assay::kit
