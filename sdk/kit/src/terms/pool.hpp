#pragma once

#include "terms/fit.hpp"

#pragma GCC visibility push(hidden)
namespace assay::kit::terms {

/// The fitted candidates, and after them a few hundred rivals with a coefficient of 0: each fitted term with a factor
/// more, less or placed anew, and the same from the `runners_up`.
std::vector<Candidate> make_pool(const Fit& fit, const std::vector<Candidate>& runners_up,
                                 const std::vector<Input>& inputs, const Objective& objective, const TermSearch& search,
                                 const Context& context);

}  // namespace assay::kit::terms
#pragma GCC visibility pop
