// Dropping the rules that do not pay.
#pragma once

#include <assay/kit/bits.hpp>
#include <assay/model/rules.hpp>

/// From the last rule up, drops those that save fewer errors than their `prices`, until none is left to drop.
/// For a number, an error is the mean squared error of the whole set.
void drop_idle_rules(assay::RuleSet& set, const std::vector<double>& prices, const assay::kit::Covers& covers,
                     const assay::Context& context);
