#include <algorithm>
#include <assay/kit/splits.hpp>

namespace assay::kit {
namespace {

/// A branch for each code. Light bins join their neighbours, and light categories share a branch.
std::vector<std::size_t> branches_for(const NodeView& node, const Histogram& bins, std::span<const Code> codes,
                                      bool ordered, double min_leaf) {
  std::vector<std::size_t> branch_of;
  std::vector<double> weights;
  std::optional<std::size_t> short_of_rows;
  for (const Code code : codes) {
    const double weight = node.weight_of(bins.totals(code));
    const bool joins = short_of_rows && (ordered ? weights[*short_of_rows] < min_leaf : weight < min_leaf);
    if (!joins) weights.push_back(0);
    branch_of.push_back(joins ? *short_of_rows : weights.size() - 1);
    weights[branch_of.back()] += weight;
    if (!joins && weight < min_leaf) short_of_rows = branch_of.back();
  }
  if (!short_of_rows || weights[*short_of_rows] >= min_leaf || weights.size() == 1) return branch_of;
  weights[*short_of_rows] = 0;
  const std::size_t host = ordered ? *short_of_rows - 1 : std::ranges::max_element(weights) - weights.begin();
  std::ranges::replace(branch_of, *short_of_rows, host);
  for (std::size_t& branch : branch_of) branch -= branch > *short_of_rows ? 1 : 0;
  return branch_of;
}

}  // namespace

std::optional<Branching> branch_per_value(const NodeView& node, std::size_t column, const Search& search) {
  const Histogram bins = node.histogram(column);
  if (bins.codes.size() + (bins.missing ? 1 : 0) < 2) return std::nullopt;
  std::vector<Code> codes(bins.codes.begin(), bins.codes.end());
  if (bins.missing) codes.push_back(*bins.missing);
  const bool ordered = node.sample.inputs[column].variable().type == Type::ordered;
  const std::vector<std::size_t> branch_of =
      branches_for(node, bins, codes, ordered, search.min_leaf - 1e-12 * node.outcome.weight);
  Branching found{
      {.column = column, .gain = search.criterion.cost(node.totals), .branch_count = std::ranges::max(branch_of) + 1}};
  if (found.branch_count < 2) return std::nullopt;
  std::vector<double> totals(found.branch_count * bins.width);
  for (std::size_t i = 0; i < codes.size(); ++i) {
    for (std::size_t j = 0; j < bins.width; ++j) totals[branch_of[i] * bins.width + j] += bins.totals(codes[i])[j];
    if (codes[i] == bins.missing)
      found.missing_branch = branch_of[i];
    else
      found.branch_of.emplace_back(codes[i], branch_of[i]);
  }
  for (std::size_t first = 0; first < totals.size(); first += bins.width) {
    found.gain -= search.criterion.cost({&totals[first], bins.width});
    found.weights.push_back(node.weight_of(&totals[first]));
  }
  found.merit = found.gain;
  return found;
}

std::size_t count_cuts(const NodeView& node, std::size_t column, double min_leaf) {
  std::size_t cuts = 0;
  double left = 0;
  const auto count_if = [&](bool rises) {
    cuts += rises && left >= min_leaf && node.outcome.weight - left >= min_leaf ? 1 : 0;
  };
  if (node.is_sorted(column)) {
    const SortedRows rows = node.sorted(column);
    for (std::size_t i = 0; i < rows.entries.size(); left += node.sample.weight(rows.row(i++)))
      count_if(i > 0 && rows.rises_at(i));
  } else {
    const Histogram bins = node.histogram(column);
    for (std::size_t i = 0; i < bins.codes.size(); left += node.weight_of(bins.totals(bins.codes[i++])))
      count_if(i > 0);
  }
  return std::max<std::size_t>(cuts, 1);
}

}  // namespace assay::kit
