#pragma once

#include "data/task.hpp"

namespace assay::host {

/// The `pipelines` and `evaluate` of `assay compare`, which suit the tasks' kind and size.
/// The rules are in `file`, or by default in the installed one. The first task gets their notices.
Yaml lineup_for(std::vector<TaskData>& tasks, const std::string& file = "");

}  // namespace assay::host
