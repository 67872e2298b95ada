#pragma once

// Whether each line of a saved model would be found again, and holds on rows that it was not fitted to.

#include "evaluation/standings.hpp"

namespace assay::host {

/// Sets each pipeline's `lines`, and the task's `stand_ins`.
void add_firmness(Standings& standings, const TaskTrials& trials, const Context& context);

}  // namespace assay::host
