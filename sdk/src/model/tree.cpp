#include <algorithm>
#include <assay/model/tree.hpp>

namespace assay {

std::size_t Tree::add_child(std::size_t parent, Condition test, Outcome outcome) {
  nodes.at(parent).children.push_back(nodes.size());
  nodes.push_back({.test = std::move(test), .outcome = std::move(outcome)});
  return nodes.size() - 1;
}

std::size_t count_leaves(const Tree& tree) { return std::ranges::count_if(tree.nodes, &Node::is_leaf); }

std::size_t heaviest_child(const Tree& tree, std::size_t node) {
  return *std::ranges::max_element(tree.nodes[node].children, {},
                                   [&](std::size_t child) { return tree.nodes[child].outcome.weight; });
}

std::size_t child_for(const Tree& tree, std::size_t node, double cell) {
  for (const std::size_t child : tree.nodes[node].children) {
    if (tree.nodes[child].test.holds(cell)) return child;
  }
  return heaviest_child(tree, node);
}

std::vector<std::size_t> parents_of(const Tree& tree) {
  std::vector<std::size_t> parents(tree.nodes.size());
  for (std::size_t node = 0; node < tree.nodes.size(); ++node) {
    for (const std::size_t child : tree.nodes[node].children) parents[child] = node;
  }
  return parents;
}

Conjunction path_to(const Tree& tree, const std::vector<std::size_t>& parents, std::size_t node) {
  std::vector<std::size_t> upward;
  for (; node != 0; node = parents[node]) upward.push_back(node);
  Conjunction path;
  for (auto step = upward.rbegin(); step != upward.rend(); ++step) narrow(path, tree.nodes[*step].test);
  return path;
}

std::vector<double> estimate_of(const Node& node) {
  if (!node.estimate.empty()) return node.estimate;
  if (node.outcome.classes.empty()) return {node.outcome.mean};
  std::vector<double> shares = node.outcome.classes;
  for (double& share : shares) share /= node.outcome.weight;
  return shares;
}

double number_for(const Node& node, const Table& table, std::size_t row) {
  if (node.formula) return std::clamp(evaluate(node.formula->sum, table, row), node.formula->least, node.formula->most);
  return node.estimate.empty() ? node.outcome.mean : node.estimate[0];
}

std::vector<std::size_t> preorder(const Tree& tree, std::size_t root) {
  std::vector<std::size_t> order;
  std::vector<std::size_t> pending{root};
  while (!pending.empty()) {
    order.push_back(pending.back());
    pending.pop_back();
    const auto& children = tree.nodes[order.back()].children;
    pending.insert(pending.end(), children.rbegin(), children.rend());
  }
  return order;
}

void drop_unreachable(Tree& tree) {
  const std::vector<std::size_t> order = preorder(tree);
  std::vector<std::size_t> new_index(tree.nodes.size());
  for (std::size_t i = 0; i < order.size(); ++i) new_index[order[i]] = i;
  std::vector<Node> kept;
  kept.reserve(order.size());
  for (const std::size_t node : order) {
    kept.push_back(std::move(tree.nodes[node]));
    for (std::size_t& child : kept.back().children) child = new_index[child];
  }
  tree.nodes = std::move(kept);
}

void pack(Tree& tree) {
  for (Node& node : tree.nodes) {
    const std::vector<double> classes = std::exchange(node.outcome.classes, {});
    for (Code c = 0; node.is_leaf() && c < classes.size(); ++c) {
      if (classes[c] > 0) node.packed.emplace_back(c, classes[c]);
    }
  }
}

Tree unpacked(Tree tree, std::size_t classes) {
  if (!is_packed(tree)) return tree;
  for (auto node = tree.nodes.rbegin(); node != tree.nodes.rend(); ++node) {
    std::vector<double>& weights = node->outcome.classes;
    weights.resize(classes);
    for (const auto& [c, weight] : std::exchange(node->packed, {})) weights[c] = weight;
    for (const std::size_t child : node->children)
      std::ranges::transform(weights, tree.nodes[child].outcome.classes, weights.begin(), std::plus());
  }
  return tree;
}

}  // namespace assay
