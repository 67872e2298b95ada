#pragma once

#include "tasks/task.hpp"

namespace assay::host {

/// The `pipelines` and `evaluate` of `assay compare`, which suit the tasks' kind and size.
Yaml lineup_for(const std::vector<TaskData>& tasks);

}  // namespace assay::host
