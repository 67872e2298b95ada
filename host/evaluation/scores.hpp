// From the scores and predictions of single splits to one figure for all.
#pragma once

#include "evaluation/pooled.hpp"
#include "execution/ledger.hpp"

namespace assay::host {

struct Scored {
  double estimate = missing_number;
  std::vector<double> replicates;  ///< Their spread is that of the scores of single splits.

  template <class Archive>
  void serialize(Archive& archive) {
    archive(estimate, replicates);
  }
};

/// The mean of one metric's scores where they are defined: weighted by the test rows, unless it is `of_model`.
Scored mean_of_splits(const Sample& frame, std::span<const Split> splits, std::span<const TrialResult> trials,
                      std::size_t metric, bool of_model);
/// NaN where it is undefined. The metric must be a PooledMetric.
double pooled_score(const Step& metric, const Pooled& tested);

/// One pipeline's scores by its task's `pooled_metrics`, or why it has none.
struct PooledScores {
  std::vector<Scored> scores;
  std::string failure;
};

/// By task and then by pipeline. The metrics run in a child process.
std::vector<std::vector<PooledScores>> score_pooled(const Plan& plan, const Ledger& ledger);

}  // namespace assay::host
