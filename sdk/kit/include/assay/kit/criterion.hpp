#pragma once

#include <algorithm>
#include <assay/kit/node_view.hpp>
#include <cmath>

// Impurity measures, and the loop that finds the best cut under one.
namespace assay::kit {

/// A search that moves a node's rows or bins, in order, from the right side to the left.
struct Sweep {
  const NodeView& node;
  double min_leaf = 1;            ///< The least weight on each side.
  const double* start = nullptr;  ///< Totals that are on the left from the start.
  bool may_move_all = false;      ///< Missing cells stay on the right, so moving all else is a cut too.
  double to_beat = -infinity;     ///< Smaller gains are of no interest.
};

struct Cut {
  std::size_t moved = 0;  ///< The rows or bins on the left; 0 when no cut was found.
  double gain = -infinity;
  double left_weight = 0;
};

class Criterion {
 public:
  virtual ~Criterion() = default;
  /// The rows' weight times their impurity. A split gains the node's cost less that of its branches,
  /// so whatever merely adds up over the rows may be left out.
  virtual double cost(std::span<const double> totals) const = 0;
  /// The first cut with the largest gain.
  virtual Cut best_cut(const Sweep& sweep, const SortedRows& rows) const = 0;
  virtual Cut best_cut(const Sweep& sweep, const Histogram& bins) const = 0;
};

/// Tries a cut after each of `count` moves. `Sides` has `left_weight()` and `gain()`.
template <class Sides, class Move, class MayCut>
Cut sweep_cuts(const Sweep& sweep, std::size_t count, const Sides& sides, const Move& move, const MayCut& may_cut) {
  const double slack = 1e-12 * sweep.node.outcome.weight;  // Fractional weights do not add up exactly.
  const double lightest = std::max(sweep.min_leaf - slack, slack);
  const double heaviest = sweep.node.outcome.weight - lightest;
  const double tolerance = sweep.node.tolerance();
  const std::size_t last = sweep.may_move_all || count == 0 ? count : count - 1;
  double bar = sweep.to_beat;
  Cut best;
  for (std::size_t moved = 1; moved <= last; ++moved) {
    move(moved - 1);
    if (sides.left_weight() < lightest) continue;
    if (sides.left_weight() > heaviest) break;
    // Few gains are a new best, so few need the look at the values that `may_cut` takes.
    if (const double gain = sides.gain(); gain > bar && (moved == count || may_cut(moved))) {
      best = {moved, gain, sides.left_weight()};
      bar = gain + tolerance;
    }
  }
  return best;
}

/// A criterion for classes, made from an impurity with these two members:
///   double term(double class_weight) const;               summed over the classes
///   double cost(double weight, double sum_of_terms) const;  the weight times the impurity
/// In that form a row moves across a cut in constant time, however many classes there are.
template <class Impurity>
class ClassCriterion : public Criterion {
 public:
  explicit ClassCriterion(Impurity impurity = {}) : impurity_(std::move(impurity)) {}

  double cost(std::span<const double> totals) const override {
    double weight = 0;
    double terms = 0;
    for (const double class_weight : totals) {
      weight += class_weight;
      terms += impurity_.term(class_weight);
    }
    return weight > 0 ? impurity_.cost(weight, terms) : 0;
  }

  Cut best_cut(const Sweep& sweep, const SortedRows& rows) const override {
    Sides sides(impurity_, sweep, cost(sweep.node.totals));
    const Codes classes = sweep.node.sample.target.codes();
    const std::span<const double> weights = sweep.node.sample.weight_span();
    const auto move = [&](std::size_t i) {
      sides.move(classes[rows.row(i)], weights.empty() ? 1 : weights[rows.row(i)]);
    };
    return sweep_cuts(sweep, rows.entries.size(), sides, move, [&](std::size_t i) { return rows.rises_at(i); });
  }

  Cut best_cut(const Sweep& sweep, const Histogram& bins) const override {
    Sides sides(impurity_, sweep, cost(sweep.node.totals));
    const auto move = [&](std::size_t i) { sides.move(bins.totals(bins.codes[i])); };
    return sweep_cuts(sweep, bins.codes.size(), sides, move, [](std::size_t) { return true; });
  }

 private:
  class Sides {
   public:
    Sides(const Impurity& impurity, const Sweep& sweep, double whole_cost)
        : impurity_(impurity), whole_cost_(whole_cost), weight_(sweep.node.outcome.weight) {
      thread_local std::vector<Share> memory;
      memory.clear();
      for (const double total : sweep.node.totals) {
        memory.push_back({0, total, impurity.term(0), impurity.term(total)});
        left_terms_ += memory.back().left_term;
        right_terms_ += memory.back().right_term;
      }
      shares_ = memory;
      if (sweep.start != nullptr) move(sweep.start);
    }

    void move(std::size_t class_index, double weight) {
      Share& share = shares_[class_index];
      const Share before = share;
      share.left += weight;
      share.right -= weight;
      share.left_term = impurity_.term(share.left);
      share.right_term = impurity_.term(share.right);
      left_terms_ += share.left_term - before.left_term;
      right_terms_ += share.right_term - before.right_term;
      left_weight_ += weight;
    }
    void move(const double* totals) {
      const bool few = shares_.size() <= 6;  // Then a test for 0 would cost more than it saves.
      for (std::size_t i = 0; i < shares_.size(); ++i) {
        if (few || totals[i] != 0) move(i, totals[i]);
      }
    }
    double left_weight() const { return left_weight_; }
    double gain() const {
      return whole_cost_ - impurity_.cost(left_weight_, left_terms_) -
             impurity_.cost(weight_ - left_weight_, right_terms_);
    }

   private:
    struct Share {
      double left, right, left_term, right_term;
    };
    const Impurity& impurity_;
    std::span<Share> shares_;
    double whole_cost_;
    double weight_;
    double left_weight_ = 0;
    double left_terms_ = 0;
    double right_terms_ = 0;
  };

  Impurity impurity_;
};

const Criterion& gini();
/// In bits.
const Criterion& entropy();
const Criterion& squared_error();

/// x log2 x, and 0 for 0: the stuff of entropies. Small whole numbers are looked up.
double x_log2_x(double x);

}  // namespace assay::kit
