#pragma once

// An experiment with its tables read and split: all that is known before anything is fitted.

#include "tasks/task.hpp"

namespace assay::host {

struct PlannedTask : TaskData {
  std::shared_ptr<const std::vector<Split>> splits;
  std::vector<Step> metrics;
  std::size_t pooled_splits = 0;  ///< Those from the first on that test no row twice.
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

  Trial trial(std::size_t number) const;
};

/// Reads the experiment's tables.
std::vector<TaskData> load_tasks(const Experiment& experiment, const PoolServices& services, Problems& problems);

/// Makes every remaining check, and throws all the problems as one Error.
Plan make_plan(Experiment experiment, std::vector<TaskData> tasks, const Catalog& catalog, const PoolServices& services,
               Problems& problems);

}  // namespace assay::host
