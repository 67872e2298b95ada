#include <assay/kit/rule_sets.hpp>
#include <assay/plugin.hpp>

#include "parser.hpp"

namespace {

using namespace assay;

/// The user's answer stands even where the training rows speak against it, so the probabilities lean as far as it
/// takes.
void insist(std::vector<double>& estimate, const Rule& given, const Costs& costs) {
  if (!given.estimate.empty()) estimate = given.estimate;
  for (int step = 0; step < 1000 && given.estimate.empty() && cheapest_class(estimate, costs) != given.then; ++step) {
    for (double& share : estimate) share *= 0.98;
    estimate[given.then] += 0.02;
  }
}

class GivenRules final : public Trainer {
 public:
  static Description describe() {
    return {.name = "given-rules",
            .summary = "Your own rules, scored and compared like learned ones.",
            .inputs = {.constants = true},
            .gives = Form::rules,
            .learns = false,
            .parameters = {
                parameter(
                    "rules", Parameter::Type::texts,
                    "As assay prints them: `If age > 30 and job in {a, b} then good`. The last may be `Otherwise bad`.")
                    .required(Value::List{"If x1 <= 0.2 then 0"}),
                flag("vote", false, "All the rules that hold vote. Otherwise the first decides.")}};
  }
  explicit GivenRules(const Parameters& parameters)
      : texts_(parameters["rules"].texts()), vote_(parameters.flag("vote")) {}

  Model train(const Sample& sample, Context& /*context*/) const override {
    std::vector<Rule> given;
    std::vector<Conjunction> conjunctions;
    for (const std::string& text : texts_) conjunctions.push_back(given.emplace_back(parse_rule(text, sample)).when);
    const bool has_default = !given.empty() && given.back().when.empty();
    if (has_default) conjunctions.pop_back();
    const kit::Covers covers(sample.inputs, sample);
    RuleSet set = kit::in_order(conjunctions, covers);
    for (std::size_t i = 0; i < set.rules.size(); ++i) {
      set.rules[i].then = given[i].then;
      insist(set.rules[i].estimate, given[i], sample.costs);
    }
    if (has_default) insist(set.fallback, given.back(), sample.costs);
    if (vote_ && sample.task() == Task::regression) throw Error("rules cannot vote on a number");
    if (vote_) set.way = RuleSet::Way::votes;
    kit::test_rules(set, covers, count_events(sample));
    return {.form = std::move(set),
            .notes = {"The adjusted p treats the rules as if they had been found in these rows. For rules from "
                      "elsewhere, read the plain p."}};
  }

 private:
  std::vector<std::string> texts_;
  bool vote_;
};

}  // namespace

ASSAY_PLUGIN(GivenRules)
