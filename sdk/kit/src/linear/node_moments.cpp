#include <algorithm>
#include <assay/kit/pruning.hpp>
#include <assay/kit/regression.hpp>

namespace assay::kit {

void visit_moments(const Tree& tree, const Table& table, const Sample& sample, const Regressors& columns,
                   const Context& context, const std::function<void(std::size_t, const NodeMoments&)>& visit) {
  const std::vector<std::vector<Row>> rows = rows_by_leaf(tree, table, context);
  const std::vector<std::size_t> parents = parents_of(tree);
  std::vector<NodeMoments> gathered(tree.nodes.size());
  // In this order only the nodes on one path hold a matrix.
  const std::vector<std::size_t> order = preorder(tree);
  for (auto node = order.rbegin(); node != order.rend(); ++node) {
    NodeMoments own = std::move(gathered[*node]);
    if (!rows[*node].empty()) own.moments = cross_products(columns, Rows::some(sample, rows[*node]), context);
    if (own.moments.weight == 0) continue;
    for (const Row row : rows[*node]) {
      own.least = std::min(own.least, sample.target[row]);
      own.most = std::max(own.most, sample.target[row]);
    }
    visit(*node, own);
    if (*node == 0) break;
    NodeMoments& parent = gathered[parents[*node]];
    add(parent.moments, own.moments);
    parent.least = std::min(parent.least, own.least);
    parent.most = std::max(parent.most, own.most);
  }
}

}  // namespace assay::kit
