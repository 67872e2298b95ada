#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <assay/kit/rule_sets.hpp>
#include <assay/text.hpp>
#include <assay/util/statistics.hpp>
#include <cmath>

namespace assay::kit {
namespace {

/// The least p of any conjunction, for each shuffle of the classes.
std::vector<double> least_p_by_chance(const Sample& sample, const Events& events, std::size_t length,
                                      std::size_t permutations, Context& context) {
  Sample shuffled{sample.inputs, sample.target};
  const Outcome all = outcome_of(shuffled);
  const RuleScore surprise = [&](Code then, double own, double foreign) {
    return -log_fisher_p(std::ceil(own), std::ceil(own) + std::floor(foreign), all.classes[then], all.weight);
  };
  std::vector<Code> classes(sample.rows());
  for (Row row = 0; row < sample.rows(); ++row) classes[row] = sample.target.codes()[row];
  std::vector<double> least(permutations, 1);
  for (double& p : least) {
    context.random().shuffle(classes);
    shuffled.target = Column::of_codes(sample.target.variable(), classes);
    for (const Find& find : best_conjunctions(
             shuffled, events, length, std::vector(all.classes.size(), Demand{.least_own = 1, .extends_pure = false}),
             surprise, 1, context))
      p = std::min(p, std::exp(-find.score));
  }
  std::ranges::sort(least);
  return least;
}

double share_without_vote(const std::vector<Find>& finds, const Events& events, const Covers& covers,
                          const Context& context) {
  constexpr std::size_t block = 128;
  Bits rest = covers.all();
  std::vector<const Bits*> of_event(events.conditions.size());
  std::vector<bool> is_used(of_event.size());
  for (const Find& find : finds) {
    for (const std::uint32_t event : find.events) is_used[event] = true;
  }
  const Context& threads = context.sized_for(finds.size() * rest.size());
  threads.parallel_for(of_event.size(), [&](std::size_t i) {
    if (is_used[i]) of_event[i] = &covers.of(events.conditions[i]);
  });
  // A block of every event's rows stays in the cache.
  threads.parallel_blocks(rest.size(), block, [&](std::size_t begin, std::size_t end) {
    const std::span part = std::span(rest).subspan(begin, end - begin);
    std::array<std::uint64_t, block> rows{};
    for (const Find& find : finds) {
      std::ranges::copy(part, rows.begin());
      for (const std::uint32_t event : find.events)
        std::transform(&(*of_event[event])[begin], &(*of_event[event])[begin] + part.size(), rows.begin(), rows.begin(),
                       std::bit_and());
      std::ranges::transform(part, rows, part.begin(), std::bit_xor());
    }
  });
  return covers.outcome(rest).weight / covers.outcome(covers.all()).weight;
}

}  // namespace

std::vector<double> smoothed(const Outcome& outcome, const Outcome& all) {
  if (all.classes.empty()) return {outcome.weight > 0 ? outcome.mean : all.mean};
  std::vector<double> shares = outcome.classes;
  for (std::size_t c = 0; c < shares.size(); ++c)
    shares[c] = (shares[c] + all.classes[c] / all.weight) / (outcome.weight + 1);
  return shares;
}

RuleSet in_order(const std::vector<Conjunction>& conjunctions, const Covers& covers) {
  RuleSet set;
  Bits rest = covers.all();
  const Outcome all = covers.outcome(rest);
  for (const Conjunction& when : conjunctions) {
    Bits rows = covers.of(when);
    Rule rule{.when = when, .outcome = covers.outcome(rows)};
    keep_common(rows, rest);
    remove(rest, rows);
    rule.estimate = smoothed(covers.outcome(rows), all);
    if (!all.classes.empty()) rule.then = cheapest_class(rule.estimate, covers.sample().costs);
    set.rules.push_back(std::move(rule));
  }
  set.fallback = smoothed(covers.outcome(rest), all);
  return set;
}

void test_rules(RuleSet& set, const Covers& covers, double events, std::size_t searched) {
  if (covers.sample().task() == Task::regression) return;
  const Outcome all = covers.unweighted(covers.all());
  for (Rule& rule : set.rules)
    test_rule(rule, covers.sample().weights ? covers.unweighted(covers.of(rule.when)) : rule.outcome, all, events,
              searched);
}

Parameter permutations_parameter() {
  return integer("permutations", 0, "Search so many shuffles of the classes too, for a sharper adjusted p.")
      .between(0, 100000);
}

Model voting_model(std::vector<Find> finds, const Sample& sample, const Events& events, std::size_t length,
                   std::size_t permutations, Context& context) {
  RuleSet set{RuleSet::Way::votes, {}, estimate_of({.outcome = outcome_of(sample)})};
  set.rules.reserve(finds.size());
  for (Find& find : finds) set.rules.push_back({events.conjunction(find.events), find.then, std::move(find.outcome)});
  const Covers covers(sample.inputs, sample);
  test_rules(set, covers, count_events(sample), length);
  std::vector<std::string> notes{
      fmt::format("{}% of the training rows get no vote.",
                  rounded_text(100 * share_without_vote(finds, events, covers, context), 3))};
  if (permutations > 0 && sample.unselected) {
    notes.emplace_back(
        "Shuffles cannot repeat the earlier step that looked at the target, so the adjusted p is Bonferroni's.");
  } else if (permutations > 0) {
    const std::vector<double> least = least_p_by_chance(sample, events, length, permutations, context);
    for (Rule& rule : set.rules) {
      const auto as_good = static_cast<double>(std::ranges::upper_bound(least, rule.p * (1 + 1e-9)) - least.begin());
      // Beyond the best shuffle they can tell no more, and Bonferroni's bound may.
      rule.p_adjusted =
          std::min(as_good == 0 ? rule.p_adjusted : 1, (as_good + 1) / static_cast<double>(permutations + 1));
    }
  }
  return {.form = std::move(set), .notes = std::move(notes)};
}

}  // namespace assay::kit
