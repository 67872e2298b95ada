#pragma once

#include "execution/fit.hpp"
#include "execution/plan.hpp"
#include "execution/trial_result.hpp"

namespace assay::host {

/// More would tell no more about a pipeline's habits.
inline constexpr std::size_t examined_splits = 30;

/// Fits, predicts and scores. A failure comes back as a result.
TrialResult run_trial(const Plan& plan, const Trial& trial, const TrialServices& services);

/// The share of wrong classes, or the squared error as a share of `variance`.
double error_share(const Sample& sample, const Predictions& predictions, double variance);

/// At most `most` of `count` rows, evenly spaced.
RowSet spaced_rows(std::size_t count, std::size_t most);

}  // namespace assay::host
