#include <fmt/format.h>

#include <assay/print.hpp>
#include <assay/text.hpp>
#include <cmath>

namespace assay {

/// Enough for the probabilities to come out right by hand.
constexpr int weight_digits = 5;

RuleFigures figures_of(const Rule& rule, const Model& model) {
  RuleFigures figures{.covered = rule.outcome.weight};
  if (model.task() == Task::regression) return figures;
  figures.correct = rule.outcome.classes[rule.then];
  figures.precision = figures.correct / figures.covered;
  figures.completeness = figures.correct / model.outcome.classes[rule.then];
  figures.lift = figures.completeness * model.outcome.weight / figures.covered;
  return figures;
}

std::string answer_text(const Rule& rule, const Model& model) {
  if (rule.estimate.empty() && model.task() == Task::regression)
    return (rule.weight < 0 ? "" : "+") + rounded_text(rule.weight, weight_digits + 1);
  return model.task() == Task::regression ? answer_text(Node{.estimate = rule.estimate}, model)
                                          : model.target->levels[rule.then];
}

std::vector<std::pair<Rule, std::string>> rules_of(const Model& model) {
  std::vector<std::pair<Rule, std::string>> rules;
  if (const auto* set = std::get_if<RuleSet>(&model.form)) {
    for (const Rule& rule : set->rules) rules.emplace_back(rule, answer_text(rule, model));
    return rules;
  }
  const Tree& tree = std::get<Tree>(model.form);
  const std::vector<std::size_t> parents = parents_of(tree);
  for (const std::size_t index : preorder(tree)) {
    const Node& leaf = tree.nodes[index];
    if (!leaf.is_leaf()) continue;
    Rule rule{path_to(tree, parents, index), 0, leaf.outcome, estimate_of(leaf)};
    if (model.task() == Task::classification) {
      rule.then = cheapest_class(rule.estimate, model.costs);
      // The test counts rows, and with weights a tree does not know each class's.
      if (model.outcome.weight == static_cast<double>(model.outcome.rows))
        test_rule(rule, rule.outcome, model.outcome, model.events);
    }
    rules.emplace_back(std::move(rule), answer_text(leaf, model));
  }
  return rules;
}

std::string rule_text(const Rule& rule, const Model& model, const std::string& answer) {
  const RuleFigures figures = figures_of(rule, model);
  std::string text = fmt::format("If {} then {} {} {}  ({} {}", to_text(rule.when, model.columns), model.target->name,
                                 rule.estimate.empty() && model.task() == Task::regression ? "changes by" : "=", answer,
                                 rounded_text(figures.covered), figures.covered == 1 ? "row" : "rows");
  if (!std::isnan(figures.lift)) {
    text += fmt::format(", precision {}%, completeness {}%, lift {}", rounded_text(100 * figures.precision, 3),
                        rounded_text(100 * figures.completeness, 3), rounded_text(figures.lift, 3));
  }
  if (!std::isnan(rule.p_adjusted)) {
    text += fmt::format(", adjusted p {}: {}", p_text(rule.p_adjusted),
                        rule.p_adjusted < 0.05 ? "significant" : "could be chance");
  }
  return printable(text + ")");
}

std::string form_text(const RuleSet& set, const Model& model) {
  if (set.way == RuleSet::Way::scores && model.task() == Task::regression) {
    std::string text = printable(fmt::format("{} starts at {}, and each rule that holds adds to it.",
                                             model.target->name, answer_text(Node{.estimate = set.fallback}, model))) +
                       "\n\n";
    for (const Rule& rule : set.rules) text += rule_text(rule, model, answer_text(rule, model)) + "\n";
    return text;
  }
  constexpr std::array ways{"The first rule that holds decides.", "The rules that hold vote, and the most votes win.",
                            "Each rule that holds multiplies the odds of its class."};
  std::string text = std::string(ways.at(static_cast<std::size_t>(set.way))) + "\n\n";
  for (const Rule& rule : set.rules) {
    std::string answer = answer_text(rule, model);
    if (set.way == RuleSet::Way::scores)
      answer += " with odds times " + rounded_text(std::exp(rule.weight), weight_digits);
    if (set.way == RuleSet::Way::votes && rule.weight != 1)
      answer += " with " + rounded_text(rule.weight, weight_digits) + " votes";
    text += rule_text(rule, model, answer) + "\n";
  }
  text += printable(
      fmt::format("Otherwise {} = {}", model.target->name, answer_text(Node{.estimate = set.fallback}, model)));
  if (set.way != RuleSet::Way::ordered) {
    std::vector<std::string> shares;
    for (std::size_t i = 0; i < set.fallback.size(); ++i)
      shares.push_back(model.target->levels[i] + " " + rounded_text(set.fallback[i], weight_digits));
    text += printable((set.way == RuleSet::Way::scores ? "  (the odds start at " : "  (the votes start at ") +
                      join(shares, " : ") + ")");
  }
  return text + "\n";
}

}  // namespace assay
