#pragma once

#include <functional>

#include "evaluation/pooled.hpp"

namespace assay::host {

/// Several figures of some test rows; NaN where one is undefined.
using Scorer = std::function<std::vector<double>(const Pooled& rows)>;

/// For each figure, pseudo-values that vary as the figures of independent parts of the rows would. `units` are the rows
/// that belong together, and `estimates` the figures of all rows. Many units are joined into fewer parts.
std::vector<std::vector<double>> jackknife(const Pooled& tested, std::vector<std::vector<Row>> units,
                                           const std::vector<double>& estimates, const Scorer& score,
                                           const Context& context);

}  // namespace assay::host
