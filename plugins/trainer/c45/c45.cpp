#include <algorithm>
#include <assay/kit/grower.hpp>
#include <assay/kit/pruning.hpp>
#include <assay/plugin.hpp>
#include <cmath>

namespace {

using namespace assay;

/// A candidate's merit is its gain ratio.
class GainRatioRule final : public kit::SplitRule {
 public:
  GainRatioRule(double min_leaf, bool subsets, double weight)
      : min_leaf_(min_leaf), subsets_(subsets), weight_(weight) {}

  std::optional<kit::Candidate> propose(const kit::NodeView& node, std::size_t column,
                                        double /*to_beat*/) const override {
    const bool nominal = node.sample.inputs[column].variable().type == Type::nominal;
    if (nominal && !subsets_) return by_value(node, column);
    const double least =
        nominal
            ? min_leaf_
            : std::max(min_leaf_, std::min(25.0, 0.1 * node.outcome.weight / static_cast<double>(node.totals.size())));
    std::optional<kit::Candidate> split = kit::best_binary_split(node, column, {kit::entropy(), least});
    if (!split) return split;
    // Release 8 charges a cut the bits that it takes to say which one it is.
    split->gain = nominal ? split->merit : split->gain - std::log2(kit::count_cuts(node, column, least));
    if (split->gain <= node.tolerance()) return std::nullopt;
    split->merit =
        split->gain / kit::entropy().cost(std::array{split->left_weight, node.outcome.weight - split->left_weight});
    return split;
  }

  /// The best ratio among the splits of at least average gain. Columns with very many values would lift that average.
  std::optional<kit::Candidate> choose(const kit::NodeView& node,
                                       std::vector<kit::Candidate> proposals) const override {
    const auto is_ordinary = [&](const kit::Candidate& split) {
      const Column& column = node.sample.inputs[split.column];
      return subsets_ || column.variable().type != Type::nominal || column.level_count() < 0.3 * weight_;
    };
    const bool any_ordinary = std::ranges::any_of(proposals, is_ordinary);
    Outcome gains;
    for (const kit::Candidate& split : proposals)
      add(gains, {.weight = is_ordinary(split) || !any_ordinary ? 1.0 : 0.0, .mean = split.gain});
    kit::Candidate* best = nullptr;
    for (kit::Candidate& split : proposals) {
      if (split.gain >= gains.mean - 1e-3 * node.outcome.weight &&
          split.merit > (best == nullptr ? 0 : best->merit) + 1e-9)
        best = &split;
    }
    return best == nullptr ? std::nullopt : std::optional(std::move(*best));
  }

 private:
  std::optional<kit::Candidate> by_value(const kit::NodeView& node, std::size_t column) const {
    std::optional<kit::Branching> split = kit::branch_per_value(node, column, {kit::entropy(), 0});
    if (!split || std::ranges::count_if(split->weights, [&](double weight) { return weight >= min_leaf_; }) < 2)
      return std::nullopt;
    split->merit = split->gain / kit::entropy().cost(split->weights);
    return std::move(*split);
  }

  double min_leaf_;
  bool subsets_;
  double weight_;  ///< Of the whole sample.
};

class C45 final : public Trainer {
 public:
  static Description describe() {
    return {.name = "c45",
            .summary = "Grows Quinlan's C4.5 tree by gain ratio. With `error-based` after it, it is Weka's J48.",
            .tasks = {Task::classification},
            .gives = Form::tree,
            .parameters = kit::limit_parameters(2, {flag("subsets", false,
                                                         "Divide a column's categories in two. Otherwise each gets a "
                                                         "branch, and only two of those need `min-leaf` rows.")}),
            .aliases = {{"J48", "[c45, error-based]"}, {"C5.0", "[c45, error-based]"}, {"PART", "[c45, to-rules]"}}};
  }
  explicit C45(const Parameters& parameters)
      : limits_(kit::limits_from(parameters)), subsets_(parameters.flag("subsets")) {}

  Model train(const Sample& sample, Context& context) const override {
    Tree tree =
        kit::grow(sample, GainRatioRule(limits_.min_leaf, subsets_, outcome_of(sample).weight), limits_, context);
    // As C4.5 does even unpruned: a subtree that corrects no training row goes.
    std::vector<double> risks;
    for (const Node& node : tree.nodes) risks.push_back(risk(node.outcome, sample.costs));
    kit::cut_to_least_loss(tree, std::move(risks));
    return {std::move(tree)};
  }

 private:
  kit::Limits limits_;
  bool subsets_;
};

}  // namespace

ASSAY_PLUGIN(C45)
