// The rules and columns that beat all that chance gives in an exhaustive search.
#include <algorithm>
#include <assay/kit/plain_truth.hpp>
#include <assay/util/statistics.hpp>
#include <cmath>
#include <set>

#include "kora.hpp"

namespace kora {
namespace {

using namespace assay;

/// The chance that any conjunction passes where none is real.
constexpr double level = 0.01;
/// A longer list is no plain truth, and each rule costs a search.
constexpr std::size_t most_plain_rules = 20;

/// In log-likelihood, by Bonferroni's bound.
double chance_for(std::size_t length, const Problem& problem) {
  return std::log(problem.events.count_conjunctions(length) * static_cast<double>(problem.all.classes.size()) / level);
}

double log_likelihood(double own, double foreign) {
  const auto part = [&](double weight) { return weight > 0 ? weight * std::log(weight / (own + foreign)) : 0; };
  return part(own) + part(foreign);
}

struct Strongest {
  kit::Find find;  ///< Its score is its gain in log-likelihood.
  double chance = 0;
};

/// The conjunction that beats chance by most on these rows, if any does.
std::optional<Strongest> strongest(const kit::Bits& bits, const Problem& problem, const Context& context) {
  std::vector<Row> rows;
  kit::for_each_row(bits, [&](Row row) { rows.push_back(row); });
  const Sample part = problem.sample.take(RowSet(std::move(rows)), context);
  const Outcome all = outcome_of(part);
  if (is_pure(all)) return std::nullopt;
  const kit::RuleScore gain = [&](Code then, double own, double foreign) {
    const double others = all.weight - all.classes[then];
    if (own * others <= foreign * all.classes[then]) return 0.0;
    return log_likelihood(own, foreign) + log_likelihood(all.classes[then] - own, others - foreign) -
           log_likelihood(all.classes[then], others);
  };
  const std::vector demands(all.classes.size(), kit::Demand{.least_own = 0, .extends_pure = false});
  std::optional<Strongest> best;
  for (std::size_t length = 1; length <= problem.length; ++length) {
    for (kit::Find& find : kit::best_conjunctions(part, problem.events, length, demands, gain, 1, context)) {
      const double chance = chance_for(find.events.size(), problem);
      if (find.score - chance > (best ? best->find.score - best->chance : 0)) best = {std::move(find), chance};
    }
  }
  return best;
}

/// It must meet the user's thresholds, be mostly right, and never vote against another.
bool can_join(const Covering& rule, const std::vector<Covering>& kept, const Problem& problem) {
  const auto clashes = [&](const Covering& other) {
    return other.find.then != rule.find.then && kit::count_common(rule.rows, other.rows) > 0;
  };
  return kept.size() < std::min(most_plain_rules, problem.max_rules) && rule.find.own() > rule.find.foreign() &&
         problem.demand(rule.find.then).is_met(rule.find.own(), rule.find.foreign()) &&
         std::ranges::none_of(kept, clashes) && !echoes(rule, kept, problem.max_correlation.value_or(1), problem);
}

}  // namespace

std::vector<std::size_t> proven_columns(const Problem& problem, const Context& context) {
  const double chance = chance_for(problem.length, problem);
  std::set<std::size_t> columns;
  for (const Covering& rule : first_nominees(problem, context)) {
    const Conjunction when = problem.events.conjunction(rule.find.events);
    const Outcome own = problem.covers.unweighted(rule.rows);
    for (std::size_t i = 0; i < when.size(); ++i) {
      Conjunction others = when;
      others.erase(others.begin() + static_cast<std::ptrdiff_t>(i));
      const Outcome wider = problem.covers.unweighted(problem.covers.of(others));
      const Code then = rule.find.then;
      if (-log_fisher_p(own.classes[then], own.weight, wider.classes[then], wider.weight) > chance)
        columns.insert(when[i].column);
    }
  }
  return {columns.begin(), columns.end()};
}

std::vector<Covering> plain_rules(const Problem& problem, const Context& context) {
  std::vector<Covering> kept;
  std::set<std::size_t> columns;
  kit::Bits rest = problem.covers.all();
  while (std::optional<Strongest> next = strongest(rest, problem, context)) {
    const Conjunction when = problem.events.conjunction(next->find.events);
    Covering rule{next->find, problem.covers.of(when)};
    rule.find.outcome = problem.covers.outcome(rule.rows);
    if (next->find.score < kit::far_beyond(next->chance) || !can_join(rule, kept, problem)) return {};
    for (const Condition& condition : when) columns.insert(condition.column);
    kit::remove(rest, rule.rows);
    kept.push_back(std::move(rule));
  }
  const auto has_exceptions = [&](const Covering& rule) { return strongest(rule.rows, problem, context).has_value(); };
  if (!kit::uses_enough(columns.size(), problem.sample) || std::ranges::any_of(kept, has_exceptions)) return {};
  return kept;
}

void weigh_votes(RuleSet& set, const Problem& problem) {
  kit::Bits rest = problem.covers.all();
  for (const Rule& rule : set.rules) kit::remove(rest, problem.covers.of(rule.when));
  set.fallback = kit::smoothed(problem.covers.outcome(rest), problem.all);
  for (Rule& rule : set.rules) {
    const double precision = kit::smoothed(rule.outcome, problem.all)[rule.then];
    rule.weight = std::max(1.0, std::round((precision - set.fallback[rule.then]) / (1 - precision)));
  }
}

}  // namespace kora
