#pragma once

#include "execution/plan.hpp"
#include "execution/trial_result.hpp"

namespace assay::host {

/// The test rows of several splits as one sample, in the task's order, with a pipeline's predictions.
struct Pooled {
  Sample test;
  Predictions predictions;
  std::vector<Row> rows;  ///< Their numbers in the task.

  /// Only some of them, by ascending position.
  Pooled take(const RowSet& positions) const;
};

/// Of splits that test no row twice, with a trial for each.
Pooled pool(const Sample& frame, std::span<const Split> splits, std::span<const TrialResult> trials);
/// Of the task's first pass.
Pooled pool(const PlannedTask& task, const std::vector<TrialResult>& trials);

}  // namespace assay::host
