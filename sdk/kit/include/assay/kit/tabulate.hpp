#pragma once

#include <assay/data/sample.hpp>
#include <assay/model/terms.hpp>

namespace assay::kit {

/// The target's outcome for each code of an ordered or nominal column, the missing code last.
std::vector<Outcome> tabulate(const Column& column, const Sample& sample);

/// Gives each term that has conditions the outcome of the rows on which they hold.
void count_rows(SumOfTerms& sum, const Sample& sample, const Context& context);

/// Outcomes by code for every input; empty for the numeric ones.
std::vector<std::vector<Outcome>> tabulate(const Sample& sample, const Context& context);

}  // namespace assay::kit
