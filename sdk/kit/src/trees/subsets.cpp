#include <assay/kit/splits.hpp>
#include <bit>
#include <numbers>
#include <numeric>

namespace assay::kit {
namespace {

constexpr std::size_t most_for_every_subset = 10;
constexpr std::size_t most_orderings = 8;

struct Subset {
  std::vector<Code> left;
  double gain = -infinity;
  double left_weight = 0;
};

/// Tries every subset without the last category, in an order in which one category moves at each step.
Subset try_every_subset(const NodeView& node, const Histogram& bins, const Search& search) {
  std::vector<double> left(bins.width);
  std::vector<double> right = node.totals;
  const double whole = search.criterion.cost(node.totals);
  const double lightest = search.min_leaf - 1e-12 * node.outcome.weight;
  Subset best;
  unsigned best_members = 0;
  for (unsigned step = 1; step < 1U << (bins.codes.size() - 1); ++step) {
    const unsigned members = step ^ (step >> 1U);
    const auto moved = static_cast<unsigned>(std::countr_zero(step));
    const double sign = ((members >> moved) & 1U) != 0 ? 1 : -1;
    for (std::size_t i = 0; i < bins.width; ++i) {
      left[i] += sign * bins.totals(bins.codes[moved])[i];
      right[i] = node.totals[i] - left[i];
    }
    const double weight = node.weight_of(left.data());
    if (weight < lightest || node.outcome.weight - weight < lightest) continue;
    const double gain = whole - search.criterion.cost(left) - search.criterion.cost(right);
    if (gain > best.gain + node.tolerance()) {
      best = {{}, gain, weight};
      best_members = members;
    }
  }
  for (std::size_t i = 0; i < bins.codes.size(); ++i) {
    if (((best_members >> i) & 1U) != 0) best.left.push_back(bins.codes[i]);
  }
  return best;
}

/// Orders the categories by the mean of one of their totals and cuts that order. With two classes or a
/// number the best subset is among these (Breiman and others, 1984).
Subset try_ordering(const NodeView& node, Histogram bins, std::size_t total, const Search& search) {
  std::vector<std::pair<double, Code>> means;
  means.reserve(bins.codes.size());
  std::vector<Code> order(bins.codes.size());
  auto next = order.begin();
  for (const Code code : bins.codes) {
    // Among many categories most lack the class. They come first, and are in order already.
    if (const double* totals = bins.totals(code); node.has_classes() && totals[total] == 0)
      *next++ = code;
    else
      means.emplace_back(totals[total] / node.weight_of(totals), code);
  }
  std::ranges::sort(means);
  std::ranges::transform(means, next, &std::pair<double, Code>::second);
  bins.codes = order;
  const Cut cut =
      search.criterion.best_cut({.node = node, .min_leaf = search.min_leaf, .to_beat = search.to_beat}, bins);
  order.resize(cut.moved);
  return {std::move(order), cut.gain, cut.left_weight};
}

/// The totals by which to order the categories: the number's, or those of the node's heaviest classes.
std::vector<std::size_t> orderings(const NodeView& node) {
  if (!node.has_classes()) return {1};
  std::vector<std::size_t> classes;
  for (std::size_t i = 0; i < node.totals.size(); ++i) {
    if (node.totals[i] > 0) classes.push_back(i);
  }
  if (classes.size() > most_orderings) {
    std::ranges::stable_sort(classes, std::greater(), [&](std::size_t i) { return node.totals[i]; });
  }
  classes.resize(classes.size() == 2 ? 1 : std::min(classes.size(), most_orderings));
  return classes;
}

/// The best of N splits on noise gains up to about 2 ln N times what one does along one direction. A
/// numeric column tries up to one cut a row for free, so only the subsets beyond that are charged.
double chance_gain(const NodeView& node, std::size_t categories, const Criterion& criterion) {
  const double log_excess = static_cast<double>(categories - 1) * std::numbers::ln2 - std::log(node.outcome.weight);
  if (log_excess <= 0) return 0;
  double impurity = node.outcome.squares / node.outcome.weight;
  if (node.has_classes()) {
    const auto classes = std::ranges::count_if(node.totals, [](double weight) { return weight > 0; });
    impurity = criterion.cost(node.totals) / node.outcome.weight / static_cast<double>(classes - 1);
  }
  return 2 * log_excess * impurity;
}

Subset search_subsets(const NodeView& node, const Histogram& bins, const Search& search) {
  const std::vector<std::size_t> totals = orderings(node);
  const auto too_light = [&](Code code) { return node.weight_of(bins.totals(code)) < search.min_leaf; };
  if (bins.codes.size() <= most_for_every_subset &&
      (bins.codes.size() <= 3 || totals.size() > 1 || std::ranges::any_of(bins.codes, too_light))) {
    return try_every_subset(node, bins, search);
  }
  Subset best;
  for (const std::size_t total : totals) {
    Subset found = try_ordering(node, bins, total, search);
    if (found.gain > best.gain + node.tolerance()) best = std::move(found);
  }
  return best;
}

}  // namespace

std::optional<Candidate> best_subset(const NodeView& node, std::size_t column, const Search& search) {
  Histogram bins = node.histogram(column);
  if (bins.codes.size() + (bins.missing ? 1 : 0) < 2) return std::nullopt;
  std::vector<Code> codes(bins.codes.begin(), bins.codes.end());
  if (bins.missing) codes.push_back(*bins.missing);
  bins.codes = codes;
  Subset best = search_subsets(node, bins, search);
  if (best.left.empty() || best.gain <= search.to_beat) return std::nullopt;

  Candidate found{.column = column,
                  .gain = best.gain,
                  .merit = best.gain - chance_gain(node, codes.size(), search.criterion),
                  .left_weight = best.left_weight};
  std::ranges::sort(best.left);
  // The first branch is the one with the first category.
  const bool swapped = best.left.front() != codes.front();
  if (swapped) found.left_weight = node.outcome.weight - found.left_weight;
  for (const Code code : codes) {
    const std::size_t branch = std::ranges::binary_search(best.left, code) == swapped ? 1 : 0;
    if (code == bins.missing)
      found.missing_branch = branch;
    else
      found.branch_of.emplace_back(code, branch);
  }
  return found;
}

}  // namespace assay::kit
