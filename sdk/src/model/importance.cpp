#include <algorithm>
#include <assay/model/importance.hpp>
#include <assay/predict.hpp>
#include <cmath>
#include <map>
#include <numeric>

namespace assay {
namespace {

/// The squared error, or Gini's impurity, that is removed by telling a part from the whole.
double explained(const Outcome& part, const Outcome& whole) {
  if (part.weight <= 0) return 0;
  double squares = std::pow(part.mean - whole.mean, 2);
  for (std::size_t i = 0; i < part.classes.size(); ++i)
    squares += std::pow(part.classes[i] / part.weight - whole.classes[i] / whole.weight, 2);
  return part.weight * squares;
}

struct Weigher {
  const Model& model;
  const Table& table;
  std::vector<double>& amounts;

  void spread(const Conjunction& conjunction, double amount) const {
    for (const Condition& condition : conjunction)
      amounts[condition.column] += amount / static_cast<double>(conjunction.size());
  }

  void operator()(const Tree& tree) const {
    for (const Node& node : tree.nodes) {
      for (const std::size_t child : node.children)
        amounts[tree.nodes[child].test.column] += explained(tree.nodes[child].outcome, node.outcome);
      if (node.is_leaf() && node.formula) share_formula(node);
    }
  }

  /// What a leaf's formula explains is taken to be the leaf's variance, in equal parts.
  void share_formula(const Node& leaf) const {
    const std::vector<Effect>& effects = leaf.formula.value().sum.effects;
    for (const Effect& effect : effects) credit(effect, leaf.outcome.squares / static_cast<double>(effects.size()));
  }

  void credit(const Effect& effect, double amount) const {
    if (effect.times) {
      amounts[*effect.times] += amount;
      return;
    }
    for (const Term& term : effect.terms) spread(term.when, amount / static_cast<double>(effect.terms.size()));
  }

  void operator()(const SumOfTerms& sum) const {
    const Table aligned = align(model, table);
    std::vector<double> added(sum.outputs.size());
    for (const Effect& effect : sum.effects) {
      std::vector<Outcome> moments(added.size());
      for (std::size_t row = 0; row < table.rows; ++row) {
        std::ranges::fill(added, 0);
        add_effect(effect, aligned, row, added);
        for (double& score : added) score = std::isinf(score) ? -30 : score;
        // What all classes gain alike decides nothing.
        const double common = added.size() == model.outcome.classes.size()
                                  ? std::reduce(added.begin(), added.end()) / static_cast<double>(added.size())
                                  : 0;
        for (std::size_t i = 0; i < added.size(); ++i) add(moments[i], {.weight = 1, .mean = added[i] - common});
      }
      for (std::size_t i = 0; i < added.size(); ++i) {
        if (sum.outputs[i].scores || model.task() == Task::regression) credit(effect, moments[i].squares);
      }
    }
  }

  void operator()(const RuleSet& set) const {
    for (const Rule& rule : set.rules) spread(rule.when, explained(rule.outcome, model.outcome));
  }
  void operator()(const Forest& forest) const {
    for (const Tree& tree : forest.trees) {
      if (is_packed(tree))
        (*this)(unpacked(tree, model.outcome.classes.size()));
      else
        (*this)(tree);
    }
  }
  void operator()(const Ensemble& ensemble) const {
    std::map<std::string, double> by_name;
    for (std::size_t i = 0; i < ensemble.members.size(); ++i) {
      const Model& member = ensemble.members[i];
      const std::vector<double> shares = importance(member, table);
      for (std::size_t column = 0; column < shares.size(); ++column)
        by_name[member.columns[column]->name] += std::abs(ensemble.weights[i]) * shares[column];
    }
    for (std::size_t column = 0; column < amounts.size(); ++column)
      amounts[column] = by_name[model.columns[column]->name];
  }

  void operator()(const Opaque& /*opaque*/) const {}
};

}  // namespace

std::vector<double> importance(const Model& model, const Table& table) {
  std::vector<double> amounts(model.columns.size());
  std::visit(Weigher{model, table, amounts}, model.form);
  for (std::size_t column = amounts.size(); column-- > 0;) {
    if (!model.columns[column]->formula) continue;
    const std::vector<std::size_t> sources = columns_of(*model.columns[column]->formula);
    for (const std::size_t source : sources) amounts[source] += amounts[column] / static_cast<double>(sources.size());
    amounts[column] = 0;
  }
  const double total = std::reduce(amounts.begin(), amounts.end());
  for (double& amount : amounts) amount = total > 0 ? amount / total : 0;
  return amounts;
}

}  // namespace assay
