// A greedy split is often not the best one for the tree below it, so each node tries several to the end.
#include "lookahead.hpp"

#include <assay/kit/bin_splits.hpp>
#include <cmath>
#include <numeric>

namespace small_tree {
namespace {

using namespace assay;
using Rows = std::vector<Row>;

constexpr std::size_t most_categories = 8;
/// A split that gains this share of the price is followed further, since a later one may repay it.
constexpr double patience = 0.3;
/// Rows of the overall mix that are added to a leaf, so that no probability is 0.
constexpr double smoothing = 0.5;
constexpr std::size_t deepest = 40;
/// The cuts of so many leading columns are also tried at these shares of the column's bins further up and down.
constexpr std::size_t shifted_columns = 3;
constexpr std::array shifts{-0.2, -0.08, -0.03, 0.03, 0.08, 0.2};

/// A node's statistics are its weight, and then the weighted sum of each target.
struct Judge {
  std::size_t width;
  bool is_numeric;
  double min_leaf;
  kit::Bounds bounds;
  int direction = 0;

  static double weight(const double* sums) { return sums[0]; }
  static double value(const double* sums) { return sums[1] / sums[0]; }

  double merit(const double* sums) const {
    if (is_numeric) return sums[1] * sums[1] / sums[0] / 2;

    const auto part = [&](double weight) { return weight > 0 ? weight * std::log(weight / sums[0]) : 0; };
    double total = width == 2 ? part(sums[0] - sums[1]) : 0;
    for (std::size_t i = 1; i < width; ++i) total += part(sums[i]);
    return total;
  }

  /// By the commonest class, drawn towards the node's own share.
  double key(const double* sums, const double* total) const {
    const auto commonest = std::max_element(total + 1, total + width) - total;
    return (sums[commonest] + total[commonest] / total[0]) / (sums[0] + 1);
  }

  bool allows(const double* left, const double* right) const {
    return std::min(left[0], right[0]) >= min_leaf && bounds.allow(value(left), value(right), direction);
  }
};

struct Cut {
  double gain = 0;
  std::size_t column = 0;
  kit::BinSet left;
};

struct Branch {
  Rows rows;
  std::vector<double> sums;
  kit::Bounds bounds;
  std::size_t depth = 0;
  std::vector<double> histograms;
};

class Grower {
 public:
  Grower(const kit::Distillation& lessons, const std::vector<kit::ByteColumn>& columns, const Search& search,
         const Context& context)
      : sample_(lessons.sample),
        objective_(lessons.objective),
        columns_(columns),
        search_(search),
        context_(context),
        width_(objective_.outputs + 1) {
    for (const kit::ByteColumn& column : columns) starts_.push_back(starts_.back() + (column.bins + 1) * width_);
    for (std::size_t row = 0; row < sample_.rows(); ++row) {
      statistics_.push_back(objective_.weights[row]);
      for (std::size_t k = 0; k < objective_.outputs; ++k)
        statistics_.push_back(double{objective_.weights[row]} * objective_.targets[row * objective_.outputs + k]);
    }
  }

  Grown grow() && {
    Branch root{Rows(sample_.rows())};
    std::iota(root.rows.begin(), root.rows.end(), 0);
    count(root);
    prior_ = root.sums;
    grown_.tree.nodes.emplace_back();
    grown_.losses.emplace_back();
    expand(0, root);
    return std::move(grown_);
  }

 private:
  Judge judge_for(const Branch& branch, std::size_t column) const {
    return {width_, objective_.is_numeric(), search_.limits.min_leaf, branch.bounds,
            column < columns_.size() ? sample_.direction(column) : 0};
  }

  void count(Branch& branch) const {
    branch.sums.assign(width_, 0);
    branch.histograms.assign(starts_.back(), 0);
    std::vector<double> gathered(branch.rows.size() * width_);
    for (std::size_t i = 0; i < branch.rows.size(); ++i) {
      for (std::size_t k = 0; k < width_; ++k)
        branch.sums[k] += gathered[i * width_ + k] = statistics_[branch.rows[i] * width_ + k];
    }
    for (std::size_t column = 0; column < columns_.size(); ++column) {
      const auto add_rows = [&, codes = columns_[column].codes.data(),
                             bins = &branch.histograms[starts_[column]]](auto width) {
        const double* own = gathered.data();
        for (const Row row : branch.rows) {
          for (std::size_t k = 0; k < width; ++k) bins[codes[row] * width + k] += *own++;
        }
      };
      if (width_ == 2)
        add_rows(std::integral_constant<std::size_t, 2>());
      else
        add_rows(width_);
    }
  }

  /// Each column's best, the best of those first.
  std::vector<Cut> cuts_of(const Branch& branch) const {
    std::vector<Cut> cuts;
    if (branch.depth >= std::min(deepest, search_.limits.max_depth)) return cuts;
    for (std::size_t column = 0; column < columns_.size(); ++column) {
      const Judge judge = judge_for(branch, column);
      kit::BinSplitter splitter(columns_[column], &branch.histograms[starts_[column]], ~kit::BinSet(), judge);
      const kit::BinSplit split =
          columns_[column].is_ordered ? splitter.ordered() : splitter.nominal(most_categories, search_.category_price);
      const double gain = split.merit - judge.merit(branch.sums.data());
      if (gain > search_.limits.min_gain * prior_[0]) cuts.push_back({gain, column, split.left});
    }
    std::ranges::stable_sort(cuts, std::greater(), &Cut::gain);
    return cuts;
  }

  void add_shifted(const Branch& branch, Cut cut, std::vector<Cut>& cuts) const {
    const kit::ByteColumn& column = columns_[cut.column];
    const bool takes_missing = cut.left[column.bins];
    const auto end = static_cast<double>(cut.left.count() - (takes_missing ? 1 : 0));
    const Judge judge = judge_for(branch, cut.column);
    for (const double shift : shifts) {
      const double other_end = end + std::copysign(std::ceil(std::abs(shift) * column.bins), shift);
      if (!column.is_ordered || other_end < 1 || other_end >= column.bins) continue;
      cut.left = kit::bin_run(0, static_cast<std::size_t>(other_end)).set(column.bins, takes_missing);
      std::array sides{std::vector<double>(width_), std::vector<double>(width_)};
      for (std::size_t i = 0; i < (column.bins + 1) * width_; ++i)
        sides[cut.left[i / width_] ? 0 : 1][i % width_] += branch.histograms[starts_[cut.column] + i];
      cut.gain = judge.merit(sides[0].data()) + judge.merit(sides[1].data()) - judge.merit(branch.sums.data());
      if (judge.allows(sides[0].data(), sides[1].data()) && cut.gain > search_.limits.min_gain * prior_[0] &&
          cut.left != cuts.back().left)
        cuts.push_back(cut);
    }
  }

  std::array<Branch, 2> divide(const Branch& branch, const Cut& cut) const {
    constexpr double rounding = 1e-9;
    std::array<Branch, 2> sides;
    for (const Row row : branch.rows) sides[cut.left[columns_[cut.column].codes[row]] ? 0 : 1].rows.push_back(row);
    const std::size_t smaller = sides[0].rows.size() < sides[1].rows.size() ? 0 : 1;
    count(sides[smaller]);
    for (const auto part : {&Branch::sums, &Branch::histograms}) {
      std::vector<double>& rest = sides[1 - smaller].*part;
      rest.resize((branch.*part).size());
      std::ranges::transform(branch.*part, sides[smaller].*part, rest.begin(), [](double all, double some) {
        return std::abs(all - some) <= rounding * std::abs(all) ? 0 : all - some;
      });
    }
    const auto bounds = branch.bounds.divided(Judge::value(sides[0].sums.data()), Judge::value(sides[1].sums.data()),
                                              sample_.direction(cut.column));
    for (std::size_t side = 0; side < 2; ++side) {
      sides[side].bounds = bounds[side];
      sides[side].depth = branch.depth + 1;
    }
    return sides;
  }

  /// What the cut and greedy subtrees below it gain beyond the price of their leaves.
  double worth(const Branch& branch, const Cut& cut) const {
    double total = cut.gain - search_.leaf_price;
    for (const Branch& side : divide(branch, cut)) {
      const std::vector<Cut> cuts = cuts_of(side);
      if (!cuts.empty() && cuts[0].gain > patience * search_.leaf_price) total += std::max(0.0, worth(side, cuts[0]));
    }
    return total;
  }

  std::vector<double> estimate_of(const Branch& branch) const {
    std::vector<double> values;
    for (std::size_t k = 1; k < width_; ++k)
      values.push_back((branch.sums[k] + smoothing * prior_[k] / prior_[0]) / (branch.sums[0] + smoothing));
    values[0] = std::clamp(values[0], branch.bounds.least, branch.bounds.most);
    if (objective_.is_numeric()) return {objective_.whole.mean + objective_.unscaled(values[0])};
    for (double& share : values) share = std::clamp(share, 0.0, 1.0);
    if (width_ == 2 && sample_.class_count() == 2)
      values.insert(values.begin() + (1 - sample_.positive), 1 - values[0]);
    const double total = std::reduce(values.begin(), values.end());
    for (double& share : values) share /= total;
    return values;
  }

  void expand(std::size_t node, const Branch& branch) {
    context_.check_cancelled();
    grown_.tree.nodes[node].estimate = estimate_of(branch);
    grown_.tree.nodes[node].outcome.weight = branch.sums[0];
    // The standardised squares add up to the weight, so all leaves together count from a perfect fit.
    grown_.losses[node] = (objective_.is_numeric() ? branch.sums[0] / 2 : 0) -
                          judge_for(branch, columns_.size()).merit(branch.sums.data());
    std::vector<Cut> cuts = cuts_of(branch);
    cuts.resize(std::min(cuts.size(), search_.rivals));
    for (std::size_t i = std::min({cuts.size(), shifted_columns, search_.rivals - 1}); i-- > 0;)
      add_shifted(branch, cuts[i], cuts);
    std::vector<double> worths(cuts.size());
    context_.parallel_for(cuts.size(), [&](std::size_t i) {
      worths[i] = search_.rivals == 1 ? cuts[i].gain - search_.leaf_price : worth(branch, cuts[i]);
    });
    const auto best = std::ranges::max_element(worths);
    if (best == worths.end() || *best <= 0) return;
    const Cut& cut = cuts[best - worths.begin()];
    const kit::ByteColumn& column = columns_[cut.column];
    const std::array<Branch, 2> sides = divide(branch, cut);
    for (std::size_t side = 0; side < 2; ++side) {
      grown_.losses.emplace_back();
      expand(grown_.tree.add_child(
                 node, column.condition(cut.column, side == 0 ? cut.left : column.complement(cut.left)), {}),
             sides[side]);
    }
  }

  const Sample& sample_;
  const kit::Objective& objective_;
  const std::vector<kit::ByteColumn>& columns_;
  const Search& search_;
  const Context& context_;
  std::size_t width_;
  std::vector<std::size_t> starts_{0};  ///< Of each column among a branch's histograms.
  std::vector<double> statistics_;      ///< By row.
  std::vector<double> prior_;
  Grown grown_;
};

}  // namespace

Grown grow(const kit::Distillation& lessons, const std::vector<kit::ByteColumn>& columns, const Search& search,
           const Context& context) {
  return Grower(lessons, columns, search, context).grow();
}

}  // namespace small_tree
