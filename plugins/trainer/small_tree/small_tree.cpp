#include <algorithm>
#include <assay/kit/grower.hpp>
#include <assay/kit/pruning.hpp>
#include <assay/kit/screening.hpp>
#include <assay/plugin.hpp>
#include <cmath>

#include "lookahead.hpp"

namespace {

using namespace assay;

int count_digits(double number) {
  int digits = 1;
  while (rounded(number, digits) != number) ++digits;
  return digits;
}

/// Copies a tree's splits as far as real rows bear them out, and counts those rows.
class Regrowth {
 public:
  Regrowth(const Tree& student, const Sample& sample, double min_leaf)
      : student_(student),
        sample_(sample),
        min_leaf_(min_leaf),
        tree_{{Node{.outcome = outcome_of(sample), .estimate = student.nodes[0].estimate}}} {}

  Tree grow() && {
    const RowSet all = RowSet::all_but({}, sample_.rows());
    for (pending_.push_back({0, 0, {all.rows().begin(), all.rows().end()}}); !pending_.empty();) {
      Work work = std::move(pending_.back());
      pending_.pop_back();
      if (!student_.nodes[work.student].is_leaf()) split(std::move(work));
    }
    return std::move(tree_);
  }

 private:
  struct Work {
    std::size_t student;
    std::size_t node;
    std::vector<Row> rows;
  };

  void split(Work work) {
    const std::vector<std::size_t>& children = student_.nodes[work.student].children;
    std::array tests{student_.nodes[children[0]].test, student_.nodes[children[1]].test};
    const Column& column = sample_.inputs[tests[0].column];
    std::array<std::vector<Row>, 2> sides;
    std::array gap{-infinity, infinity};
    std::array<bool, 2> missing{};
    for (const Row row : work.rows) {
      const std::size_t side = child_for(student_, work.student, column[row]) == children[0] ? 0 : 1;
      sides[side].push_back(row);
      gap[side] = side == 0 ? std::max(gap[0], column[row]) : std::min(gap[1], column[row]);
      missing[side] = missing[side] || std::isnan(column[row]);
    }
    const std::array outcomes{outcome_of(sample_, sides[0]), outcome_of(sample_, sides[1])};
    if (std::min(outcomes[0].weight, outcomes[1].weight) < min_leaf_)
      return pending_.push_back(
          {children[outcomes[0].weight > outcomes[1].weight ? 0 : 1], work.node, std::move(work.rows)});
    // The shorter of the bins' cut and the one in the middle of the gap between the real rows.
    if (column.is_numeric() && std::isfinite(tests[0].high + gap[0] + gap[1])) {
      const double middle = readable_cut(gap[0], gap[1], column.variable());
      if (count_digits(middle) <= count_digits(tests[0].high)) tests[0].high = tests[1].low = middle;
    }
    for (std::size_t side = 0; side < 2; ++side) {
      tests[side].missing = missing[side];
      pending_.push_back(
          {children[side], tree_.add_child(work.node, tests[side], outcomes[side]), std::move(sides[side])});
      tree_.nodes.back().estimate = student_.nodes[children[side]].estimate;
    }
  }

  const Tree& student_;
  const Sample& sample_;
  double min_leaf_;
  Tree tree_;
  std::vector<Work> pending_;
};

/// See `kit::DistillationOptions`.
constexpr double teacher_share = 0.95;
constexpr std::size_t distilled_rows = 4000;
constexpr std::size_t bins = 64;
/// The columns whose best splits a node tries to the end.
constexpr std::size_t rivals = 12;
/// A leaf must gain so much log-likelihood, in units of the noise, and this share of the baseline's loss.
constexpr double least_gain = 0.7;
constexpr double least_share = 2e-4;
/// The search aims at somewhat more leaves than the limit, and the best of those are kept.
constexpr double surplus = 1.1;

double loss_of(const small_tree::Grown& grown) {
  double loss = 0;
  for (const std::size_t node : preorder(grown.tree)) loss += grown.tree.nodes[node].is_leaf() ? grown.losses[node] : 0;
  return loss;
}

/// The loss of the leaves that remain.
double cut_to(small_tree::Grown& grown, std::size_t leaves) {
  // Only a node's own fields outlast the renumbering.
  for (std::size_t node = 0; node < grown.losses.size(); ++node)
    grown.tree.nodes[node].outcome.squares = grown.losses[node];
  kit::cut_to_leaves(grown.tree, grown.losses, leaves);
  grown.losses.clear();
  for (const Node& node : grown.tree.nodes) grown.losses.push_back(node.outcome.squares);
  return loss_of(grown);
}

/// Counted from a perfect fit.
void shift_losses(small_tree::Grown& grown, const kit::Objective& objective) {
  for (std::size_t node = 0; node < grown.losses.size() && objective.is_numeric(); ++node)
    grown.losses[node] += grown.tree.nodes[node].outcome.weight / 2;
}

Summary curve_of(small_tree::Grown grown) {
  Summary curve = kit::length_curve("leaves", "the training");
  for (std::size_t leaves = count_leaves(grown.tree); leaves > 1; leaves = std::min(leaves - 1, leaves * 3 / 4)) {
    const double loss = cut_to(grown, leaves);
    curve.rows.insert(curve.rows.begin(), Value::List{length_of({grown.tree}), count_leaves(grown.tree),
                                                      rounded(100 * (1 - loss / grown.losses[0]), 3)});
  }
  return curve;
}

class SmallTree final : public Trainer {
 public:
  static Description describe() {
    return {
        .name = "small-tree",
        .summary =
            "The most accurate tree that stays small. It learns from boosted trees, looks ahead at every split, and "
            "needs no pruner.",
        .inputs = {.monotone = true},
        .gives = Form::tree,
        .parameters = kit::limit_parameters(
            1, {integer("max-leaves", 32, "The most leaves.").at_least(1),
                number("leaf-price", 1, "Higher gives a smaller tree.").at_least(0), kit::screening_parameter()})};
  }
  explicit SmallTree(const Parameters& parameters)
      : limits_(kit::limits_from(parameters)),
        most_leaves_(parameters.count("max-leaves")),
        leaf_price_(parameters.number("leaf-price")),
        false_columns_(parameters.number("false-columns")) {}

  Model train(const Sample& sample, Context& context) const override {
    return kit::train_on_kept(sample, kit::screen(sample, false_columns_, context), context,
                              [&](const Sample& kept) { return fit(kept, context); });
  }

 private:
  Model fit(const Sample& sample, Context& context) const {
    const kit::Distillation lessons = kit::distil(sample, {teacher_share, distilled_rows}, context);
    const std::vector<kit::ByteColumn> columns = kit::byte_columns(lessons.sample, bins, context);
    const auto grow = [&](double price, std::size_t tried) {
      small_tree::Grown grown = small_tree::grow(lessons, columns, {limits_, price, tried}, context);
      shift_losses(grown, lessons.objective);
      return grown;
    };
    const double baseline = grow(infinity, 1).losses[0];
    small_tree::Grown greedy = grow(least_share * baseline, 1);
    const double noise = lessons.objective.noise(loss_of(greedy));
    // What a leaf is worth at the limit.
    const auto aim = static_cast<std::size_t>(surplus * most_leaves_);
    const double with_more = cut_to(greedy, aim + spread);
    const double at_limit = count_leaves(greedy.tree) < aim
                                ? 0
                                : (cut_to(greedy, aim - std::min(aim - 1, spread)) - with_more) / (2 * spread);
    small_tree::Grown grown =
        grow(std::max({leaf_price_ * least_gain * noise, leaf_price_ * least_share * baseline, at_limit}), rivals);
    cut_to(grown, most_leaves_);
    return {Regrowth(grown.tree, sample, limits_.min_leaf).grow(), {curve_of(grown)}};
  }

  static constexpr std::size_t spread = 4;  ///< In leaves, to each side of where the worth of one is measured.

  kit::Limits limits_;
  std::size_t most_leaves_;
  double leaf_price_;
  double false_columns_;
};

}  // namespace

ASSAY_PLUGIN(SmallTree)
