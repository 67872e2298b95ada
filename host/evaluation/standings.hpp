#pragma once

// How the pipelines did on one task.

#include "evaluation/scores.hpp"
#include "evaluation/significance.hpp"
#include "execution/ledger.hpp"

namespace assay::host {

struct Score {
  Interval interval;
  std::vector<double> splits;
  /// What paired tests compare; see `Scored`.
  std::vector<double> replicates;
  bool is_pooled = false;
};

/// How a line of the saved model fared in the folds.
struct Firmness {
  std::string text;
  std::string figure;             ///< What `trained` and `tested` are.
  double found = missing_number;  ///< The share of the folds whose model has its like.
  double trained = missing_number;
  double tested = missing_number;
  double test_rows = 0;
};

struct Standing {
  const Pipeline* pipeline = nullptr;
  Status status = Status::ok;
  std::string error;
  std::vector<Score> scores;  ///< By metric.
  Value steps;
  std::vector<std::string> chosen;  ///< By `best-of`, in each trial.
  double fit_seconds = 0;
  double predict_seconds = 0;
  double size = missing_number;  ///< The mean of the models' lengths.
  std::string model_file;
  std::vector<Firmness> lines;

  bool is_ok() const { return status == Status::ok; }
};

struct Comparison {
  std::size_t a = 0;
  std::size_t b = 0;
  Interval difference;
  double p_adjusted = missing_number;
};

struct Dependence {
  std::string pipeline;
  std::string from;
  std::string to;
  double strength = 0;
};

struct Standings {
  const PlannedTask* task = nullptr;
  std::vector<Standing> pipelines;
  std::vector<Comparison> comparisons;  ///< On the first metric.
  std::optional<std::size_t> best;
  std::vector<std::size_t> rivals;   ///< Those that are not significantly different from the best.
  std::vector<std::string> verdict;  ///< Sentences.
  std::vector<std::string> notices;
  std::vector<Dependence> links;
  std::vector<std::vector<std::string>> stand_ins;  ///< Columns that say the same, of which some model uses one.

  /// The pipeline's first metric, so that lower is better; NaN when it has none.
  double loss(std::size_t pipeline) const;
  /// The pipelines from best to worst, the smaller first in a tie, and the failed ones last.
  std::vector<std::size_t> ranking() const;
  /// Whether the two have the same first score, but for rounding.
  bool are_tied(std::size_t a, std::size_t b) const;
};

/// By pipeline and then by split, as `Ledger::results` gives them.
using TaskTrials = std::vector<std::vector<TrialResult>>;

Standings judge(const Plan& plan, const PlannedTask& task, const TaskTrials& trials,
                const std::vector<PooledScores>& pooled, const Context& context);

/// Beyond so many contenders, each is compared only with the best.
inline constexpr std::size_t most_for_all_pairs = 100;

}  // namespace assay::host
