#pragma once

#include <assay/kit/rule_sets.hpp>

namespace kora {

struct Problem {
  const assay::Sample& sample;
  const assay::kit::Events& events;
  const assay::kit::Covers& covers;
  assay::Outcome all;
  std::size_t length = 0;
  std::optional<double> min_completeness;
  std::optional<double> max_foreign;
  std::optional<double> max_correlation;
  std::size_t max_rules = 0;

  /// What the thresholds that the user gave ask of a rule for this class.
  assay::kit::Demand demand(assay::Code then) const {
    return {min_completeness.value_or(0) * all.classes[then],
            max_foreign.value_or(1) * (all.weight - all.classes[then])};
  }
  double completeness(const assay::kit::Find& find) const { return find.own() / all.classes[find.then]; }
  double foreign_share(const assay::kit::Find& find) const {
    return find.foreign() > 0 ? find.foreign() / (all.weight - all.classes[find.then]) : 0;
  }
};

/// A find with its rows.
struct Covering {
  assay::kit::Find find;
  assay::kit::Bits rows;
};

/// Whether its correlation with a kept rule of its class is beyond the limit, in absolute value.
bool echoes(const Covering& rule, const std::vector<Covering>& kept, double limit, const Problem& problem);

/// The work of one search, in about the time that one conjunction takes on a few rows.
double cost_of_search(const assay::kit::Events& events, std::size_t length, std::size_t rows);

/// Rules within the given thresholds, each the one that most helps the rows that are still short of votes.
std::vector<Covering> rules_for_votes(const Problem& problem, assay::Context& context);

/// What the first of those searches finds.
std::vector<Covering> first_nominees(const Problem& problem, const assay::Context& context);

/// The columns whose condition sharpens a conjunction more than the best of all conjunctions would by chance.
std::vector<std::size_t> proven_columns(const Problem& problem, const assay::Context& context);

/// A few rules that each beat chance by far, and leave nothing that beats it. Empty if there are no such.
std::vector<Covering> plain_rules(const Problem& problem, const assay::Context& context);

/// Gives those rules so many votes that the probabilities are the shares in the training rows.
void weigh_votes(assay::RuleSet& set, const Problem& problem);

}  // namespace kora
