#include <algorithm>
#include <assay/kit/distillation.hpp>
#include <assay/kit/rule_sets.hpp>
#include <assay/kit/screening.hpp>
#include <assay/kit/term_search.hpp>
#include <assay/plugin.hpp>
#include <cmath>
#include <numeric>

namespace {

using namespace assay;

/// See `kit::DistillationOptions`.
constexpr double teacher_share = 0.8;
constexpr std::size_t distilled_rows = 2000;
/// In log-likelihood, for each rule, cut and category.
constexpr double usual_price = 0.4;

/// The number, or each class's probability, where no rule holds.
std::vector<double> start_of(const SumOfTerms& constant, std::size_t classes) {
  if (classes == 0) return constant.intercept.coefficients;
  std::vector<double> shares(classes, 1);
  for (std::size_t i = 0; i < constant.outputs.size(); ++i)
    shares[constant.outputs[i].scores.value()] =
        std::exp(std::clamp(constant.intercept.coefficients[i], -widest_score, widest_score));
  const double total = std::reduce(shares.begin(), shares.end());
  for (double& share : shares) share /= total;
  return shares;
}

RuleSet rules_from(const kit::FoundTerms& found, const Sample& sample) {
  RuleSet set{RuleSet::Way::scores, {}, start_of(found.constant, sample.class_count())};
  for (const kit::FoundTerm& term : found.terms) {
    const Outcome outcome = outcome_of(sample, rows_where(term.when, sample.inputs, 0, sample.rows()));
    for (std::size_t i = 0; i < term.coefficients.size() && outcome.rows > 0; ++i) {
      Rule rule{.when = term.when,
                .then = found.constant.outputs[i].scores.value_or(0),
                .outcome = outcome,
                .weight = term.coefficients[i]};
      // Of two classes, a rule against one is for the other.
      if (sample.class_count() == 2 && rule.weight < 0)
        rule = {.when = term.when, .then = 1 - rule.then, .outcome = outcome, .weight = -rule.weight};
      if (rule.weight > 0 || (rule.weight < 0 && sample.task() == Task::regression))
        set.rules.push_back(std::move(rule));
    }
  }
  std::ranges::stable_sort(set.rules, {}, [](const Rule& rule) { return std::pair(rule.then, -rule.weight); });
  return set;
}

class SmallRules final : public Trainer {
 public:
  static Description describe() {
    return {
        .name = "small-rules",
        .summary =
            "The most accurate rules that stay few: each multiplies the odds of its class or adds to the number, and "
            "must pay for its conditions.",
        .inputs = {.monotone = true},
        .gives = Form::rules,
        .parameters = {number("condition-price", 1, "Higher gives fewer and shorter rules.").at_least(0),
                       integer("max-length", 5, "The most columns in a rule.").between(1, 20),
                       integer("max-rules", {}, "The most rules. By default 25, or two for each class if that is more.")
                           .at_least(1),
                       kit::screening_parameter()},
        .aliases = {{"RuleFit", "[small-rules]"}}};
  }
  explicit SmallRules(Parameters parameters) : parameters_(std::move(parameters)) {}

  Model train(const Sample& sample, Context& context) const override {
    return kit::train_on_kept(sample, kit::screen(sample, parameters_.number("false-columns"), context), context,
                              [&](const Sample& kept) { return fit(kept, context); });
  }

 private:
  Model fit(const Sample& sample, Context& context) const {
    constexpr std::size_t usual_rules = 25;
    const kit::TermSearch search{.most_terms = parameters_.has("max-rules")
                                                   ? parameters_.count("max-rules")
                                                   : std::max(usual_rules, 2 * sample.class_count()),
                                 .most_factors = parameters_.count("max-length"),
                                 .are_rules = true,
                                 .price = usual_price * parameters_.number("condition-price")};
    const kit::Distillation lessons = kit::distil(sample, {teacher_share, distilled_rows}, context);
    const kit::FoundTerms found = kit::search_terms(lessons, search, context);
    RuleSet set = rules_from(found, sample);
    kit::test_rules(set, kit::Covers(sample.inputs, sample), count_events(sample));
    return {std::move(set), {found.curve}};
  }

  Parameters parameters_;
};

}  // namespace

ASSAY_PLUGIN(SmallRules)
