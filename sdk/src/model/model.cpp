#include <algorithm>
#include <assay/model/model.hpp>
#include <set>

namespace assay {
namespace {

std::size_t size_of(const Tree& tree) { return count_leaves(tree); }
std::size_t size_of(const SumOfTerms& sum) { return count_terms(sum); }

std::size_t size_of(const RuleSet& set) { return set.rules.size(); }
std::size_t size_of(const Opaque& opaque) { return opaque.size.value_or(0); }

std::size_t size_of(const Forest& forest) {
  std::size_t total = 0;
  for (const Tree& tree : forest.trees) total += count_leaves(tree);
  return total;
}

template <class Measure>
std::size_t sum_over_members(const Ensemble& ensemble, const Measure& measure) {
  std::size_t total = 0;
  for (const Model& member : ensemble.members) total += measure(member);
  return total;
}

std::size_t size_of(const Ensemble& ensemble) { return sum_over_members(ensemble, assay::size_of); }
std::size_t count_conditions(const Ensemble& ensemble) { return sum_over_members(ensemble, assay::count_conditions); }

std::size_t count_conditions(const Tree& tree) {
  std::vector<std::size_t> on_path(tree.nodes.size());
  std::size_t total = 0;
  for (std::size_t node = 0; node < tree.nodes.size(); ++node) {
    for (const std::size_t child : tree.nodes[node].children) {
      on_path[child] = on_path[node] + count_tests(tree.nodes[child].test);
    }
    if (tree.nodes[node].is_leaf()) total += on_path[node];
  }
  return total;
}

std::size_t count_conditions(const SumOfTerms& sum) {
  std::size_t total = 0;
  for (const Effect& effect : sum.effects) {
    for (const Term& term : effect.terms) {
      for (const Condition& condition : term.when) total += term.is_baseline ? 0 : count_tests(condition);
    }
  }
  return total;
}

std::size_t count_conditions(const RuleSet& set) {
  std::size_t total = 0;
  for (const Rule& rule : set.rules) {
    for (const Condition& condition : rule.when) total += count_tests(condition);
  }
  return total;
}

std::size_t count_conditions(const Forest& forest) {
  std::size_t total = 0;
  for (const Tree& tree : forest.trees) total += count_conditions(tree);
  return total;
}

std::size_t count_conditions(const Opaque& /*opaque*/) { return 0; }

struct PartVisitor {
  const std::function<void(Condition&)>& on_condition;
  const std::function<void(Effect&)>& on_effect;

  void operator()(SumOfTerms& sum) const {
    for (Effect& effect : sum.effects) {
      on_effect(effect);
      for (Term& term : effect.terms) {
        for (Condition& condition : term.when) on_condition(condition);
      }
    }
  }

  void operator()(RuleSet& set) const {
    for (Rule& rule : set.rules) std::ranges::for_each(rule.when, std::cref(on_condition));
  }

  void operator()(Forest& forest) const { std::ranges::for_each(forest.trees, *this); }
  void operator()(Opaque& /*opaque*/) const {}
  void operator()(Ensemble& /*ensemble*/) const {}  // Its members have columns of their own.

  void operator()(Tree& tree) const {
    for (std::size_t i = 0; i < tree.nodes.size(); ++i) {
      Node& node = tree.nodes[i];
      if (i > 0) on_condition(node.test);
      if (node.formula) (*this)(node.formula->sum);
    }
  }
};

void visit_column_numbers(Model& model, const std::function<void(std::size_t&)>& visit) {
  visit_parts(
      model, [&](Condition& condition) { visit(condition.column); },
      [&](Effect& effect) {
        if (effect.times) visit(*effect.times);
      });
}

}  // namespace

std::size_t size_of(const Model& model) {
  return std::visit([](const auto& form) { return size_of(form); }, model.form);
}

std::size_t count_conditions(const Model& model) {
  return std::visit([](const auto& form) { return count_conditions(form); }, model.form);
}

void visit_parts(Model& model, const std::function<void(Condition&)>& on_condition,
                 const std::function<void(Effect&)>& on_effect) {
  std::visit(PartVisitor{on_condition, on_effect}, model.form);
}

Variables inputs_of(const Model& model) {
  Variables inputs = model.columns;
  std::erase_if(inputs, [](const auto& variable) { return variable->formula != nullptr; });
  return inputs;
}

bool needs_plugin(const Model& model) {
  bool is_opaque = form_of(model) == Form::opaque;
  for (const auto& column : model.columns) {
    if (column->formula)
      visit_nodes(*column->formula, [&](const Expression& node) { is_opaque = is_opaque || node.call; });
  }
  const auto* ensemble = std::get_if<Ensemble>(&model.form);
  return is_opaque || (ensemble != nullptr && std::ranges::any_of(ensemble->members, needs_plugin));
}

std::size_t add_derived_column(Model& model, const Derived& derived) {
  model.columns.push_back(std::make_shared<Variable>(
      Variable{.name = derived.name, .formula = std::make_shared<Expression>(derived.expression)}));
  return model.columns.size() - 1;
}

void drop_unused_columns(Model& model) {
  std::vector<bool> used(model.columns.size(), form_of(model) == Form::opaque);
  visit_column_numbers(model, [&](const std::size_t& column) { used[column] = true; });
  if (const auto* ensemble = std::get_if<Ensemble>(&model.form)) {
    std::set<std::string> names;
    for (const Model& member : ensemble->members) {
      for (const auto& input : inputs_of(member)) names.insert(input->name);
    }
    for (std::size_t column = 0; column < used.size(); ++column)
      used[column] = !model.columns[column]->formula && names.contains(model.columns[column]->name);
  }
  for (std::size_t column = used.size(); column-- > 0;) {
    if (!used[column] || !model.columns[column]->formula) continue;
    for (const std::size_t earlier : columns_of(*model.columns[column]->formula)) used[earlier] = true;
  }
  std::vector<std::size_t> new_number(used.size());
  Variables kept;
  for (std::size_t column = 0; column < used.size(); ++column) {
    if (!used[column]) continue;
    new_number[column] = kept.size();
    kept.push_back(model.columns[column]);
    if (!kept.back()->formula) continue;
    Expression formula = *kept.back()->formula;
    rewrite_nodes(formula, [&](Expression& node) {
      node.column = node.operation == Operation::column ? new_number[node.column] : 0;
    });
    Variable derived = *kept.back();
    derived.formula = std::make_shared<Expression>(std::move(formula));
    kept.back() = std::make_shared<Variable>(std::move(derived));
  }
  model.columns = std::move(kept);
  visit_column_numbers(model, [&](std::size_t& column) { column = new_number[column]; });
}

}  // namespace assay
