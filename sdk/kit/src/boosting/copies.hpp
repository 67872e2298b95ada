#pragma once

#include <assay/data/sample.hpp>

#pragma GCC visibility push(hidden)
namespace assay::kit {

/// A table of counts with its rows repeated, so that rows can be drawn and held out without losing a whole cell of it.
/// Nothing for any other sample.
std::optional<Sample> written_out(const Sample& sample);

}  // namespace assay::kit
#pragma GCC visibility pop
