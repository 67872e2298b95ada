#include <algorithm>
#include <assay/kit/pruning.hpp>
#include <assay/plugin.hpp>
#include <assay/predict.hpp>
#include <cmath>

namespace {

using namespace assay;

/// As in C4.5, the simpler tree wins unless it is expected to make this many more errors.
constexpr double slack = 0.1;

class Pruning {
 public:
  Pruning(Model& model, const Sample& sample, double confidence, const Context& context)
      : tree_(std::get<Tree>(model.form)),
        sample_(sample),
        table_(align(model, sample.inputs)),
        pessimistic_error_(confidence),
        importances_(kit::class_importances(model.outcome, model.costs)),
        rows_(kit::rows_by_leaf(tree_, table_, context)),
        errors_(tree_.nodes.size()),
        routes_(tree_.nodes.size()) {}

  void run(bool raises, const Context& context) {
    std::vector<std::size_t> pending = preorder(tree_);
    while (!pending.empty()) {
      context.check_cancelled();
      const std::size_t node = pending.back();
      pending.pop_back();
      if (settle(node, raises)) std::ranges::copy(preorder(tree_, node), std::back_inserter(pending));
    }
    drop_unreachable(tree_);
  }

 private:
  struct Move {
    Row row;
    std::size_t leaf;
  };

  double errors_as_leaf(const std::vector<double>& classes) const {
    double weight = 0;
    double right = 0;
    for (std::size_t c = 0; c < classes.size(); ++c) {
      weight += classes[c] * importances_[c];
      right = std::max(right, classes[c] * importances_[c]);
    }
    return pessimistic_error_(weight - right, weight);
  }

  /// Its children are settled. Returns whether its largest branch took its place, and so must be pruned again.
  bool settle(std::size_t index, bool raises) {
    Node& node = tree_.nodes[index];
    const double as_leaf = errors_[index] = errors_as_leaf(node.outcome.classes);
    if (node.is_leaf()) return false;
    double as_tree = 0;
    for (const std::size_t child : node.children) as_tree += errors_[child];
    const std::size_t largest = heaviest_child(tree_, index);
    const bool may_raise = raises && !tree_.nodes[largest].is_leaf();
    const std::vector<Move> moves = may_raise ? reroute(index, largest) : std::vector<Move>();
    const double as_raised = may_raise ? errors_after(largest, moves) : infinity;
    if (as_leaf <= std::min(as_tree, as_raised) + slack) {
      for (const std::size_t below : preorder(tree_, index)) {
        if (below != index) std::ranges::copy(std::exchange(rows_[below], {}), std::back_inserter(rows_[index]));
      }
      node.children.clear();
      return false;
    }
    errors_[index] = as_tree;
    if (as_raised > as_tree + slack) return false;
    raise(index, largest, moves);
    return true;
  }

  std::size_t next(std::size_t node, Row row) {
    const std::vector<std::size_t>& children = tree_.nodes[node].children;
    const Column& column = table_[tree_.nodes[children[0]].test.column];
    if (column.is_numeric() || children.size() < 8 || std::isnan(column[row]))
      return child_for(tree_, node, column[row]);
    const auto [route, is_new] = routes_[node].try_emplace(column.codes()[row]);
    return is_new ? route->second = child_for(tree_, node, column[row]) : route->second;
  }

  /// Where the rows of the other branches would end in the largest.
  std::vector<Move> reroute(std::size_t node, std::size_t largest) {
    std::vector<Move> moves;
    for (const std::size_t child : tree_.nodes[node].children) {
      if (child == largest) continue;
      for (const std::size_t below : preorder(tree_, child)) {
        for (const Row row : rows_[below]) moves.push_back({row, largest});
      }
    }
    for (Move& move : moves) {
      while (!tree_.nodes[move.leaf].is_leaf()) move.leaf = next(move.leaf, move.row);
    }
    return moves;
  }

  double errors_after(std::size_t largest, const std::vector<Move>& moves) const {
    std::unordered_map<std::size_t, std::vector<double>> changed;
    for (const auto& [row, leaf] : moves)
      changed.try_emplace(leaf, tree_.nodes[leaf].outcome.classes).first->second[sample_.target.codes()[row]] +=
          sample_.weight(row);
    double errors = errors_[largest];
    for (const auto& [leaf, classes] : changed) errors += errors_as_leaf(classes) - errors_[leaf];
    return errors;
  }

  void raise(std::size_t index, std::size_t largest, const std::vector<Move>& moves) {
    for (const auto& [row, leaf] : moves) {
      rows_[leaf].push_back(row);
      // The heaviest branch may change, so the route that a missing cell took becomes part of the test.
      for (std::size_t node = largest; node != leaf;) {
        node = next(node, row);
        Condition& test = tree_.nodes[node].test;
        test.missing = test.missing || std::isnan(table_[test.column][row]);
      }
    }
    tree_.nodes[index].children = tree_.nodes[largest].children;
    routes_[index].clear();
    const std::vector<std::size_t> order = preorder(tree_, index);
    for (auto node = order.rbegin(); node != order.rend(); ++node) {
      tree_.nodes[*node].estimate.clear();
      Outcome& outcome = tree_.nodes[*node].outcome = outcome_of(sample_, rows_[*node]);
      for (const std::size_t child : tree_.nodes[*node].children) add(outcome, tree_.nodes[child].outcome);
    }
  }

  Tree& tree_;
  const Sample& sample_;
  Table table_;
  kit::PessimisticError pessimistic_error_;
  std::vector<double> importances_;
  std::vector<std::vector<Row>> rows_;  ///< Of the leaves.
  std::vector<double> errors_;          ///< That each settled subtree is expected to make.
  std::vector<std::unordered_map<Code, std::size_t>> routes_;
};

class ErrorBased final : public Pruner {
 public:
  static Description describe() {
    return {.name = "error-based",
            .summary =
                "C4.5's pruning: replaces a subtree by a leaf or by its largest branch, by a pessimistic estimate of "
                "its errors.",
            .tasks = {Task::classification},
            .takes = {Form::tree},
            .parameters = {number("confidence", 0.25, "Smaller prunes more.")
                               .also_called({"confidenceFactor", "CF"})
                               .between(1e-6, 0.5),
                           flag("raising", true, "Let the largest branch replace its parent.")}};
  }
  explicit ErrorBased(const Parameters& parameters)
      : confidence_(parameters.number("confidence")), raising_(parameters.flag("raising")) {}

  Model prune(Model model, const Sample& sample, const Refit& /*refit*/, Context& context) const override {
    Pruning(model, sample, confidence_, context).run(raising_, context);
    kit::smooth(std::get<Tree>(model.form), sample.costs);
    return model;
  }

 private:
  double confidence_;
  bool raising_;
};

}  // namespace

ASSAY_PLUGIN(ErrorBased)
