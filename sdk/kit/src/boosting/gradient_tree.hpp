// One tree of a boosted sum.
#pragma once

#include <assay/kit/byte_table.hpp>
#include <assay/model/tree.hpp>

#pragma GCC visibility push(hidden)
namespace assay::kit {

/// The loss's first derivative, negated, and its second.
struct Gradient {
  float slope = 0;
  float curvature = 0;
};

/// The columns with each row's bytes together, which is how a node's histograms read them.
struct RowBytes {
  RowBytes(const Sample& sample, std::size_t bins, const Context& context);

  std::vector<ByteColumn> columns;
  std::vector<int> directions;
  std::vector<std::uint32_t> first_bins;  ///< Of each column among all bins, and last their number.
  std::vector<std::uint8_t> bytes;
};

struct GradientNode {
  double value = 0;
  double weight = 0;     ///< Its rows.
  std::size_t left = 0;  ///< 0 in a leaf. The right child follows the left one.
  std::size_t column = 0;
  BinSet goes_left;
};

using GradientTree = std::vector<GradientNode>;

struct TreeOptions {
  std::size_t leaves = 0;
  double ridge = 0;
  double noise = 1;  ///< The variance of a slope for each unit of curvature.
};

/// Best first, by Newton's steps. It reorders `rows`.
GradientTree grow_gradient_tree(const RowBytes& table, std::span<Row> rows, std::span<const Gradient> gradients,
                                const TreeOptions& options, Random& random);

inline double value_for(const GradientTree& tree, const RowBytes& table, Row row) {
  const std::uint8_t* cells = &table.bytes[row * table.columns.size()];
  const GradientNode* node = tree.data();
  while (node->left != 0) node = &tree[node->left + (node->goes_left[cells[node->column]] ? 0 : 1)];
  return node->value;
}

/// With each value multiplied by `scale`.
Tree to_tree(const GradientTree& tree, const RowBytes& table, double scale);

}  // namespace assay::kit
#pragma GCC visibility pop
