#pragma once

// Whether the steps suit the tasks.

#include "execution/plan.hpp"

namespace assay::host {

void check_pipelines(const Plan& plan, Problems& problems);

/// Throws an Error unless the split is well formed, keeps groups whole and tests on later rows.
void check_split(const Split& split, const Sample& sample, bool has_appended_rows);

}  // namespace assay::host
