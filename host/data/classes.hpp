#pragma once

#include <assay/data/sample.hpp>

#include "config/experiment.hpp"

namespace assay::host {

/// Prices under which the errors on each class weigh the same in all.
Costs balanced_costs(const Outcome& outcome);

/// Sets the sample's positive class and costs from `data.positive` and `data.costs`.
void read_class_settings(const Yaml& data, Sample& sample, Problems& problems);

}  // namespace assay::host
