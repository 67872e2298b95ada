#include <algorithm>
#include <assay/kit/grower.hpp>
#include <assay/kit/pruning.hpp>
#include <assay/plugin.hpp>
#include <cmath>

#include "distillation.hpp"

namespace {

using namespace assay;

/// Copies a tree's splits as far as real rows bear them out, with the cuts in the gaps between those rows.
class Regrowth {
 public:
  Regrowth(const Tree& taught, const Sample& sample, double min_leaf)
      : taught_(taught), sample_(sample), min_leaf_(min_leaf), tree_{{Node{.outcome = outcome_of(sample)}}} {}

  Tree grow() && {
    const RowSet all = RowSet::all_but({}, sample_.rows());
    for (pending_.push_back({0, 0, {all.rows().begin(), all.rows().end()}}); !pending_.empty();) {
      Work work = std::move(pending_.back());
      pending_.pop_back();
      if (!taught_.nodes[work.taught].is_leaf()) split(std::move(work));
    }
    return std::move(tree_);
  }

 private:
  struct Work {
    std::size_t taught;
    std::size_t node;
    std::vector<Row> rows;
  };

  void split(Work work) {
    const std::vector<std::size_t>& children = taught_.nodes[work.taught].children;
    std::array tests{taught_.nodes[children[0]].test, taught_.nodes[children[1]].test};
    const Column& column = sample_.inputs[tests[0].column];
    std::array<std::vector<Row>, 2> sides;
    std::array gap{-infinity, infinity};
    std::array<bool, 2> missing{};
    for (const Row row : work.rows) {
      const std::size_t side = child_for(taught_, work.taught, column[row]) == children[0] ? 0 : 1;
      sides[side].push_back(row);
      gap[side] = side == 0 ? std::max(gap[0], column[row]) : std::min(gap[1], column[row]);
      missing[side] = missing[side] || std::isnan(column[row]);
    }
    const std::array outcomes{outcome_of(sample_, sides[0]), outcome_of(sample_, sides[1])};
    if (std::min(outcomes[0].weight, outcomes[1].weight) < min_leaf_)
      return pending_.push_back(
          {children[outcomes[0].weight > outcomes[1].weight ? 0 : 1], work.node, std::move(work.rows)});
    if (column.is_numeric() && std::isfinite(tests[0].high + gap[0] + gap[1]))
      tests[0].high = tests[1].low = readable_cut(gap[0], gap[1], column.variable());
    for (std::size_t side = 0; side < 2; ++side) {
      tests[side].missing = missing[side];
      pending_.push_back(
          {children[side], tree_.add_child(work.node, tests[side], outcomes[side]), std::move(sides[side])});
    }
  }

  const Tree& taught_;
  const Sample& sample_;
  double min_leaf_;
  Tree tree_;
  std::vector<Work> pending_;
};

/// Returns the risk and the price of the leaves that remain.
double prune_at(Tree& tree, double leaf_price, const Costs& costs) {
  std::vector<double> losses;
  for (const Node& node : tree.nodes) losses.push_back(risk(node.outcome, costs) + leaf_price);
  kit::cut_to_least_loss(tree, std::move(losses));
  double total = 0;
  for (const Node& node : tree.nodes) total += node.is_leaf() ? risk(node.outcome, costs) + leaf_price : 0;
  return total;
}

/// Takes a random one of the splits that are nearly as good as the best, so that several trees look beyond the greedy
/// one.
class NearlyBest final : public kit::SplitRule {
 public:
  NearlyBest(const kit::Criterion& criterion, double min_leaf, double noise, std::uint64_t seed)
      : criterion_(criterion), min_leaf_(min_leaf), noise_(noise), seed_(seed) {}

  std::optional<kit::Candidate> propose(const kit::NodeView& node, std::size_t column,
                                        double /*to_beat*/) const override {
    std::optional<kit::Candidate> split = kit::best_binary_split(node, column, {criterion_, min_leaf_});
    if (split)
      split->merit *=
          1 - noise_ * Random(Random(Random(seed_ + node.rows[0]).next() + node.depth).next() + column).uniform();
    return split;
  }

 private:
  const kit::Criterion& criterion_;
  double min_leaf_;
  double noise_;
  std::uint64_t seed_;
};

class SmallTree final : public Trainer {
 public:
  static Description describe() {
    return {
        .name = "small-tree",
        .summary =
            "The most accurate tree that stays small: the best of several that learn from a forest's answers. It needs "
            "no pruner.",
        .gives = Form::tree,
        .parameters = kit::limit_parameters(1, {number("leaf-price", 1, "Higher gives a smaller tree.").at_least(0)})};
  }
  explicit SmallTree(const Parameters& parameters)
      : limits_(kit::limits_from(parameters)), leaf_price_(parameters.number("leaf-price")) {}

  Model train(const Sample& sample, Context& context) const override {
    const Sample lessons = lessons_from(sample, context);
    const double price = leaf_price_ * price_for(sample);
    std::vector<Tree> trees(std::clamp<std::size_t>(20'000'000 / (lessons.rows() * lessons.inputs.width() + 1), 2, 12));
    std::vector<double> costs(trees.size());
    const std::uint64_t seed = context.random().next();
    context.parallel_for(trees.size(), [&](std::size_t i) {
      const kit::Criterion& criterion =
          sample.task() == Task::regression ? kit::squared_error() : (i % 2 == 0 ? kit::gini() : kit::entropy());
      trees[i] = kit::grow(lessons, NearlyBest(criterion, limits_.min_leaf, i < 2 ? 0 : 0.5, seed + (i << 32U)),
                           limits_, context);
      costs[i] = prune_at(trees[i], price, sample.costs);
    });
    Tree tree = Regrowth(trees[std::ranges::min_element(costs) - costs.begin()], sample, limits_.min_leaf).grow();
    prune_at(tree, 0.5 * price, sample.costs);
    kit::shrink(tree, 1);
    return {std::move(tree)};
  }

 private:
  /// What chance lets one more leaf save grows with the rows and with the noise, which a greedy tree's risk shows.
  static double price_for(const Sample& sample) {
    const Outcome all = outcome_of(sample);
    const Tree rough =
        kit::grow(sample, kit::BinarySplits(sample.task() == Task::regression ? kit::squared_error() : kit::gini(), 5),
                  {.min_leaf = 5}, Context());
    double noise = 0;
    for (const Node& node : rough.nodes) noise += node.is_leaf() ? risk(node.outcome, sample.costs) : 0;
    const double unit = sample.task() == Task::regression ? 4 * noise / all.weight + 1e-4 * all.squares / all.weight
                                                          : risk(all, sample.costs) / std::max(risk(all, {}), 1e-9);
    return unit * (0.4 + 0.2 * std::sqrt(noise / std::max(unit, 1e-300)));
  }

  kit::Limits limits_;
  double leaf_price_;
};

}  // namespace

ASSAY_PLUGIN(SmallTree)
