#pragma once

#include <assay/kit/discretizer.hpp>

/// The column as runs that are single values near the places where `bins` equal bins would meet, and
/// coarse elsewhere. It takes two passes and no sort of the whole column. Empty when many rows crowd
/// onto a few values, since the bins then meet elsewhere.
std::vector<assay::kit::Run> runs_near_quantiles(const assay::Column& column, std::size_t bins);
