#include "terms/proposals.hpp"

#include <algorithm>
#include <cmath>

namespace assay::kit::terms {
namespace {

constexpr std::size_t most_categories = 8;

/// For a factor f: the sums of slope * f, curvature * f and curvature * f².
struct Moments {
  double slope = 0;
  double first = 0;
  double second = 0;
};

/// The sums over some bins of the slope, the curvature, slope * x, curvature * x and curvature * x².
using Sums = std::array<double, 5>;

Sums operator-(Sums a, const Sums& b) {
  for (std::size_t i = 0; i < a.size(); ++i) a[i] -= b[i];
  return a;
}

Moments indicator(double slope, double curvature) { return {slope, curvature, curvature}; }

class Scan {
 public:
  Scan(const Residuals& residuals, const Input& input, std::size_t column, double price, double ridge)
      : input_(input),
        column_(column),
        price_(price),
        ridge_(ridge),
        count_(input.bytes.bins),
        bins_(count_ + 1),
        below_(count_ + 1) {
    const std::uint8_t* codes = input.bytes.codes.data();
    for (std::size_t i = 0; i < residuals.rows.size(); ++i) {
      std::array<float, 2>& bin = bins_[codes[residuals.rows[i]]];
      bin = {bin[0] + residuals.derivatives[i][0], bin[1] + residuals.derivatives[i][1]};
    }
    for (std::size_t bin = 0; bin < count_; ++bin) {
      const auto [slope, curvature] = bins_[bin];
      const double x = input.centres.empty() ? 0 : input.centres[bin] - input.knots[0];
      const Sums& last = below_[bin];
      below_[bin + 1] = {last[0] + slope, last[1] + curvature, last[2] + slope * x, last[3] + curvature * x,
                         last[4] + curvature * x * x};
    }
    all_ = indicator(below_[count_][0] + bins_[count_][0], below_[count_][1] + bins_[count_][1]);
  }

  Proposal best_range() const {
    Proposal best;
    for (const bool with_missing : {false, true}) {
      if (with_missing && bins_[count_][1] == 0) break;
      for (std::size_t first = 0; first < count_; ++first) {
        for (std::size_t end = first + (with_missing && first == 0 ? 0 : 1); end <= count_; ++end) {
          const bool is_between = first > 0 && end < count_;
          if (is_between && input_.direction != 0) continue;
          const Moments moments = indicator(below_[end][0] - below_[first][0] + (with_missing ? bins_[count_][0] : 0),
                                            below_[end][1] - below_[first][1] + (with_missing ? bins_[count_][1] : 0));
          if (const double gain = gain_of(moments) - price_ * (is_between ? 2 : 1); gain > best.gain)
            best = step(gain, bin_run(first, end).set(count_, with_missing), moments, !is_between);
        }
      }
    }
    return best;
  }

  Proposal best_set() const {
    const double mean = all_.slope / (all_.first + ridge_);
    std::vector<std::pair<double, std::size_t>> order;
    for (std::size_t bin = 0; bin <= count_; ++bin) {
      // The rarest categories, which share a bin, cannot be named.
      if (bins_[bin][1] > 0 && bin + 1 != count_)
        order.emplace_back((bins_[bin][0] - mean * bins_[bin][1]) / (bins_[bin][1] + all_.first / most_bins + ridge_),
                           bin);
    }
    std::ranges::sort(order);
    Proposal best;
    for (int turn = 0; turn < 2; ++turn) {
      BinSet set;
      Moments moments;
      for (const auto& [key, bin] : std::span(order).first(std::min(order.size(), most_categories))) {
        moments = indicator(moments.slope + bins_[bin][0], moments.first + bins_[bin][1]);
        if (const double gain = gain_of(moments) - price_ * set.set(bin).count(); gain > best.gain)
          best = step(gain, set, moments, true);
      }
      std::ranges::reverse(order);
    }
    for (const auto& [key, bin] : order) {
      const Moments moments = indicator(bins_[bin][0], bins_[bin][1]);
      if (const double gain = gain_of(moments) - price_; gain > best.gain)
        best = step(gain, BinSet().set(bin), moments, true);
    }
    return best;
  }

  /// Knot -1 and the one after the last stand for no end.
  Proposal best_slope() const {
    Proposal best;
    const auto knots = std::ssize(input_.knots);
    std::vector<std::size_t> bins_below{0};
    for (const double knot : input_.knots)
      bins_below.push_back(std::ranges::upper_bound(input_.centres, knot) - input_.centres.begin());
    bins_below.push_back(count_);
    for (std::ptrdiff_t low = -1; low < knots; ++low) {
      for (std::ptrdiff_t high = low + 1; high < knots + (low >= 0 ? 1 : 0); ++high) {
        const double from = low < 0 ? input_.centres.front() : input_.knots[low];
        const double to = high == knots ? input_.centres.back() : input_.knots[high];
        if (!(to > from)) continue;
        const Moments up = rising(from, to, bins_below[low + 1], bins_below[high + 1]);
        const Moments down = turned_round(up, below_[count_][0], below_[count_][1]);
        const double gain = std::max(low < 0 ? -infinity : gain_of(up), high == knots ? -infinity : gain_of(down)) -
                            price_ * (low < 0 || high == knots ? 1 : 2);
        if (gain <= best.gain) continue;
        const Factor upwards{column_, {}, from, high == knots ? infinity : to, 1 / (to - from)};
        const Factor downwards{column_, {}, to, low < 0 ? -infinity : from, 1 / (to - from)};
        best = {gain, {low < 0 ? downwards : upwards, high == knots ? upwards : downwards}};
        if (plain_gain(down) > plain_gain(up)) std::swap(best.factors[0], best.factors[1]);
      }
    }
    return best;
  }

 private:
  double plain_gain(const Moments& f) const { return f.slope * f.slope / (f.second + ridge_); }

  double gain_of(const Moments& f) const {
    const double mean = f.first / (all_.first + ridge_);
    const double slope = f.slope - mean * all_.slope;
    return slope * slope / (std::max(f.second - mean * f.first, 0.0) + ridge_) / 2;
  }

  /// Of 1 - f, on rows with these sums.
  static Moments turned_round(const Moments& f, double slope, double curvature) {
    return {slope - f.slope, curvature - f.first, curvature - 2 * f.first + f.second};
  }

  /// Of a factor that rises from 0 to 1 over the bins from `first` to just before `end`.
  Moments rising(double from, double to, std::size_t first, std::size_t end) const {
    const Sums within = below_[end] - below_[first];
    const Sums above = below_[count_] - below_[end];
    const double start = from - input_.knots[0];
    const double scale = 1 / (to - from);
    return {above[0] + scale * (within[2] - start * within[0]), above[1] + scale * (within[3] - start * within[1]),
            above[1] + scale * scale * (within[4] - 2 * start * within[3] + start * start * within[1])};
  }

  Proposal step(double gain, const BinSet& set, const Moments& moments, bool can_turn) const {
    BinSet others = input_.bytes.complement(set);
    if (!input_.has_missing) others[count_] = false;
    Proposal proposal{gain, {Factor{column_, set}, Factor{column_, can_turn && others.any() ? others : set}}};
    if (plain_gain(turned_round(moments, all_.slope, all_.first)) > plain_gain(moments))
      std::swap(proposal.factors[0], proposal.factors[1]);
    return proposal;
  }

  const Input& input_;
  std::size_t column_;
  double price_;
  double ridge_;
  std::size_t count_;
  std::vector<std::array<float, 2>> bins_;
  std::vector<Sums> below_;
  Moments all_;
};

}  // namespace

std::array<Proposal, 2> propose(const Residuals& residuals, const Input& input, std::size_t column, double price,
                                double ridge) {
  const Scan scan(residuals, input, column, price, ridge);
  return {input.bytes.is_ordered ? scan.best_range() : scan.best_set(),
          input.knots.empty() ? Proposal() : scan.best_slope()};
}

}  // namespace assay::kit::terms
