#include <fmt/format.h>

#include <algorithm>
#include <assay/error.hpp>
#include <assay/kit/exports.hpp>
#include <assay/plugin.hpp>
#include <assay/text.hpp>
#include <cmath>
#include <map>
#include <pugixml.hpp>
#include <set>

#include "pmml_fields.hpp"

namespace deploy {
namespace {

using namespace assay;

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
      : model_(model), root_(root), has_classes_(model.task() == Task::classification), fields_(model, root) {}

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
      const std::vector<std::size_t> children = kit::children_in_order(tree, index);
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
    const bool scores = set.way == RuleSet::Way::scores && has_classes_;
    std::vector<double> starts = set.fallback;
    for (double& start : starts) start = scores ? std::log(start) : start;
    const std::vector<Xml> tables = open_regression(scores ? "softmax" : (has_classes_ ? "simplemax" : "none"), starts);
    for (const Rule& rule : set.rules) predictor(tables[rule.then], fields_.indicator(rule.when), rule.weight);
  }

  void operator()(const SumOfTerms& sum) {
    const auto by_table = [&](const std::vector<double>& coefficients) {
      std::vector<double> placed(std::max<std::size_t>(model_.target->levels.size(), 1));
      for (std::size_t i = 0; i < coefficients.size(); ++i) {
        if (sum.outputs[i].scores || !has_classes_) placed[sum.outputs[i].scores.value_or(0)] = coefficients[i];
      }
      // Each score is given as its lead over the first class's.
      if (const double first = placed[0]; has_classes_)
        std::ranges::for_each(placed, [&](double& value) { value -= first; });
      return placed;
    };
    std::vector<double> starts = by_table(sum.intercept.coefficients);
    Predictors predictors;
    for (const Effect& effect : sum.effects) {
      const std::vector<double> otherwise = by_table(effect.otherwise);
      if (has_overlaps(effect)) refuse("terms that overlap");
      for (const Term& term : effect.terms) {
        const std::string field =
            effect.times ? fields_.or_zero(*effect.times, term.when) : fields_.indicator(term.when);
        predictors.emplace_back(field, by_table(term.coefficients));
        // What an unknown cell adds goes into the constant, so each term takes it off again.
        Conjunction applies = term.when;
        if (effect.times) {
          applies.push_back(Condition::is_present(*effect.times));
          predictors.emplace_back(fields_.indicator(applies), std::vector<double>(otherwise.size()));
        }
        std::ranges::transform(predictors.back().second, otherwise, predictors.back().second.begin(), std::minus());
      }
      std::ranges::transform(starts, otherwise, starts.begin(), std::plus());
    }
    // Scorers take the exponential of a score as it is, and a slope can make that overflow.
    if (has_classes_ && std::ranges::any_of(sum.effects, [](const Effect& effect) { return effect.times.has_value(); }))
      predictors.emplace_back(fields_.highest(starts, predictors), std::vector<double>(starts.size(), -1));
    constexpr std::array links{"none", "exp", "logit"};
    const std::vector<Xml> tables =
        open_regression(has_classes_ ? "softmax" : links.at(static_cast<std::size_t>(sum.link)), starts);
    for (const auto& [field, coefficients] : predictors) {
      for (std::size_t i = 0; i < tables.size(); ++i) predictor(tables[i], field, coefficients[i]);
    }
  }

  template <class Other>
  void operator()(const Other& /*form*/) const {
    refuse("this kind of model");
  }

 private:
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
      const std::string& field = fields_.of(condition.column);
      const Xml either = add(parent, "CompoundPredicate", {{"booleanOperator", condition.missing ? "or" : "and"}});
      compare(either, field, {condition.missing ? "isMissing" : "isNotMissing"});
      const std::vector<Comparison> tests = comparisons_of(condition, variable);
      const Xml all = tests.size() > 1 ? add(either, "CompoundPredicate", {{"booleanOperator", "and"}}) : either;
      for (const Comparison& test : tests) compare(all, field, test);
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

  Xml open(const char* kind) {
    const Xml element = add(root_, kind, {{"functionName", has_classes_ ? "classification" : "regression"}});
    const Xml schema = add(element, "MiningSchema");
    for (const auto& variable : inputs_of(model_))
      add(schema, "MiningField",
          {{"name", variable->name},
           {"invalidValueTreatment", variable->type == Type::numeric ? "asMissing" : "asIs"}});
    add(schema, "MiningField", {{"name", model_.target->name}, {"usageType", "target"}});
    const Xml output = add(element, "Output");
    add(output, "OutputField",
        {{"name", fields_.claim("prediction")},
         {"feature", "predictedValue"},
         {"dataType", has_classes_ ? "string" : "double"}});
    for (const std::string& level : model_.target->levels)
      add(output, "OutputField",
          {{"name", fields_.claim("p(" + level + ")")},
           {"feature", "probability"},
           {"value", level},
           {"dataType", "double"}});
    return element;
  }

  static std::string finite(double number) {
    if (!std::isfinite(number)) refuse("a class that is ruled out");
    return exact_text(number);
  }

  std::vector<Xml> open_regression(const char* normalization, const std::vector<double>& starts) {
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
  Fields fields_;
};

struct Pmml final : Exporter {
  static Description describe() {
    return {.name = "pmml",
            .summary = "The model in PMML 4.4, where that can express it exactly.",
            .takes = {Form::tree, Form::terms, Form::rules}};
  }

  void write(const Model& trained, std::ostream& out) const override {
    Model model = trained;
    drop_unused_categories(model, 0);
    pugi::xml_document document;
    const Xml root = add(document, "PMML", {{"xmlns", "http://www.dmg.org/PMML-4_4"}, {"version", "4.4"}});
    add(add(root, "Header"), "Application", {{"name", "assay"}});
    std::visit(Writer(model, root), model.form);
    document.save(out, " ");
  }
};

}  // namespace
}  // namespace deploy

ASSAY_PLUGIN(deploy::Pmml)
