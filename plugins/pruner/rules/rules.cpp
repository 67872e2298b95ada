#include <fmt/core.h>

#include <algorithm>
#include <assay/kit/pruning.hpp>
#include <assay/kit/rule_sets.hpp>
#include <assay/plugin.hpp>
#include <assay/predict.hpp>
#include <assay/print.hpp>
#include <set>

#include "selection.hpp"

namespace {

using namespace assay;

class Simplifier {
 public:
  Simplifier(const Model& model, const Sample& sample, const Parameters& parameters)
      : model_(model),
        table_(align(model, sample.inputs)),
        covers_(table_, sample),
        pessimistic_error_(parameters.number("confidence")),
        price_(parameters.number("price")),
        importances_(kit::class_importances(model.outcome, model.costs)) {
    if (size_of(model) * sample.rows() > 2'000'000'000)
      throw Error(fmt::format(
          "{} rules times {} rows is past the limit of 2 billion; make the model smaller first, as with `min-leaf`",
          size_of(model), sample.rows()));
  }

  const kit::Covers& covers() const { return covers_; }

  /// A pessimistic estimate of the rule's error on each new row.
  double risk_of(const Outcome& outcome, Code then) const {
    if (importances_.empty())
      return (outcome.squares + model_.outcome.squares / model_.outcome.weight) / std::max(outcome.weight, 1e-9);
    double weight = 0;
    for (std::size_t c = 0; c < importances_.size(); ++c) weight += outcome.classes[c] * importances_[c];
    return weight > 0
               ? pessimistic_error_(std::max(0.0, weight - outcome.classes[then] * importances_[then]), weight) / weight
               : 1;
  }

  /// Drops conditions, and single bounds, for as long as the risk on the rows of `among` does not rise.
  void generalise(Rule& rule, const kit::Bits& among) const {
    Conjunction parts;
    for (Condition condition : rule.when) {
      if (count_tests(condition) == 2) {
        parts.emplace_back(condition).high = infinity;
        condition.low = -infinity;
      }
      parts.push_back(condition);
    }
    for (bool dropped = true; dropped && parts.size() > 1;) {
      std::vector<kit::Bits> after(parts.size() + 1, among);
      for (std::size_t i = parts.size(); i-- > 0;) kit::keep_common(after[i] = after[i + 1], covers_.of(parts[i]));
      std::vector<double> risks;
      kit::Bits before = among;
      for (std::size_t i = 0; i < parts.size(); kit::keep_common(before, covers_.of(parts[i++]))) {
        kit::keep_common(after[i + 1], before);
        risks.push_back(risk_of(covers_.outcome(after[i + 1]), rule.then));
      }
      const auto best = std::ranges::min_element(risks);
      dropped = *best <= risk_of(covers_.outcome(after[0]), rule.then);
      if (dropped) parts.erase(parts.begin() + (best - risks.begin()));
    }
    rule.when.clear();
    for (const Condition& part : parts) narrow(rule.when, part);
    rule.outcome = covers_.outcome(covers_.of(rule.when));
  }

  void drop_repeats(RuleSet& set) const {
    std::set<std::pair<Code, std::string>> seen;
    std::erase_if(set.rules, [&](const Rule& rule) {
      return !seen.emplace(rule.then, to_text(rule.when, model_.columns)).second;
    });
  }

  RuleSet finish(RuleSet set, const Context& context) const {
    std::vector<double> prices;
    for (const Rule& rule : set.rules) prices.push_back(price_ * static_cast<double>(rule.when.size()));
    drop_idle_rules(set, prices, covers_, context);
    if (set.way == RuleSet::Way::ordered) {
      std::vector<Conjunction> conjunctions;
      for (Rule& rule : set.rules) conjunctions.push_back(std::move(rule.when));
      set = kit::in_order(conjunctions, covers_);
    }
    kit::test_rules(set, covers_, model_.events);
    return set;
  }

 private:
  const Model& model_;
  Table table_;
  kit::Covers covers_;
  kit::PessimisticError pessimistic_error_;
  double price_;
  std::vector<double> importances_;
};

std::vector<Parameter> shared_parameters() {
  return {number("confidence", 0.25, "Smaller drops more conditions.")
              .also_called({"confidenceFactor", "CF"})
              .between(1e-6, 0.5),
          number("price", 0.4, "The training errors that a rule must save for each of its conditions.").at_least(0)};
}

class ToRules final : public Pruner {
 public:
  static Description describe() {
    return {.name = "to-rules",
            .summary = "Turns a tree's paths into fewer and shorter rules, the surest first, as C4.5rules does.",
            .takes = {Form::tree},
            .gives = Form::rules,
            .parameters = shared_parameters()};
  }
  explicit ToRules(Parameters parameters) : parameters_(std::move(parameters)) {}

  Model prune(Model model, const Sample& sample, const Refit& /*refit*/, Context& context) const override {
    if (std::get<Tree>(model.form).nodes[0].formula)
      throw Error("a rule cannot hold a formula; export the tree `--as if-then` instead");
    const Simplifier simplifier(model, sample, parameters_);
    RuleSet set{.fallback = estimate_of({.outcome = model.outcome})};
    for (auto& [rule, answer] : rules_of(model)) {
      if (!rule.when.empty()) set.rules.push_back(std::move(rule));
    }
    context.parallel_for(set.rules.size(), [&](std::size_t i) {
      context.check_cancelled();
      simplifier.generalise(set.rules[i], simplifier.covers().all());
      if (set.rules[i].outcome.weight > 0) set.rules[i].estimate = estimate_of({.outcome = set.rules[i].outcome});
    });
    simplifier.drop_repeats(set);
    std::ranges::stable_sort(set.rules, {},
                             [&](const Rule& rule) { return simplifier.risk_of(rule.outcome, rule.then); });
    model.form = simplifier.finish(std::move(set), context);
    return model;
  }

 private:
  Parameters parameters_;
};

class PruneRules final : public Pruner {
 public:
  static Description describe() {
    return {.name = "prune-rules",
            .summary = "Drops the conditions and the rules that do not pay.",
            .takes = {Form::rules},
            .parameters = shared_parameters()};
  }
  explicit PruneRules(Parameters parameters) : parameters_(std::move(parameters)) {}

  Model prune(Model model, const Sample& sample, const Refit& /*refit*/, Context& context) const override {
    const Simplifier simplifier(model, sample, parameters_);
    RuleSet set = std::get<RuleSet>(model.form);
    if (set.way == RuleSet::Way::scores && sample.task() == Task::regression)
      throw Error("rules that add up to a number were fitted together; ask their trainer for fewer");
    kit::Bits open = simplifier.covers().all();
    for (Rule& rule : set.rules) {
      context.check_cancelled();
      // A score was fitted together with the others, for exactly these rows.
      if (set.way != RuleSet::Way::scores) simplifier.generalise(rule, open);
      if (set.way == RuleSet::Way::ordered) kit::remove(open, simplifier.covers().of(rule.when));
    }
    simplifier.drop_repeats(set);
    model.form = simplifier.finish(std::move(set), context);
    model.notes.clear();  // They are about the rules as they were.
    return model;
  }

 private:
  Parameters parameters_;
};

}  // namespace

ASSAY_PLUGIN(ToRules, PruneRules)
