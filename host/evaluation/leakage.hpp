#pragma once

#include <assay/data/sample.hpp>
#include <assay/plugin/context.hpp>

namespace assay::host {

/// The inputs that alone all but fix the target, which is the usual sign of a leak.
std::vector<std::string> find_leaks(const Sample& sample, const Context& context);

}  // namespace assay::host
