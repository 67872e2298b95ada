#include <algorithm>
#include <assay/model/model.hpp>
#include <cmath>
#include <set>

namespace assay {
namespace {

/// The cuts and categories that some conditions name. One that is shared, as by neighbouring ranges, is read once.
class Names {
 public:
  void add(const Condition& condition) {
    if (condition.is_equality() || condition.takes_no_value() || condition.takes_every_value()) {
      named_.emplace(condition.column, condition.high);
      return;
    }
    for (const Code level : condition.levels) named_.emplace(condition.column, level);
    for (const double cut : {condition.low, condition.high}) {
      if (std::isfinite(cut)) named_.emplace(condition.column, cut);
    }
  }

  void add(const Conjunction& conjunction) {
    for (const Condition& condition : conjunction) add(condition);
  }

  std::size_t count() const { return named_.size(); }

 private:
  std::set<std::pair<std::size_t, double>> named_;
};

std::size_t count_coefficients(const Term& term, const SumOfTerms& sum) {
  const bool has_classes =
      std::ranges::any_of(sum.outputs, [](const Output& output) { return output.scores.has_value(); });
  std::size_t count = 0;
  for (std::size_t i = 0; i < sum.outputs.size() && !term.is_baseline; ++i)
    count += term.coefficients[i] != 0 && (sum.outputs[i].scores || !has_classes) ? 1 : 0;
  return count;
}

std::size_t length(const SumOfTerms& sum) {
  std::size_t total = count_coefficients(sum.intercept, sum);
  for (const Effect& effect : sum.effects) {
    Names names;
    for (const Term& term : effect.terms) {
      total += count_coefficients(term, sum);
      if (!term.is_baseline) names.add(term.when);
    }
    total += names.count();
  }
  return total;
}

/// The branch that would take longest to name goes without saying.
std::size_t length_of_split(const Tree& tree, const Node& node) {
  const auto listed = [&](std::size_t child) { return tree.nodes[child].test.levels.size(); };
  const std::size_t rest = std::ranges::max(node.children, {}, listed);
  Names names;
  for (const std::size_t child : node.children) {
    if (child != rest) names.add(tree.nodes[child].test);
  }
  return names.count();
}

std::size_t length(const Tree& tree) {
  std::size_t total = 0;
  for (const Node& node : tree.nodes) {
    if (!node.is_leaf())
      total += length_of_split(tree, node);
    else
      total += node.formula ? length(node.formula->sum) : 1;
  }
  return total;
}

/// The default is an answer too.
std::size_t length(const RuleSet& set) {
  std::size_t total = 1;
  for (const Rule& rule : set.rules) {
    Names names;
    names.add(rule.when);
    total += 1 + names.count();
  }
  return total;
}

std::size_t length(const Forest& forest) {
  std::size_t total = forest.starts.size();
  for (const Tree& tree : forest.trees) total += length(tree);
  return total;
}

std::size_t length(const Ensemble& ensemble) {
  std::size_t total = ensemble.offsets.size();
  for (const Model& member : ensemble.members) total += length_of(member);
  return total;
}

std::size_t length(const Opaque& opaque) { return opaque.size.value_or(0); }

}  // namespace

std::size_t length_of(const Model& model) {
  std::size_t total = std::visit([](const auto& form) { return length(form); }, model.form);
  for (const auto& column : model.columns) {
    if (!column->formula) continue;
    visit_nodes(*column->formula, [&](const Expression& node) {
      total += node.operation == Operation::number || node.operation == Operation::text ? 1 : 0;
    });
  }
  return total;
}

}  // namespace assay
