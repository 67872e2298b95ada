#pragma once

#include <assay/kit/splits.hpp>

#pragma GCC visibility push(hidden)
namespace assay::kit {

/// The condition of each of a split's branches, given their outcomes.
std::vector<Condition> branch_tests(const Candidate& split, const Variable& variable,
                                    const std::vector<Outcome>& outcomes);

}  // namespace assay::kit
#pragma GCC visibility pop
