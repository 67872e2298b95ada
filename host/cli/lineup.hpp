#pragma once

#include "tasks/task.hpp"

namespace assay::host {

/// The `pipelines` and `evaluate` of `assay compare`, which suit the tasks' kind and size.
/// Each task gets a notice of what is left out or cut down.
Yaml lineup_for(std::vector<TaskData>& tasks);

}  // namespace assay::host
