#pragma once

#include "execution/plan.hpp"

namespace assay::host {

/// For each trial, a hash of all that its result depends on: the data, the split, the seed, the steps,
/// the files that they read, and the builds of the program and of the plugins.
std::vector<std::uint64_t> trial_keys(const Plan& plan, const Context& context);

}  // namespace assay::host
