#pragma once

#include "execution/plan.hpp"

namespace assay::host {

/// Runs the experiment's resampler, checks its splits, and gives them to the task.
void split_task(PlannedTask& task, const Plan& plan);

}  // namespace assay::host
