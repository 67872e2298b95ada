#include "boosting/gradient_tree.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace assay::kit {
namespace {

/// The share of the columns that a node tries.
constexpr double column_share = 0.5;
/// Each column's gain is disturbed by up to so much noise, which lets near ties fall in every way.
constexpr double gain_jitter = 2;
/// What the best subset of m categories gains by chance, for each of them: 2 / pi.
constexpr double chance_per_category = 0.64;
/// In curvature; it keeps rare categories from the ends of the order.
constexpr double category_smoothing = 5;
/// Less is taken for rounding in an empty bin.
constexpr double least_curvature = 0.01;

using Histograms = std::vector<Gradient>;

Gradient operator+(Gradient a, Gradient b) { return {a.slope + b.slope, a.curvature + b.curvature}; }
Gradient operator-(Gradient a, Gradient b) { return {a.slope - b.slope, a.curvature - b.curvature}; }

struct Cut {
  double gain = 0;
  std::size_t column = 0;
  BinSet goes_left;
  Gradient left;
};

struct Leaf {
  std::size_t node = 0;
  std::span<Row> rows;
  Gradient total;
  double least = -infinity;  ///< The bounds that monotone splits above it set to its values.
  double most = infinity;
  Histograms histograms;
  Cut cut;
};

class Grower {
 public:
  Grower(const RowBytes& table, std::span<const Gradient> gradients, const TreeOptions& options, Random& random)
      : table_(table),
        gradients_(gradients),
        options_(options),
        ridge_(static_cast<float>(options.ridge)),
        random_(random) {}

  GradientTree grow(std::span<Row> rows) {
    Leaf root{.rows = rows, .histograms = count(rows)};
    for (const Row row : rows) root.total = root.total + gradients_[row];
    add(std::move(root));
    while (leaves_.size() < options_.leaves) {
      const auto best = std::ranges::max_element(leaves_, {}, [](const Leaf& leaf) { return leaf.cut.gain; });
      if (best->cut.gain <= 0) break;
      Leaf parent = std::move(*best);
      leaves_.erase(best);
      split(std::move(parent));
    }
    return std::move(tree_);
  }

 private:
  Histograms count(std::span<const Row> rows) const {
    Histograms histograms(table_.first_bins.back());
    const std::size_t width = table_.columns.size();
    const std::uint32_t* first_bins = table_.first_bins.data();
    for (const Row row : rows) {
      const Gradient gradient = gradients_[row];
      const std::uint8_t* cells = table_.bytes.data() + row * width;
#pragma GCC unroll 4
      for (std::size_t column = 0; column < width; ++column) {
        Gradient& bin = histograms[first_bins[column] + cells[column]];
        bin = bin + gradient;
      }
    }
    return histograms;
  }

  double value_of(Gradient sum, const Leaf& leaf) const {
    return std::clamp<double>(sum.slope / (sum.curvature + ridge_), leaf.least, leaf.most);
  }
  float merit(Gradient sum) const { return sum.slope * sum.slope / (sum.curvature + ridge_); }

  /// The best place to part bins that are in this order, with `start` on the left beforehand.
  template <class BinAt>
  std::pair<float, std::size_t> sweep(const Leaf& leaf, Gradient start, std::size_t count, int direction,
                                      const BinAt& bin_at) const {
    std::pair<float, std::size_t> best{0, 0};
    const auto least = static_cast<float>(least_curvature);
    Gradient left = start;
    for (std::size_t i = 0; i < count; ++i) {
      left = left + bin_at(i);
      const Gradient right = leaf.total - left;
      const float both = merit(left) + merit(right);
      if (both <= best.first || left.curvature < least || right.curvature < least) continue;
      if (direction == 0 || direction * (value_of(right, leaf) - value_of(left, leaf)) > 0) best = {both, i + 1};
    }
    return best;
  }

  Cut ordered_cut(const Leaf& leaf, std::size_t column, const Gradient* bins) const {
    const std::size_t count = table_.columns[column].bins;
    const auto bin_at = [bins](std::size_t i) { return bins[i]; };
    const bool has_missing = bins[count].curvature > least_curvature;
    const auto right = sweep(leaf, {}, has_missing ? count : count - 1, table_.directions[column], bin_at);
    const auto left = has_missing ? sweep(leaf, bins[count], count - 1, table_.directions[column], bin_at)
                                  : std::pair<float, std::size_t>();
    Cut cut{std::max(left, right).first, column, bin_run(0, std::max(left, right).second)};
    cut.goes_left[count] = left > right;
    return cut;
  }

  Cut nominal_cut(const Leaf& leaf, std::size_t column, const Gradient* bins) const {
    const double mean = leaf.total.slope / (leaf.total.curvature + ridge_);
    std::vector<std::pair<float, std::uint8_t>> order;
    for (std::size_t bin = 0; bin <= table_.columns[column].bins; ++bin) {
      if (bins[bin].curvature > least_curvature)
        order.emplace_back((bins[bin].slope - mean * bins[bin].curvature) / (bins[bin].curvature + category_smoothing),
                           bin);
    }
    if (order.size() < 2) return {};
    std::ranges::sort(order);
    const auto [both, end] = sweep(leaf, {}, order.size() - 1, 0, [&](std::size_t i) { return bins[order[i].second]; });
    Cut cut{both - chance_per_category * options_.noise * static_cast<double>(order.size() - 2), column};
    float left = 0;
    for (std::size_t i = 0; i < end; ++i) {
      cut.goes_left[order[i].second] = true;
      left += bins[order[i].second].curvature;
    }
    // Categories that are not here take the heavier side.
    for (std::size_t bin = 0; 2 * left > leaf.total.curvature && bin <= table_.columns[column].bins; ++bin) {
      if (bins[bin].curvature <= least_curvature) cut.goes_left[bin] = true;
    }
    return cut;
  }

  Cut best_cut(const Leaf& leaf) const {
    Cut best;
    double best_bid = 0;
    const std::size_t width = table_.columns.size();
    const std::size_t sure = width == 0 ? 0 : random_.below(width);
    for (std::size_t column = 0; column < width; ++column) {
      if (column != sure && random_.uniform() > column_share) continue;
      const Gradient* bins = &leaf.histograms[table_.first_bins[column]];
      Cut cut = table_.columns[column].is_ordered ? ordered_cut(leaf, column, bins) : nominal_cut(leaf, column, bins);
      cut.gain -= merit(leaf.total);
      if (cut.gain <= 0 || cut.goes_left.none()) continue;
      const double bid = std::sqrt(cut.gain) + gain_jitter * std::sqrt(options_.noise) * random_.uniform();
      if (bid <= best_bid) continue;
      best = cut;
      best_bid = bid;
    }
    for (std::size_t bin = 0; best.gain > 0 && bin <= table_.columns[best.column].bins; ++bin) {
      if (best.goes_left[bin]) best.left = best.left + leaf.histograms[table_.first_bins[best.column] + bin];
    }
    return best;
  }

  void add(Leaf leaf) {
    leaf.node = tree_.size();
    tree_.push_back({value_of(leaf.total, leaf), static_cast<double>(leaf.rows.size())});
    if (!leaf.histograms.empty()) leaf.cut = best_cut(leaf);
    leaves_.push_back(std::move(leaf));
  }

  /// Keeps the order of the rows, and takes no branch that depends on them.
  std::size_t partition(std::span<Row> rows, const Cut& cut) {
    const std::uint8_t* codes = table_.columns[cut.column].codes.data();
    spare_.resize(rows.size());
    std::size_t left = 0;
    std::size_t right = 0;
    for (const Row row : rows) {
      const std::size_t is_left = cut.goes_left[codes[row]] ? 1 : 0;
      rows[left] = row;
      spare_[right] = row;
      left += is_left;
      right += 1 - is_left;
    }
    std::copy_n(spare_.begin(), right, rows.data() + left);
    return left;
  }

  void split(Leaf parent) {
    const Cut& cut = parent.cut;
    const std::size_t count_left = partition(parent.rows, cut);
    Leaf left{0, parent.rows.first(count_left), cut.left, parent.least, parent.most};
    Leaf right{0, parent.rows.subspan(count_left), parent.total - cut.left, parent.least, parent.most};
    if (const int direction = table_.directions[cut.column]; direction != 0) {
      const double middle = (value_of(left.total, parent) + value_of(right.total, parent)) / 2;
      (direction > 0 ? left : right).most = middle;
      (direction > 0 ? right : left).least = middle;
    }
    if (leaves_.size() + 2 < options_.leaves) {
      Leaf& smaller = left.rows.size() < right.rows.size() ? left : right;
      Leaf& larger = &smaller == &left ? right : left;
      smaller.histograms = count(smaller.rows);
      larger.histograms = std::move(parent.histograms);
      std::ranges::transform(larger.histograms, smaller.histograms, larger.histograms.begin(),
                             [](Gradient a, Gradient b) { return a - b; });
    }
    GradientNode& node = tree_[parent.node];
    node = {node.value, node.weight, tree_.size(), cut.column, cut.goes_left};
    // Missing cells that the node has not seen take the heavier side.
    const ByteColumn& column = table_.columns[cut.column];
    if (std::ranges::none_of(parent.rows, [&](Row row) { return column.codes[row] == column.bins; }))
      node.goes_left[column.bins] = left.rows.size() > right.rows.size();
    add(std::move(left));
    add(std::move(right));
  }

  const RowBytes& table_;
  std::span<const Gradient> gradients_;
  TreeOptions options_;
  float ridge_;
  Random& random_;
  GradientTree tree_;
  std::vector<Leaf> leaves_;
  std::vector<Row> spare_;
};

}  // namespace

RowBytes::RowBytes(const Sample& sample, std::size_t bins, const Context& context)
    : columns(byte_columns(sample, bins, context)), first_bins{0}, bytes(sample.rows() * columns.size() + 1) {
  for (std::size_t column = 0; column < columns.size(); ++column) {
    directions.push_back(sample.direction(column));
    first_bins.push_back(first_bins.back() + columns[column].bins + 1);
    for (std::size_t row = 0; row < sample.rows(); ++row)
      bytes[row * columns.size() + column] = columns[column].codes[row];
  }
}

GradientTree grow_gradient_tree(const RowBytes& table, std::span<Row> rows, std::span<const Gradient> gradients,
                                const TreeOptions& options, Random& random) {
  return Grower(table, gradients, options, random).grow(rows);
}

Tree to_tree(const GradientTree& tree, const RowBytes& table, double scale) {
  Tree result{std::vector<Node>(tree.size())};
  for (std::size_t i = 0; i < tree.size(); ++i) {
    const GradientNode& node = tree[i];
    result.nodes[i].outcome = {
        .rows = static_cast<std::size_t>(node.weight), .weight = node.weight, .mean = scale * node.value};
    if (node.left == 0) continue;
    const ByteColumn& column = table.columns[node.column];
    result.nodes[i].children = {node.left, node.left + 1};
    result.nodes[node.left].test = column.condition(node.column, node.goes_left);
    result.nodes[node.left + 1].test = column.condition(node.column, column.complement(node.goes_left));
  }
  return result;
}

}  // namespace assay::kit
