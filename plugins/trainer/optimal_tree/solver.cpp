#include "solver.hpp"

#include <algorithm>
#include <cmath>
#include <queue>

namespace optimal {

using namespace assay;

namespace {

constexpr double slack = 1e-9;

}

/// The best tree of a set of rows never costs less than that of a part of them, nor more than it plus the other rows'
/// worst. So the splits that were tried bound those between them (Brita, van der Linden and Demirović, 2025).
class Solver::Bisection {
 public:
  Bisection(Solver& solver, const Lists& lists, std::size_t depth, Plan best)
      : solver_(solver), lists_(lists), depth_(depth), best_(std::move(best)), cuts_(lists.features()) {
    for (std::size_t feature = 0; feature < cuts_.size(); ++feature) {
      const std::span<const Entry> entries = lists.of(feature);
      double weight = 0;
      for (const Entry entry : entries) weight += solver.sample_.weight(entry.row);
      double left = 0;
      double worst = 0;
      for (std::size_t i = 0; i < entries.size(); worst += solver.worst_[entries[i++].row]) {
        if (i == 0 ||
            (entries[i - 1].rank < entries[i].rank && left >= solver.min_leaf_ && weight - left >= solver.min_leaf_))
          cuts_[feature].push_back({i, worst});
        left += solver.sample_.weight(entries[i].row);
      }
      cuts_[feature].push_back({entries.size(), worst});
      push({0, feature, 0, cuts_[feature].size() - 1, {solver.leaf_price_, 0}, {0, solver.leaf_price_}});
    }
  }

  Plan run() && {
    while (!open_.empty() && open_.top().bound < best_.cost - slack && !solver_.is_late(lists_)) {
      const Gap gap = open_.top();
      open_.pop();
      std::size_t first = gap.before + 1;
      std::size_t last = gap.after - 1;
      while (first <= last && bound_at(gap, first) >= best_.cost - slack) ++first;
      while (first <= last && bound_at(gap, last) >= best_.cost - slack) --last;
      if (first > last) continue;
      const std::size_t middle = (first + last) / 2;
      Plan tried = solver_.split(lists_, gap.feature, cuts_[gap.feature][middle].rows, depth_);
      const std::array costs{tried.sides[0].cost, tried.sides[1].cost};
      if (tried.cost < best_.cost - slack) best_ = std::move(tried);
      push({0, gap.feature, gap.before, middle, gap.at_before, costs});
      push({0, gap.feature, middle, gap.after, costs, gap.at_after});
    }
    return std::move(best_);
  }

 private:
  struct Cut {
    std::size_t rows;
    double worst;  ///< Of the rows before it.
  };

  /// The cuts between two whose sides are known to cost at least so much.
  struct Gap {
    double bound;
    std::size_t feature;
    std::size_t before;
    std::size_t after;
    std::array<double, 2> at_before;
    std::array<double, 2> at_after;

    bool operator<(const Gap& other) const {
      return std::tie(other.bound, other.feature, other.before) < std::tie(bound, feature, before);
    }
  };

  /// With a least size for leaves, a part of the rows can cost more than the whole.
  double bound_at(const Gap& gap, std::size_t cut) const {
    if (solver_.limits_leaves_) return 2 * solver_.leaf_price_;
    const std::vector<Cut>& cuts = cuts_[gap.feature];
    return std::max(gap.at_before[0], gap.at_after[0] - (cuts[gap.after].worst - cuts[cut].worst)) +
           std::max(gap.at_after[1], gap.at_before[1] - (cuts[cut].worst - cuts[gap.before].worst));
  }

  void push(Gap gap) {
    gap.bound = infinity;
    for (std::size_t cut = gap.before + 1; cut < gap.after; ++cut) gap.bound = std::min(gap.bound, bound_at(gap, cut));
    if (gap.bound < best_.cost - slack) open_.push(gap);
  }

  Solver& solver_;
  const Lists& lists_;
  std::size_t depth_;
  Plan best_;
  std::vector<std::vector<Cut>> cuts_;
  std::priority_queue<Gap> open_;
};

/// The limit is counted in entries looked at, and not by a clock, so that a search ends alike on every machine.
constexpr double steps_a_second = 4e8;

Solver::Solver(const Sample& sample, double leaf_price, double min_leaf, double seconds, const Context& context)
    : sample_(sample),
      classes_(sample.class_count()),
      worst_(sample.rows()),
      leaf_price_(leaf_price),
      min_leaf_(min_leaf - slack),
      limits_leaves_(min_leaf > (sample.weights ? std::ranges::min(sample.weight_span()) : 1)),
      steps_left_(seconds * steps_a_second),
      context_(context),
      goes_right_(sample.rows()) {
  for (Row row = 0; row < sample.rows(); ++row) {
    for (Code c = 0; c < classes_; ++c)
      worst_[row] = std::max(
          worst_[row],
          costs_.emplace_back(sample.weight(row) * price(sample.costs, classes_, sample.target.codes()[row], c)));
  }
}

bool Solver::is_late(const Lists& about_to_split) {
  context_.check_cancelled();
  constexpr double steps_a_split = 200;
  steps_left_ -= steps_a_split + static_cast<double>(about_to_split.entries.size() * classes_);
  is_late_ = steps_left_ < 0;
  return is_late_;
}

Plan Solver::leaf(const Lists& lists, std::vector<double>& totals) const {
  totals.assign(classes_, 0);
  for (const Entry entry : lists.of(0)) {
    for (std::size_t c = 0; c < classes_; ++c) totals[c] += costs_[entry.row * classes_ + c];
  }
  return {std::ranges::min(totals) + leaf_price_};
}

Plan Solver::stump(const Lists& lists) const {
  std::vector<double> totals;
  Plan best = leaf(lists, totals);
  double weight = 0;
  for (const Entry entry : limits_leaves_ ? lists.of(0) : std::span<const Entry>()) weight += sample_.weight(entry.row);
  double bar = best.cost - 2 * leaf_price_ - slack;
  const auto scan = [&](auto left) {
    for (std::size_t feature = 0; feature < lists.features() && bar > 0; ++feature) {
      const std::span<const Entry> entries = lists.of(feature);
      std::ranges::fill(left, 0);
      double left_weight = 0;
      for (std::size_t i = 1; i < entries.size(); ++i) {
        double on_left = infinity;
        double on_right = infinity;
        for (std::size_t c = 0; c < left.size(); ++c) {
          on_left = std::min(on_left, left[c] += costs_[entries[i - 1].row * left.size() + c]);
          on_right = std::min(on_right, totals[c] - left[c]);
        }
        if (limits_leaves_) left_weight += sample_.weight(entries[i - 1].row);
        if (on_left + on_right >= bar || entries[i - 1].rank == entries[i].rank ||
            (limits_leaves_ && std::min(left_weight, weight - left_weight) < min_leaf_))
          continue;
        bar = on_left + on_right - slack;
        best.feature = feature;
        best.left_rows = i;
      }
    }
  };
  classes_ == 2 ? scan(std::array<double, 2>()) : scan(std::vector<double>(classes_));
  if (best.left_rows > 0) best.cost = bar + slack + 2 * leaf_price_;
  return best;
}

/// By Gini's index.
std::pair<std::size_t, std::size_t> Solver::greedy_split(const Lists& lists) const {
  std::vector<double> totals(classes_ + 1);
  for (const Entry entry : lists.of(0)) {
    for (const std::size_t c : {std::size_t{sample_.target.codes()[entry.row]}, classes_})
      totals[c] += sample_.weight(entry.row);
  }
  std::pair<std::size_t, std::size_t> best;
  double highest = 0;
  for (std::size_t feature = 0; feature < lists.features(); ++feature) {
    const std::span<const Entry> entries = lists.of(feature);
    std::vector<double> left(classes_ + 1);
    for (std::size_t i = 1; i < entries.size(); ++i) {
      for (const std::size_t c : {std::size_t{sample_.target.codes()[entries[i - 1].row]}, classes_})
        left[c] += sample_.weight(entries[i - 1].row);
      if (entries[i - 1].rank == entries[i].rank ||
          std::min(left[classes_], totals[classes_] - left[classes_]) < min_leaf_)
        continue;
      double purity = 0;
      for (std::size_t c = 0; c < classes_; ++c)
        purity +=
            left[c] * left[c] / left[classes_] + std::pow(totals[c] - left[c], 2) / (totals[classes_] - left[classes_]);
      if (purity > highest) std::tie(highest, best) = std::pair(purity, std::pair(feature, i));
    }
  }
  return best;
}

std::array<Lists, 2> Solver::divide(const Lists& lists, std::size_t feature, std::size_t left_rows) {
  for (std::size_t i = 0; i < lists.rows; ++i) goes_right_[lists.of(feature)[i].row] = i >= left_rows ? 1 : 0;
  std::array<Lists, 2> sides{Lists{left_rows}, Lists{lists.rows - left_rows}};
  for (Lists& side : sides) side.entries.resize(side.rows * lists.features() + 1);
  Entry* left = sides[0].entries.data();
  Entry* right = sides[1].entries.data();
  for (const Entry entry : lists.entries) {
    const std::size_t side = goes_right_[entry.row];
    *left = *right = entry;
    left += 1 - side;
    right += side;
  }
  for (Lists& side : sides) side.entries.pop_back();
  return sides;
}

Plan Solver::split(const Lists& lists, std::size_t feature, std::size_t left_rows, std::size_t depth) {
  Plan plan{0, feature, left_rows};
  for (const Lists& side : divide(lists, feature, left_rows))
    plan.cost += plan.sides.emplace_back(solve(side, depth - 1)).cost;
  return plan;
}

Plan Solver::solve(const Lists& lists, std::size_t depth) {
  if (depth == 1) return stump(lists);
  std::vector<double> totals;
  Plan best = leaf(lists, totals);
  if (depth == 0 || best.cost <= 2 * leaf_price_ + slack) return best;
  if (Plan one = stump(lists); one.cost < best.cost) best = std::move(one);
  if (const auto [feature, rows] = greedy_split(lists); rows > 0) {
    if (Plan greedy = split(lists, feature, rows, depth); greedy.cost < best.cost - slack) best = std::move(greedy);
  }
  return Bisection(*this, lists, depth, std::move(best)).run();
}

}  // namespace optimal
