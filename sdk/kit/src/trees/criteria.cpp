#include <array>
#include <assay/kit/criterion.hpp>

#include "kernels.hpp"

namespace assay::kit {
namespace {

struct GiniIndex {
  static double term(double class_weight) { return class_weight * class_weight; }
  static double cost(double weight, double squares) { return weight - squares / weight; }
};

/// With two classes, Gini's cost is twice the squared error of the class as 0 or 1.
template <int scale>
class MeanSides {
 public:
  MeanSides(double weight, double mean) : weight_(weight), mean_(mean) {}
  void move(double weight, double sum) {
    left_weight_ += weight;
    left_sum_ += sum;
  }
  double left_weight() const { return left_weight_; }
  double gain() const {
    const double excess = left_sum_ - mean_ * left_weight_;
    return scale * weight_ * excess * excess / (left_weight_ * (weight_ - left_weight_));
  }

 private:
  double weight_;
  double mean_;
  double left_weight_ = 0;
  double left_sum_ = 0;
};

bool anywhere(std::size_t /*position*/) { return true; }

class Gini final : public ClassCriterion<GiniIndex> {
 public:
  Cut best_cut(const Sweep& sweep, const SortedRows& rows) const override {
    const bool plain = sweep.node.totals.size() == 2 && !sweep.node.sample.weights;
    return plain ? two_class_gini_cut(sweep, rows) : ClassCriterion::best_cut(sweep, rows);
  }

  Cut best_cut(const Sweep& sweep, const Histogram& bins) const override {
    if (bins.width != 2) return ClassCriterion::best_cut(sweep, bins);
    MeanSides<2> sides(sweep.node.outcome.weight, sweep.node.totals[1] / sweep.node.outcome.weight);
    const auto move = [&](const double* totals) { sides.move(totals[0] + totals[1], totals[1]); };
    if (sweep.start != nullptr) move(sweep.start);
    return sweep_cuts(
        sweep, bins.codes.size(), sides, [&](std::size_t i) { move(bins.totals(bins.codes[i])); }, anywhere);
  }
};

class SquaredError final : public Criterion {
 public:
  double cost(std::span<const double> totals) const override {
    return totals[0] > 0 ? -totals[1] * totals[1] / totals[0] : 0;
  }

  Cut best_cut(const Sweep& sweep, const SortedRows& rows) const override {
    MeanSides<1> sides = sides_for(sweep);
    const double* targets = sweep.node.sample.target.numbers().data();
    const std::span<const double> weights = sweep.node.sample.weight_span();
    const auto move = [&, mean = sweep.node.outcome.mean](std::size_t i) {
      const double weight = weights.empty() ? 1 : weights[rows.row(i)];
      sides.move(weight, weight * (targets[rows.row(i)] - mean));
    };
    return sweep_cuts(sweep, rows.entries.size(), sides, move, [&](std::size_t i) { return rows.rises_at(i); });
  }

  Cut best_cut(const Sweep& sweep, const Histogram& bins) const override {
    MeanSides<1> sides = sides_for(sweep);
    const auto move = [&](std::size_t i) { sides.move(bins.totals(bins.codes[i])[0], bins.totals(bins.codes[i])[1]); };
    return sweep_cuts(sweep, bins.codes.size(), sides, move, anywhere);
  }

 private:
  static MeanSides<1> sides_for(const Sweep& sweep) {
    MeanSides<1> sides(sweep.node.outcome.weight, 0);
    if (sweep.start != nullptr) sides.move(sweep.start[0], sweep.start[1]);
    return sides;
  }
};

constexpr std::size_t log_table_size = 1U << 14U;

const double* log_table() {
  static const std::vector<double> table = [] {
    std::vector<double> values(log_table_size);
    for (std::size_t i = 1; i < values.size(); ++i) values[i] = static_cast<double>(i) * std::log2(i);
    return values;
  }();
  return table.data();
}

struct Entropy {
  const double* table = log_table();

  double term(double weight) const {
    const auto whole = static_cast<std::int64_t>(std::min(weight, double{log_table_size - 1}));
    if (weight <= 0) return 0;
    return static_cast<double>(whole) == weight ? table[whole] : weight * std::log2(weight);
  }
  double cost(double weight, double terms) const { return term(weight) - terms; }
};

}  // namespace

const Criterion& gini() {
  static const Gini criterion;
  return criterion;
}

const Criterion& entropy() {
  static const ClassCriterion<Entropy> criterion;
  return criterion;
}

const Criterion& squared_error() {
  static const SquaredError criterion;
  return criterion;
}

double x_log2_x(double x) { return Entropy().term(x); }

}  // namespace assay::kit
