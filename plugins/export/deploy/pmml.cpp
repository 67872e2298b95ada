#include <fmt/format.h>

#include <algorithm>
#include <assay/error.hpp>
#include <assay/text.hpp>
#include <cmath>
#include <map>
#include <pugixml.hpp>
#include <set>

#include "common.hpp"

namespace deploy {
namespace {

using namespace assay;
using Xml = pugi::xml_node;

Xml add(Xml parent, const char* name, const std::vector<std::pair<const char*, std::string>>& attributes = {}) {
  Xml node = parent.append_child(name);
  for (const auto& [key, value] : attributes) node.append_attribute(key) = value.c_str();
  return node;
}

Xml add_apply(Xml parent, const std::string& function) { return add(parent, "Apply", {{"function", function}}); }
void constant(Xml parent, double number) {
  add(parent, "Constant", {{"dataType", "double"}}).text() = exact_text(number).c_str();
}

/// Some scorers misread the escapes in a Constant.
void constant(Xml parent, const std::string& text) {
  const pugi::xml_node_type type =
      text.find_first_of("<>&") == std::string::npos ? pugi::node_pcdata : pugi::node_cdata;
  add(parent, "Constant", {{"dataType", "string"}}).append_child(type).set_value(text.c_str());
}

[[noreturn]] void refuse(const std::string& what) {
  throw Error("PMML cannot express " + what + " exactly; `--as sql` can");
}

/// A condition as tests of which all must hold, apart from what it says of missing cells.
struct Comparison {
  std::string name;
  double number = 0;
  std::vector<std::string> texts;
};

std::vector<Comparison> comparisons_of(const Condition& condition, const Variable& variable) {
  if (variable.type == Type::ordered) {
    // Spelt out so that a value outside the order goes with the missing ones, whatever the scorer takes it for.
    Condition listed = Condition::among(0, {});
    for (Code level = 0; level < variable.levels.size(); ++level) {
      if (condition.holds(level) != condition.missing) listed.levels.push_back(level);
    }
    if (listed.levels.empty()) return {{condition.missing ? "isNotMissing" : "isMissing"}};
    return {{condition.missing ? "isNotIn" : "isIn", 0, listed_texts(listed, variable)}};
  }

  if (condition.takes_no_value() || condition.takes_every_value())
    return {{condition.takes_no_value() ? "isMissing" : "isNotMissing"}};
  if (variable.type != Type::numeric)
    return {{condition.test == Condition::Test::except ? "isNotIn" : "isIn", 0, listed_texts(condition, variable)}};
  if (condition.is_equality()) return {{"equal", condition.high}};
  std::vector<Comparison> both;
  if (condition.low > -infinity) both.push_back({"greaterThan", condition.low});
  if (condition.high < infinity) both.push_back({"lessOrEqual", condition.high});
  return both;
}

bool exclude_each_other(const Conjunction& a, Conjunction both) {
  for (const Condition& condition : a) narrow(both, condition);
  return std::ranges::any_of(
      both, [](const Condition& condition) { return condition.takes_no_value() && !condition.missing; });
}

bool has_overlaps(const Effect& effect) {
  // Thousands of categories are too many to compare in pairs.
  std::set<Code> categories;
  const auto is_new_category = [&](const Term& term) {
    return term.when.size() == 1 && term.when[0].levels.size() == 1 &&
           term.when[0] == Condition::is(effect.terms[0].when[0].column, term.when[0].levels[0]) &&
           categories.insert(term.when[0].levels[0]).second;
  };
  for (auto term = std::ranges::find_if_not(effect.terms, is_new_category); term != effect.terms.end(); ++term) {
    if (!std::all_of(effect.terms.begin(), term,
                     [&](const Term& other) { return exclude_each_other(other.when, term->when); }))
      return true;
  }
  return false;
}

class Writer {
 public:
  Writer(const Model& model, Xml root)
      : model_(model), root_(root), has_classes_(model.task() == Task::classification) {
    add(add(root, "Header"), "Application", {{"name", "assay"}});
    const Xml dictionary = add(root, "DataDictionary");
    for (const auto& variable : inputs_of(model)) declare(dictionary, *variable, false);
    declare(dictionary, *model.target, true);
    derived_ = add(root, "TransformationDictionary");
    for (const auto& variable : inputs_of(model)) {
      if (!missing_codes(*variable).empty()) derive_decoded(*variable);
    }
    for (const auto& variable : model.columns) {
      if (!variable->factors.empty()) derive_product(*variable);
    }
  }

  void operator()(const Tree& tree) {
    Xml top = open("TreeModel");
    top.append_attribute("missingValueStrategy") = "none";
    for (std::vector<std::tuple<std::size_t, Xml, bool>> pending{{0, add(top, "Node"), false}}; !pending.empty();) {
      const auto [index, element, is_tested] = pending.back();
      pending.pop_back();
      const Node& node = tree.nodes[index];
      if (node.formula) refuse("a tree with formulas");
      predicate(element, is_tested ? Conjunction{node.test} : Conjunction());
      answer(element, estimate_of(node), node.outcome.weight);
      const std::vector<std::size_t> children = children_in_order(tree, index);
      for (const std::size_t child : children)
        pending.emplace_back(child, add(element, "Node"), child != children.back());
    }
  }

  /// An ordered set is a tree of one level, where the first child that holds answers; RuleSetModel has no
  /// probabilities for its default. Votes and scores are sums of indicators.
  void operator()(const RuleSet& set) {
    if (set.way == RuleSet::Way::ordered) {
      const Xml top = add(open("TreeModel"), "Node");
      predicate(top, {});
      answer(top, set.fallback, model_.outcome.weight);
      for (std::size_t i = 0; i <= set.rules.size(); ++i) {
        const Rule rule =
            i < set.rules.size() ? set.rules[i] : Rule{.outcome = model_.outcome, .estimate = set.fallback};
        const Xml node = add(top, "Node");
        predicate(node, rule.when);
        answer(node, rule.estimate, rule.outcome.weight);
      }
      return;
    }
    const bool scores = set.way == RuleSet::Way::scores;
    std::vector<double> starts = set.fallback;
    for (double& start : starts) start = scores ? std::log(start) : start;
    const std::vector<Xml> tables = open_regression(scores ? "softmax" : "simplemax", starts);
    for (const Rule& rule : set.rules) predictor(tables[rule.then], indicator(rule.when), rule.weight);
  }

  void operator()(const SumOfTerms& sum) {
    const auto by_table = [&](const std::vector<double>& coefficients) {
      std::vector<double> placed(std::max<std::size_t>(model_.target->levels.size(), 1));
      for (std::size_t i = 0; i < coefficients.size(); ++i) {
        if (sum.outputs[i].scores || !has_classes_) placed[sum.outputs[i].scores.value_or(0)] = coefficients[i];
      }
      // Scorers take the exponent of a score as it is, so each is given as its lead over the first class's.
      if (const double first = placed[0]; has_classes_)
        std::ranges::for_each(placed, [&](double& value) { value -= first; });
      return placed;
    };
    std::vector<double> starts = by_table(sum.intercept.coefficients);
    std::vector<std::pair<std::string, std::vector<double>>> predictors;
    for (const Effect& effect : sum.effects) {
      const std::vector<double> otherwise = by_table(effect.otherwise);
      if (has_overlaps(effect)) refuse("terms that overlap");
      for (const Term& term : effect.terms) {
        if (effect.times && !term.when.empty()) refuse("a slope that depends on a condition");
        predictors.emplace_back(effect.times ? or_zero(*effect.times) : indicator(term.when),
                                by_table(term.coefficients));
        // What an unknown cell adds goes into the constant, so each term takes it off again.
        if (effect.times)
          predictors.emplace_back(indicator({Condition::is_missing(*effect.times)}), otherwise);
        else
          std::ranges::transform(predictors.back().second, otherwise, predictors.back().second.begin(), std::minus());
      }
      if (!effect.times) std::ranges::transform(starts, otherwise, starts.begin(), std::plus());
    }
    const std::vector<Xml> tables = open_regression(has_classes_ ? "softmax" : "none", starts);
    for (const auto& [field, coefficients] : predictors) {
      for (std::size_t i = 0; i < tables.size(); ++i) predictor(tables[i], field, coefficients[i]);
    }
  }

  template <class Other>
  void operator()(const Other& /*form*/) const {
    refuse("this kind of model");
  }

 private:
  static void declare(Xml dictionary, const Variable& variable, bool is_target) {
    if (variable.is_date) refuse("dates as assay counts them");
    const bool numeric = variable.type == Type::numeric;
    const Xml field = add(dictionary, "DataField",
                          {{"name", variable.name},
                           {"optype", numeric ? "continuous" : "categorical"},
                           {"dataType", numeric ? "double" : "string"}});
    for (const std::string& value : is_target ? variable.levels : listed_texts({}, variable))
      add(field, "Value", {{"value", value}});
    if (is_target) return;
    for (const std::string& text : numeric ? variable.notation.missing : missing_texts(variable))
      add(field, "Value", {{"value", text}, {"property", "missing"}});
  }

  Xml derive(const std::string& name) const {
    return add(derived_, "DerivedField", {{"name", name}, {"optype", "continuous"}, {"dataType", "double"}});
  }
  std::string next_name() { return fmt::format("assay term {}", ++terms_); }

  void field(Xml parent, std::size_t column, double fill = missing_number) const {
    const std::string& name = model_.columns[column]->name;
    Xml reference = add(parent, "FieldRef", {{"field", decoded_.contains(name) ? decoded_.at(name) : name}});
    if (!std::isnan(fill)) reference.append_attribute("mapMissingTo") = exact_text(fill).c_str();
  }

  /// Some scorers apply a number's missing codes in predicates but not in expressions.
  void derive_decoded(const Variable& variable) {
    const Xml choice = add_apply(derive(decoded_[variable.name] = next_name()), "if");
    const Xml test = add_apply(choice, "isNotIn");
    add(test, "FieldRef", {{"field", variable.name}});
    for (const double code : missing_codes(variable)) constant(test, code);
    add(choice, "FieldRef", {{"field", variable.name}});
  }

  void derive_product(const Variable& variable) const {
    Xml parent = derive(variable.name);
    for (const Factor& factor : variable.factors) {
      if (&factor != &variable.factors.back()) parent = add_apply(parent, "*");
      const Xml power = add_apply(parent, "pow");
      field(power, factor.column, factor.fill);
      constant(power, factor.power);
    }
  }

  std::string or_zero(std::size_t column) {
    std::string name = next_name();
    field(derive(name), column, 0);
    return name;
  }

  /// A field that is 1 where the conjunction holds, and else 0.
  std::string indicator(const Conjunction& conjunction) {
    std::string& name = indicators_[conjunction];
    if (!name.empty()) return name;
    name = next_name();
    Xml parent = derive(name);
    if (conjunction.empty()) constant(parent, 1);
    for (const Condition& condition : conjunction) {
      if (&condition != &conjunction.back()) parent = add_apply(parent, "*");
      const Xml by_presence = add_apply(parent, "if");
      field(add_apply(by_presence, "isMissing"), condition.column);
      constant(by_presence, condition.missing ? 1 : 0);
      const Xml by_value = add_apply(by_presence, "if");
      const std::vector<Comparison> tests = comparisons_of(condition, *model_.columns[condition.column]);
      const Xml all = tests.size() > 1 ? add_apply(by_value, "and") : by_value;
      for (const Comparison& test : tests) {
        const Xml call = add_apply(all, test.name);
        field(call, condition.column);
        if (!test.name.starts_with("is")) constant(call, test.number);
        for (const std::string& text : test.texts) constant(call, text);
      }
      constant(by_value, 1);
      constant(by_value, 0);
    }
    return name;
  }

  static void compare(Xml parent, const std::string& name, const Comparison& test) {
    if (test.texts.empty()) {
      Xml simple = add(parent, "SimplePredicate", {{"field", name}, {"operator", test.name}});
      if (!test.name.starts_with("is")) simple.append_attribute("value") = exact_text(test.number).c_str();
      return;
    }
    // Scorers differ on the escapes in an Array, so each text is compared on its own.
    const bool among = test.name == "isIn";
    const Xml any =
        test.texts.size() > 1 ? add(parent, "CompoundPredicate", {{"booleanOperator", among ? "or" : "and"}}) : parent;
    for (const std::string& text : test.texts)
      add(any, "SimplePredicate", {{"field", name}, {"operator", among ? "equal" : "notEqual"}, {"value", text}});
  }

  void predicate(Xml parent, const Conjunction& conjunction) {
    if (conjunction.empty()) add(parent, "True");
    if (conjunction.size() > 1) parent = add(parent, "CompoundPredicate", {{"booleanOperator", "and"}});
    for (const Condition& condition : conjunction) {
      const Variable& variable = *model_.columns[condition.column];
      // In a predicate, some scorers cannot tell a new category from a missing cell. In an expression they can.
      if (variable.type == Type::nominal && (condition.test != Condition::Test::among) != condition.missing) {
        compare(parent, indicator({condition}), {"equal", 1});
        continue;
      }
      const Xml either = add(parent, "CompoundPredicate", {{"booleanOperator", condition.missing ? "or" : "and"}});
      compare(either, variable.name, {condition.missing ? "isMissing" : "isNotMissing"});
      const std::vector<Comparison> tests = comparisons_of(condition, variable);
      const Xml all = tests.size() > 1 ? add(either, "CompoundPredicate", {{"booleanOperator", "and"}}) : either;
      for (const Comparison& test : tests) compare(all, variable.name, test);
    }
  }

  void answer(Xml node, const std::vector<double>& estimate, double rows) const {
    const std::vector<std::string>& levels = model_.target->levels;
    node.append_attribute("score") =
        (has_classes_ ? levels[cheapest_class(estimate, model_.costs)] : exact_text(estimate[0])).c_str();
    node.append_attribute("recordCount") = exact_text(rows).c_str();
    for (std::size_t c = 0; c < levels.size(); ++c)
      add(node, "ScoreDistribution",
          {{"value", levels[c]},
           {"recordCount", exact_text(rows * estimate[c])},
           {"probability", exact_text(estimate[c])}});
  }

  Xml open(const char* kind) const {
    const Xml element = add(root_, kind, {{"functionName", has_classes_ ? "classification" : "regression"}});
    const Xml schema = add(element, "MiningSchema");
    for (const auto& variable : inputs_of(model_))
      add(schema, "MiningField",
          {{"name", variable->name},
           {"invalidValueTreatment", variable->type == Type::nominal ? "asIs" : "asMissing"}});
    add(schema, "MiningField", {{"name", model_.target->name}, {"usageType", "target"}});
    const Xml output = add(element, "Output");
    add(output, "OutputField",
        {{"name", "prediction"}, {"feature", "predictedValue"}, {"dataType", has_classes_ ? "string" : "double"}});
    for (const std::string& level : model_.target->levels)
      add(output, "OutputField",
          {{"name", "p(" + level + ")"}, {"feature", "probability"}, {"value", level}, {"dataType", "double"}});
    return element;
  }

  static std::string finite(double number) {
    if (!std::isfinite(number)) refuse("a class that is ruled out");
    return exact_text(number);
  }

  std::vector<Xml> open_regression(const char* normalization, const std::vector<double>& starts) const {
    if (!model_.costs.empty()) refuse("a sum that answers by the costs of errors");
    Xml element = open("RegressionModel");
    element.append_attribute("normalizationMethod") = normalization;
    std::vector<Xml> tables;
    for (std::size_t c = 0; c < starts.size(); ++c) {
      tables.push_back(add(element, "RegressionTable", {{"intercept", finite(starts[c])}}));
      if (has_classes_) tables.back().append_attribute("targetCategory") = model_.target->levels[c].c_str();
    }
    return tables;
  }

  static void predictor(Xml table, const std::string& name, double coefficient) {
    if (coefficient != 0) add(table, "NumericPredictor", {{"name", name}, {"coefficient", finite(coefficient)}});
  }

  const Model& model_;
  Xml root_;
  bool has_classes_;
  Xml derived_;
  std::size_t terms_ = 0;
  std::map<Conjunction, std::string> indicators_;
  std::map<std::string, std::string> decoded_;
};

}  // namespace

void write_pmml(const Model& model, std::ostream& out) {
  pugi::xml_document document;
  std::visit(Writer(model, add(document, "PMML", {{"xmlns", "http://www.dmg.org/PMML-4_4"}, {"version", "4.4"}})),
             model.form);
  document.save(out, " ");
}

}  // namespace deploy
