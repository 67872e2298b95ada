#pragma once

#include "data/dataset.hpp"

namespace assay::host {

/// Applies `where`, `reference` and `monotone` to a table that has been read. Returns whether all of them fit it.
bool apply_settings(Dataset& data, const Context& context, Problems& problems);

/// Classes that are spelt as numbers, as those numbers.
Column as_numbers(const Column& classes);

}  // namespace assay::host
