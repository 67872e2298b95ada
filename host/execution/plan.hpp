#pragma once

// An experiment with its tables read and split: all that is known before anything is fitted.

#include <set>

#include "data/task.hpp"

namespace assay::host {

/// Consecutive splits that test no row twice, such as the folds of one repeat.
struct Pass {
  std::size_t begin = 0;
  std::size_t end = 0;
};

struct PlannedTask : TaskData {
  std::shared_ptr<const std::vector<Split>> splits;
  std::vector<Step> metrics;
  std::vector<Pass> passes;
  std::vector<std::size_t> pooled_metrics;  ///< Those that score the rows of each pass together.
  bool refit = true;
  std::size_t first_trial = 0;

  /// For each pipeline: one for each split, and then the refit.
  std::size_t trials_each() const { return splits->size() + (refit ? 1 : 0); }
  /// The trial whose model is saved, if any.
  std::optional<std::size_t> saved_trial() const;
};

struct Trial {
  const PlannedTask& task;
  const Pipeline& pipeline;
  std::size_t split;  ///< The number of splits stands for the refit on all rows.

  bool is_refit() const { return split == task.splits->size(); }
};

/// Trials are numbered by task, then by pipeline, then by split.
struct Plan {
  const Catalog* catalog = nullptr;
  Experiment experiment;
  std::vector<PlannedTask> tasks;
  std::size_t trial_count = 0;
  bool in_process = false;  ///< Plugins run in the host itself.

  /// All the algorithms that its trials may create.
  std::set<const Entry*> algorithms() const;

  Trial trial(std::size_t number) const;
};

/// Reads the experiment's tables.
std::vector<TaskData> load_tasks(const Experiment& experiment, const PoolServices& services, Problems& problems);

/// Makes every remaining check, and throws all the problems as one Error.
Plan make_plan(Experiment experiment, std::vector<TaskData> tasks, const Catalog& catalog, bool in_process,
               Problems& problems);

/// The step's algorithm, those in its parameters, and those that the host may put before them.
std::vector<const Entry*> algorithms_for(const Step& step, const Catalog& catalog);

}  // namespace assay::host
