#include <assay/error.hpp>
#include <assay/kit/grower.hpp>

#include "branches.hpp"
#include "histograms.hpp"
#include "row_lists.hpp"

namespace assay::kit {
namespace {

/// A node that is still to be split.
struct Work {
  std::size_t node = 0;
  Stretch stretch;
  std::size_t depth = 0;
  Buffer<double> counts;  ///< Its histograms, where they are already known.
};

/// What one task grew. Its node 0 is the node from which it started.
struct Growth {
  Tree tree;
  std::vector<Work> pending;
};

class View final : public NodeView {
 public:
  View(const Sample& whole, const Outcome& own, const Work& work, const Histograms& histograms, const RowLists& lists)
      : NodeView(whole, own, lists.rows(work.stretch), work.depth),
        work_(work),
        histograms_(histograms),
        lists_(lists) {}

  bool is_sorted(std::size_t column) const override { return !histograms_.covers(column); }
  SortedRows sorted(std::size_t column) const override { return lists_.sorted(column, work_.stretch); }
  Histogram histogram(std::size_t column) const override { return histograms_.view(column, *this, work_.counts); }

 private:
  const Work& work_;
  const Histograms& histograms_;
  const RowLists& lists_;
};

std::vector<std::size_t> uncovered_columns(const Sample& sample, const Histograms& histograms) {
  std::vector<std::size_t> columns;
  for (std::size_t column = 0; column < sample.inputs.width(); ++column) {
    if (!histograms.covers(column)) columns.push_back(column);
  }
  return columns;
}

/// Puts what a task grew in the place of `node`, and adds its pending nodes to `next`.
void graft(Tree& tree, std::size_t node, Growth growth, std::vector<Work>& next) {
  const std::size_t shift = tree.nodes.size() - 1;
  for (Node& grown : growth.tree.nodes) {
    for (std::size_t& child : grown.children) child += shift;
  }
  tree.nodes[node].children = std::move(growth.tree.nodes[0].children);
  std::move(growth.tree.nodes.begin() + 1, growth.tree.nodes.end(), std::back_inserter(tree.nodes));
  for (Work& work : growth.pending) {
    work.node += shift;
    next.push_back(std::move(work));
  }
}

class Grower {
 public:
  Grower(const Sample& sample, const SplitRule& rule, const Limits& limits, const Context& context)
      : sample_(sample),
        rule_(rule),
        limits_(limits),
        context_(context),
        threads_(context.sized_for(sample.rows() * sample.inputs.width())),
        root_(outcome_of(sample)),
        histograms_(sample, threads_),
        lists_(sample, uncovered_columns(sample, histograms_), threads_) {}

  /// Grows in rounds. A large node is split once in a round, with its columns in parallel. A small one
  /// is grown to its leaves by one task, while its rows are in the cache.
  Tree grow() const {
    Tree tree{{Node{.outcome = root_}}};
    std::vector<Work> round;
    if (may_split(root_, 0)) round.push_back({.stretch = {0, sample_.rows()}});
    while (!round.empty()) {
      std::vector<Growth> growths(round.size());
      threads_.parallel_for(round.size(), [&](std::size_t i) {
        growths[i] = grow_from(std::move(round[i]), tree.nodes[round[i].node].outcome);
      });
      std::vector<Work> next;
      for (std::size_t i = 0; i < round.size(); ++i) graft(tree, round[i].node, std::move(growths[i]), next);
      round = std::move(next);
    }
    return tree;
  }

 private:
  bool may_split(const Outcome& outcome, std::size_t depth) const {
    return depth < limits_.max_depth && outcome.weight >= 2 * limits_.min_leaf * (1 - 1e-12) && !is_pure(outcome);
  }

  bool is_large(Stretch stretch) const {
    constexpr std::size_t tasks = 16;
    return stretch.size() * tasks > sample_.rows() &&
           &context_.sized_for(stretch.size() * sample_.inputs.width()) == &context_;
  }

  Growth grow_from(Work start, const Outcome& outcome) const {
    const bool large = is_large(start.stretch);
    start.node = 0;
    Growth growth{Tree{{Node{.outcome = outcome}}}, {std::move(start)}};
    RowLists::Workspace workspace = lists_.workspace();
    while (!growth.pending.empty()) {
      context_.check_cancelled();
      Work work = std::move(growth.pending.back());
      growth.pending.pop_back();
      split(work, growth, workspace, large);
      if (large) break;
    }
    return growth;
  }

  std::vector<Candidate> proposals(const NodeView& node, bool in_parallel) const {
    const std::size_t width = sample_.inputs.width();
    std::vector<Candidate> found;
    if (in_parallel) {
      std::vector<std::optional<Candidate>> each(width);
      context_.parallel_for(width, [&](std::size_t column) { each[column] = rule_.propose(node, column, -infinity); });
      for (auto& candidate : each) {
        if (candidate) found.push_back(std::move(*candidate));
      }
      return found;
    }
    double to_beat = -infinity;
    for (std::size_t column = 0; column < width; ++column) {
      if (auto candidate = rule_.propose(node, column, to_beat)) {
        to_beat = std::max(to_beat, candidate->merit);
        found.push_back(std::move(*candidate));
      }
    }
    return found;
  }

  void split(Work& work, Growth& growth, RowLists::Workspace& workspace, bool large) const {
    const Context& threads = large ? context_ : context_.sized_for(0);
    if (work.counts.empty() && histograms_.repays_counts(work.stretch.size())) {
      work.counts = histograms_.count(lists_.rows(work.stretch), threads);
    }
    const View view(sample_, growth.tree.nodes[work.node].outcome, work, histograms_, lists_);
    const std::optional<Candidate> chosen = rule_.choose(view, proposals(view, large));
    if (!chosen || (limits_.min_gain > 0 && chosen->gain < limits_.min_gain * root_.weight)) return;

    const auto needs_orders = [&](Stretch part) {
      return work.depth + 1 < limits_.max_depth &&
             (sample_.weights || static_cast<double>(part.size()) >= 2 * limits_.min_leaf);
    };
    const std::vector<Stretch> parts = lists_.split(work.stretch, *chosen, workspace, needs_orders, threads);
    std::vector<Outcome> outcomes;
    for (const Stretch part : parts) {
      if (part.size() == 0) throw Error("a split rule proposed a branch without rows");
      outcomes.push_back(outcome_of(sample_, lists_.rows(part)));
    }
    std::vector<Condition> tests = branch_tests(*chosen, sample_.inputs[chosen->column].variable(), outcomes);
    std::vector<Work> children;
    std::vector<Stretch> leaves;
    for (std::size_t i = 0; i < parts.size(); ++i) {
      const bool goes_on = may_split(outcomes[i], work.depth + 1);
      const std::size_t node = growth.tree.add_child(work.node, std::move(tests[i]), std::move(outcomes[i]));
      if (goes_on)
        children.push_back({node, parts[i], work.depth + 1});
      else
        leaves.push_back(parts[i]);
    }
    hand_down_counts(work, children, leaves, threads);
    std::ranges::move(children, std::back_inserter(growth.pending));
  }

  /// The largest child gets the parent's counts less those of the others.
  void hand_down_counts(Work& parent, std::vector<Work>& children, const std::vector<Stretch>& leaves,
                        const Context& threads) const {
    if (parent.counts.empty() || children.empty() || !histograms_.subtracts_exactly()) return;
    // It also goes first, and so is split last: few arrays of counts then wait at any time.
    std::swap(children[0],
              *std::ranges::max_element(children, {}, [](const Work& work) { return work.stretch.size(); }));
    const std::size_t size = children[0].stretch.size();
    if (2 * size < parent.stretch.size() || !histograms_.repays_counts(size)) return;
    for (const Stretch leaf : leaves) histograms_.subtract(parent.counts, lists_.rows(leaf), threads);
    for (Work& child : std::span(children).subspan(1)) {
      if (histograms_.repays_counts(child.stretch.size())) {
        child.counts = histograms_.count(lists_.rows(child.stretch), threads);
        std::ranges::transform(parent.counts, child.counts, parent.counts.begin(), std::minus());
      } else {
        histograms_.subtract(parent.counts, lists_.rows(child.stretch), threads);
      }
    }
    children[0].counts = std::move(parent.counts);
  }

  const Sample& sample_;
  const SplitRule& rule_;
  const Limits& limits_;
  const Context& context_;
  const Context& threads_;
  Outcome root_;
  Histograms histograms_;
  RowLists lists_;
};

}  // namespace

Tree grow(const Sample& sample, const SplitRule& rule, const Limits& limits, const Context& context) {
  return Grower(sample, rule, limits, context).grow();
}

}  // namespace assay::kit
