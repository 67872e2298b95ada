#include "kora.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <assay/kit/screening.hpp>
#include <assay/plugin.hpp>
#include <cmath>

namespace kora {

using namespace assay;

bool echoes(const Covering& rule, const std::vector<Covering>& kept, double limit, const Problem& problem) {
  const double all = problem.all.weight;
  const double own = rule.find.outcome.weight;
  return std::ranges::any_of(kept, [&](const Covering& other) {
    if (other.find.then != rule.find.then) return false;
    auto both = static_cast<double>(kit::count_common(rule.rows, other.rows));
    if (problem.sample.weights) {
      kit::Bits common = rule.rows;
      kit::keep_common(common, other.rows);
      both = problem.covers.outcome(common).weight;
    }
    const double others = other.find.outcome.weight;
    return std::abs(all * both - own * others) >
           limit * (1 + 1e-12) * std::sqrt(own * (all - own) * others * (all - others));
  });
}

namespace {

constexpr double search_budget = 1e11;
constexpr std::size_t usual_max_rules = 100;
/// Unless the thresholds are given, a rarer category is in no condition.
constexpr double least_share = 0.001;

void sort_by_strength(std::vector<kit::Find>& finds, const Problem& problem) {
  // Rounded, since equal differences of shares need not be equal in their last bits.
  for (kit::Find& find : finds)
    find.score = std::round(1e12 * (problem.completeness(find) - problem.foreign_share(find)));
  std::ranges::stable_sort(finds, {}, [](const kit::Find& find) {
    return std::make_tuple(-find.score, find.events.size(), std::cref(find.events));
  });
}

/// Stops once there are more than `most`, apart from each class's first.
std::vector<Covering> uncorrelated(const std::vector<kit::Find>& finds, double limit, std::size_t most,
                                   const Problem& problem, const Context& context) {
  std::vector<Covering> kept;
  std::vector<bool> is_covered(problem.all.classes.size());
  for (const kit::Find& find : finds) {
    if (kept.size() > most && is_covered[find.then]) continue;
    context.check_cancelled();
    Covering rule{find, problem.covers.of(problem.events.conjunction(find.events))};
    if (!echoes(rule, kept, limit, problem)) kept.push_back(std::move(rule));
    is_covered[find.then] = true;
  }
  return kept;
}

/// Bongard's procedure as it stands. Without a limit on the correlation, that is lowered until few enough rules remain.
std::vector<Covering> rules_within_thresholds(Problem& problem, const Context& context) {
  std::vector<kit::Demand> demands;
  for (Code c = 0; c < problem.all.classes.size(); ++c) demands.push_back(problem.demand(c));
  std::vector<kit::Find> finds =
      kit::all_conjunctions(problem.sample, problem.events, problem.length, demands, context);
  sort_by_strength(finds, problem);
  std::vector<Covering> kept;
  for (const double limit :
       problem.max_correlation ? std::vector{*problem.max_correlation} : std::vector{0.99, 0.9, 0.8, 0.7, 0.6, 0.5}) {
    kept = uncorrelated(finds, limit, problem.max_rules, problem, context);
    problem.max_correlation = limit;
    if (kept.size() <= problem.max_rules) break;
  }
  for (std::size_t i = kept.size(); i-- > 0 && kept.size() > problem.max_rules;) {
    const bool is_alone =
        std::ranges::count(kept, kept[i].find.then, [](const Covering& rule) { return rule.find.then; }) == 1;
    if (!is_alone) kept.erase(kept.begin() + static_cast<std::ptrdiff_t>(i));
  }
  kept.resize(std::min(kept.size(), problem.max_rules));
  return kept;
}

std::string thresholds_note(const std::vector<kit::Find>& finds, const Problem& problem) {
  if (finds.empty()) return "No conjunction meets the thresholds.";
  double completeness = 1;
  double foreign = 0;
  for (const kit::Find& find : finds) {
    completeness = std::min(completeness, problem.completeness(find));
    foreign = std::max(foreign, problem.foreign_share(find));
  }
  return fmt::format(
      "Of {} conjunctions of up to {}, these are within min-completeness {}, max-foreign {} and max-correlation {}.",
      rounded_text(problem.events.count_conjunctions(problem.length)), counted(problem.length, "condition"),
      rounded_text(completeness, 3), rounded_text(foreign, 3), problem.max_correlation.value_or(0.99));
}

class Kora final : public Trainer {
 public:
  static Description describe() {
    return {
        .name = "kora",
        .summary =
            "Searches all short conjunctions for those that hold on one class and hardly on the others. They vote "
            "(Bongard).",
        .tasks = {Task::classification},
        .inputs = nominal_by("equal-frequency"),
        .gives = Form::rules,
        .parameters =
            {integer("max-length", {}, "The most conditions in a rule. By default 3, or less on a very wide table.")
                 .between(1, 12),
             number("min-completeness", {}, "The least share of its class that a rule covers. Tuned by default.")
                 .between(0, 1),
             number("max-foreign", {}, "The largest share of the other classes' rows that it covers. Tuned by default.")
                 .between(0, 1),
             number("max-correlation", {}, "The largest correlation of two rules for one class. Tuned by default.")
                 .between(0, 1),
             integer("max-rules", {},
                     "The most rules. By default 100, or no limit when all three thresholds are given.")
                 .at_least(1),
             kit::permutations_parameter(), kit::screening_parameter()},
        .roles = {Role::example}};
  }
  explicit Kora(Parameters parameters) : parameters_(std::move(parameters)) {}

  Model train(const Sample& sample, Context& context) const override {
    if (is_textbook()) return fit(sample, context);
    const double rate = parameters_.number("false-columns");
    const kit::Events events(sample, {.least_share = least_share});
    const kit::Covers covers(sample.inputs, sample);
    const std::vector<std::size_t> proven =
        rate < 1 ? proven_columns(problem_for(events, covers, context), context) : std::vector<std::size_t>();
    return kit::train_on_kept(sample, kit::screen(sample, rate, context, proven), context,
                              [&](const Sample& kept) { return fit(kept, context); });
  }

 private:
  bool is_textbook() const { return parameters_.has("min-completeness") && parameters_.has("max-foreign"); }

  Problem problem_for(const kit::Events& events, const kit::Covers& covers, const Context& context) const {
    const Sample& sample = covers.sample();
    Problem problem{sample,
                    events,
                    covers,
                    outcome_of(sample),
                    length_for(events, sample, context),
                    parameters_.optional_number("min-completeness"),
                    parameters_.optional_number("max-foreign"),
                    parameters_.optional_number("max-correlation"),
                    std::max(usual_max_rules, 3 * sample.class_count())};
    if (is_textbook() && problem.max_correlation) problem.max_rules = std::numeric_limits<std::size_t>::max();
    if (parameters_.has("max-rules")) problem.max_rules = parameters_.count("max-rules");
    return problem;
  }

  Model fit(const Sample& sample, Context& context) const {
    const kit::Events events(sample, {.least_share = is_textbook() ? 0 : least_share});
    const kit::Covers covers(sample.inputs, sample);
    Problem problem = problem_for(events, covers, context);
    std::vector<Covering> rules =
        is_textbook() ? rules_within_thresholds(problem, context) : plain_rules(problem, context);
    const bool are_plain = !is_textbook() && !rules.empty();
    if (!is_textbook() && !are_plain) rules = rules_for_votes(problem, context);
    std::vector<kit::Find> finds;
    for (Covering& rule : rules) finds.push_back(std::move(rule.find));
    sort_by_strength(finds, problem);
    std::ranges::stable_sort(finds, {}, &kit::Find::then);
    const std::string note = thresholds_note(finds, problem);
    Model model =
        kit::voting_model(std::move(finds), sample, events, problem.length, parameters_.count("permutations"), context);
    if (are_plain) weigh_votes(std::get<RuleSet>(model.form), problem);
    model.notes.push_back(note);
    return model;
  }
  std::size_t length_for(const kit::Events& events, const Sample& sample, const Context& context) const {
    if (parameters_.has("max-length")) return parameters_.count("max-length");
    std::size_t length = 3;
    while (length > 1 && cost_of_search(events, length, sample.rows()) * static_cast<double>(sample.class_count()) >
                             2 * search_budget)
      --length;
    if (length < 3)
      context.notice(fmt::format(
          "the table is too wide for rules of 3 conditions, so they have at most {}; `max-length` overrides that",
          length));
    return length;
  }

  Parameters parameters_;
};

}  // namespace
}  // namespace kora

ASSAY_PLUGIN(kora::Kora)
