#pragma once

#include "run/plan.hpp"
#include "run/trial_result.hpp"

namespace assay::host {

/// The test rows of several splits as one sample, in the task's order, with a pipeline's predictions.
struct Pooled {
  Sample test;
  Predictions predictions;
  std::vector<Row> rows;  ///< Their numbers in the task.

  /// Only some of them, by ascending position.
  Pooled take(const RowSet& positions) const;
};

/// Of the task's `pooled_splits`.
Pooled pool(const PlannedTask& task, const std::vector<TrialResult>& trials);

}  // namespace assay::host
