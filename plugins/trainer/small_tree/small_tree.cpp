#include <algorithm>
#include <assay/kit/grower.hpp>
#include <assay/kit/plain_truth.hpp>
#include <assay/kit/pruning.hpp>
#include <assay/kit/screening.hpp>
#include <assay/plugin.hpp>
#include <cmath>
#include <set>

#include "lookahead.hpp"
#include "regrowth.hpp"

namespace {

using namespace assay;

/// See `kit::DistillationOptions`.
constexpr double teacher_share = 0.95;
constexpr std::size_t distilled_rows = 4000;
constexpr std::size_t bins = 64;
/// The columns whose best splits a node tries to the end.
constexpr std::size_t rivals = 12;
/// A leaf must gain so much log-likelihood, in units of the noise, and this share of the baseline's loss.
constexpr double least_gain = 0.7;
constexpr double least_share = 2e-4;
/// Of the price of a leaf, for each further category that a split names.
constexpr double category_share = 0.05;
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
    std::optional<small_tree::Grown> grown = plain_truth({lessons.sample, lessons.real, lessons.real}, context);
    if (!grown) grown = taught(lessons, context);
    return {small_tree::regrown(grown->tree, sample, limits_.min_leaf), {curve_of(*grown)}};
  }

  /// The splits that beat chance on the real rows, if they all do so by far.
  std::optional<small_tree::Grown> plain_truth(const kit::Distillation& lessons, const Context& context) const {
    if (leaf_price_ != 1) return std::nullopt;
    const std::vector<kit::ByteColumn> columns = kit::byte_columns(lessons.sample, kit::most_bins, context);
    const double chance = kit::chance_gain(lessons.sample);
    const small_tree::Grown rough =
        small_tree::grow(lessons, columns, {limits_, chance, kit::chance_of_category}, context);
    if (count_leaves(rough.tree) > most_leaves_) return std::nullopt;
    const double noise = lessons.objective.noise(loss_of(rough));
    // Each leaf is another try.
    const double price = (chance + std::log(count_leaves(rough.tree))) * noise;
    small_tree::Grown grown =
        small_tree::grow(lessons, columns, {limits_, price, kit::chance_of_category * noise, rivals}, context);
    Tree firm = grown.tree;
    std::vector<double> costs = grown.losses;
    for (double& cost : costs) cost += kit::far_beyond(price);
    kit::cut_to_least_loss(firm, costs);
    std::set<std::size_t> used;
    for (const Node& node : std::span(firm.nodes).subspan(1)) used.insert(node.test.column);
    const bool is_plain = count_leaves(firm) == count_leaves(grown.tree) && count_leaves(firm) <= most_leaves_;
    return is_plain && kit::uses_enough(used.size(), lessons.sample) ? std::optional(grown) : std::nullopt;
  }

  small_tree::Grown taught(const kit::Distillation& lessons, const Context& context) const {
    const std::vector<kit::ByteColumn> columns = kit::byte_columns(lessons.sample, bins, context);
    const auto grow = [&](double price, std::size_t tried) {
      return small_tree::grow(lessons, columns, {limits_, price, category_share * price, tried}, context);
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
    return grown;
  }

  static constexpr std::size_t spread = 4;  ///< In leaves, to each side of where the worth of one is measured.

  kit::Limits limits_;
  std::size_t most_leaves_;
  double leaf_price_;
  double false_columns_;
};

}  // namespace

ASSAY_PLUGIN(SmallTree)
