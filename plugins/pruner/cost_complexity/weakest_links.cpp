#include "weakest_links.hpp"

#include <algorithm>
#include <queue>

namespace {

/// Splits that are undone together.
struct Link {
  double saving = 0;
  double leaves = 0;
  double price() const { return saving / leaves; }
  bool operator<(const Link& other) const { return price() < other.price(); }
};

using Links = std::priority_queue<Link>;

void merge_into(Links& links, Links& others) {
  if (links.size() < others.size()) links.swap(others);  // Each link then moves at most log n times.
  for (; !others.empty(); others.pop()) links.push(others.top());
  others = {};
}

}  // namespace

std::vector<double> collapse_prices(const assay::Tree& tree, const std::vector<double>& losses) {
  std::vector<double> prices(tree.nodes.size());
  std::vector<Links> links(tree.nodes.size());
  for (std::size_t node = tree.nodes.size(); node-- > 0;) {
    if (tree.nodes[node].children.empty()) continue;
    Link own{losses[node], std::max(static_cast<double>(tree.nodes[node].children.size()) - 1, 1e-9)};
    for (const std::size_t child : tree.nodes[node].children) {
      own.saving -= losses[child];
      merge_into(links[node], links[child]);
    }
    // Splits below that would outlast this one go with it.
    for (; !links[node].empty() && !(links[node].top() < own); links[node].pop()) {
      own.saving += links[node].top().saving;
      own.leaves += links[node].top().leaves;
    }
    links[node].push(own);
    prices[node] = own.saving > 1e-12 * losses[node] ? own.price() : 0;
  }
  for (std::size_t node = 0; node < tree.nodes.size(); ++node) {
    for (const std::size_t child : tree.nodes[node].children) prices[child] = std::min(prices[child], prices[node]);
  }
  return prices;
}

std::vector<double> sums_over_leaves(const assay::Tree& tree, const std::vector<double>& collapse,
                                     const std::vector<double>& amounts, std::span<const double> prices) {
  // A split changes the sum at all the prices below its own.
  std::vector<double> changes(prices.size() + 1);
  for (std::size_t node = 0; node < tree.nodes.size(); ++node) {
    if (tree.nodes[node].is_leaf()) continue;
    double& change = changes[std::ranges::lower_bound(prices, collapse[node]) - prices.begin()];
    change -= amounts[node];
    for (const std::size_t child : tree.nodes[node].children) change += amounts[child];
  }
  std::vector<double> sums(prices.size());
  double sum = amounts[0];
  for (std::size_t i = prices.size(); i-- > 0;) sums[i] = sum += changes[i + 1];
  return sums;
}
