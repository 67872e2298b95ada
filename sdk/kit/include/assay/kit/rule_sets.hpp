// What the makers of rule sets share.
#pragma once

#include <assay/kit/bits.hpp>
#include <assay/kit/rule_search.hpp>
#include <assay/model/model.hpp>
#include <assay/parameters.hpp>

namespace assay::kit {

/// The mean, or the class shares with one more row that is like all the rows, so that a few never make an answer
/// certain.
std::vector<double> smoothed(const Outcome& outcome, const Outcome& all);

/// An ordered set. Each rule answers as the training rows that it is the first to hold on do.
RuleSet in_order(const std::vector<Conjunction>& conjunctions, const Covers& covers);

/// Sets each rule's p and adjusted p; see `test_rule`.
void test_rules(RuleSet& set, const Covers& covers, double events, std::size_t searched = 0);

Parameter permutations_parameter();

/// A model in which the finds of an exhaustive search vote. With `permutations`, their adjusted p is the share of
/// shuffles of the classes in which some conjunction does as well.
Model voting_model(std::vector<Find> finds, const Sample& sample, const Events& events, std::size_t length,
                   std::size_t permutations, Context& context);

}  // namespace assay::kit
