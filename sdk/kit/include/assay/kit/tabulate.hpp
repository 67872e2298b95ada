#pragma once

#include <assay/sample.hpp>

namespace assay::kit {

/// The target's outcome for each code of an ordered or nominal column, the missing code last.
std::vector<Outcome> tabulate(const Column& column, const Sample& sample);

/// The same for every input; empty for the numeric ones.
std::vector<std::vector<Outcome>> tabulate(const Sample& sample, const Context& context);

}  // namespace assay::kit
