#include <assay/kit/splits.hpp>

namespace assay::kit {
namespace {

/// Sweeps with the missing cells on the right and then on the left. `value_at` gives an item's value.
template <class Items, class ValueAt>
std::optional<Candidate> cut_among(const NodeView& node, std::size_t column, const Search& search, const Items& items,
                                   std::size_t count, const double* missing, const ValueAt& value_at) {
  if (count == 0) return std::nullopt;
  Sweep sweep{node, search.min_leaf, nullptr, missing != nullptr, search.to_beat};
  Cut best = search.criterion.best_cut(sweep, items);
  std::optional<std::size_t> missing_branch;
  if (missing != nullptr) {
    sweep.start = missing;
    sweep.may_move_all = false;
    sweep.to_beat = std::max(search.to_beat, best.gain - node.tolerance());
    const Cut rival = search.criterion.best_cut(sweep, items);
    const bool left = rival.moved > 0 && (rival.gain > best.gain + node.tolerance() || rival.moved < best.moved);
    if (left) best = rival;
    missing_branch = left ? 0 : 1;
  }
  if (best.moved == 0) return std::nullopt;
  return Candidate{.column = column,
                   .gain = best.gain,
                   .merit = best.gain,
                   .missing_branch = missing_branch,
                   .below = value_at(best.moved - 1),
                   .above = best.moved < count ? value_at(best.moved) : infinity,
                   .left_weight = best.left_weight};
}

}  // namespace

std::vector<double> missing_totals(const NodeView& node, const SortedRows& rows) {
  if (rows.missing.empty()) return {};
  std::vector<double> totals(node.totals.size());
  for (const Row entry : rows.missing) {
    const Row row = entry & ~SortedRows::class_bit;
    const double weight = node.sample.weight(row);
    totals[node.has_classes() ? node.sample.target.codes()[row] : 0] += weight;
    if (!node.has_classes()) totals[1] += weight * (node.sample.target.numbers()[row] - node.outcome.mean);
  }
  return totals;
}

std::optional<Candidate> best_cut(const NodeView& node, std::size_t column, const Search& search) {
  if (node.is_sorted(column)) {
    const SortedRows rows = node.sorted(column);
    const std::vector<double> missing = missing_totals(node, rows);
    return cut_among(node, column, search, rows, rows.entries.size(), missing.empty() ? nullptr : missing.data(),
                     [&](std::size_t i) { return rows.value(i); });
  }
  const Histogram bins = node.histogram(column);
  return cut_among(node, column, search, bins, bins.codes.size(), bins.missing ? bins.totals(*bins.missing) : nullptr,
                   [&](std::size_t i) { return bins.value(bins.codes[i]); });
}

std::optional<Candidate> best_binary_split(const NodeView& node, std::size_t column, const Search& search) {
  const bool nominal = node.sample.inputs[column].variable().type == Type::nominal;
  return nominal ? best_subset(node, column, search) : best_cut(node, column, search);
}

}  // namespace assay::kit
