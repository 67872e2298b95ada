#pragma once

#include <assay/context.hpp>
#include <assay/sample.hpp>

namespace assay::host {

/// The inputs that alone all but fix the target, which is the usual sign of a leak.
std::vector<std::string> find_giveaways(const Sample& sample, const Context& context);

}  // namespace assay::host
