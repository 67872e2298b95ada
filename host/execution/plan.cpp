#include "execution/plan.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/child.hpp"
#include "base/log.hpp"
#include "config/steps.hpp"
#include "execution/checks.hpp"
#include "execution/splits.hpp"
#include "loader/library.hpp"

namespace assay::host {
namespace {

constexpr std::size_t most_trials = 10'000'000;

std::vector<std::string> usual_metrics(const Sample& sample) {
  if (sample.task() == Task::regression) return {"rmse", "r2", "size"};
  const Outcome outcome = outcome_of(sample);
  const bool lopsided = sample.class_count() == 2 && std::ranges::min(outcome.classes) < 0.2 * outcome.weight;
  std::vector<std::string> names{lopsided ? "auc" : "accuracy", lopsided ? "balanced-accuracy" : "auc", "size"};
  if (!sample.costs.empty()) names.insert(names.begin(), "cost");
  return names;
}

/// With tasks of both kinds, each takes the listed metrics that suit it.
std::vector<Step> metrics_for(const TaskData& task, const Plan& plan, bool mixed, Problems& problems) {
  std::vector<Step> metrics;
  for (const Step& metric : plan.experiment.metrics) {
    if (metric.entry->supports(task.kind())) {
      metrics.push_back(metric);
    } else if (!mixed) {
      problems.add(metric.line, fmt::format("the metric \"{}\" is not for {}, which {} is", metric.name(),
                                            name_of(task.kind()), task.name));
    }
  }
  if (!metrics.empty()) return metrics;
  for (const std::string& name : usual_metrics(task.frame))
    metrics.push_back(make_step(plan.catalog->get(Kind::metric, name)));
  return metrics;
}

/// Ranks are best compared within a split, where one model scored all rows, if it has enough of them.
bool can_rank_within(const Split& split, const Sample& frame) {
  constexpr std::size_t enough_rows = 30;
  return split.test.size() >= enough_rows && !is_pure(outcome_of(frame, split.test));
}

std::vector<std::size_t> pooled_metrics_of(const PlannedTask& task) {
  std::vector<std::size_t> pooled;
  if (task.passes.size() == task.splits->size()) return pooled;
  const auto can_rank = [&](const Split& split) { return can_rank_within(split, task.frame); };
  for (std::size_t metric = 0; metric < task.metrics.size(); ++metric) {
    const Entry& entry = *task.metrics[metric].entry;
    if (entry.is_pooled && !(entry.description.of_ranks && std::ranges::all_of(*task.splits, can_rank)))
      pooled.push_back(metric);
  }
  return pooled;
}

/// A fork lacks the threads that a reader has started, and code that shares its libraries could wait for them forever.
bool cannot_fork(const Plan& plan) {
  if (!has_foreign_threads()) return false;
  const std::set<std::string> loaded = loaded_files();
  for (const Entry* entry : plan.algorithms()) {
    if (std::ranges::none_of(entry->files, [&](const std::string& file) { return loaded.contains(file); })) continue;
    log_notice(fmt::format("{} shares a library with a reader that keeps threads, so the trials run in one process",
                           entry->with_plugin()));
    return true;
  }
  return false;
}

}  // namespace

std::optional<std::size_t> PlannedTask::saved_trial() const {
  if (refit) return splits->size();
  return splits->size() == 1 ? std::optional(0) : std::nullopt;
}

std::vector<const Entry*> algorithms_for(const Step& step, const Catalog& catalog) {
  std::vector<const Entry*> entries;
  for (const Step& part : with_inner_steps(step, catalog)) {
    const Inputs& inputs = part.entry->description.inputs;
    entries.insert(entries.end(), {part.entry, catalog.find(inputs.discretizer)});
    if (!inputs.missing) entries.push_back(&catalog.in_role(Kind::transform, Role::imputer));
  }
  std::erase(entries, nullptr);
  return entries;
}

std::set<const Entry*> Plan::algorithms() const {
  std::set<const Entry*> entries{experiment.split.entry};
  for (const PlannedTask& task : tasks) {
    for (const Step& metric : task.metrics) entries.insert(metric.entry);
  }
  for (const Pipeline& pipeline : experiment.pipelines) {
    for (const Variant& variant : pipeline.variants) {
      for (const Step& step : variant.chain)
        std::ranges::copy(algorithms_for(step, *catalog), std::inserter(entries, entries.end()));
    }
  }
  entries.erase(nullptr);
  return entries;
}

Trial Plan::trial(std::size_t number) const {
  const PlannedTask& task = *(std::ranges::upper_bound(tasks, number, {}, &PlannedTask::first_trial) - 1);
  const std::size_t within = number - task.first_trial;
  return {task, experiment.pipelines[within / task.trials_each()], within % task.trials_each()};
}

std::vector<TaskData> load_tasks(const Experiment& experiment, const PoolServices& services, Problems& problems) {
  std::vector<const Entry*> trainers;
  for (const Pipeline& pipeline : experiment.pipelines) {
    for (const Variant& variant : pipeline.variants) trainers.push_back(trainer_of(variant.chain).entry);
  }
  std::vector<TaskData> tasks;
  std::set<std::string> names;
  for (const DataSpec& spec : experiment.data) {
    std::optional<Dataset> dataset =
        load_dataset(spec, experiment.split.entry == nullptr ? nullptr : &experiment.split, services, problems);
    if (!dataset) continue;
    for (TaskData& task : make_tasks(std::move(*dataset), trainers, Context(services, 1), problems)) {
      if (!names.insert(task.name).second)
        problems.add(spec.source.line, fmt::format("two tasks are named \"{}\"; give one a `name`", task.name));
      tasks.push_back(std::move(task));
    }
  }
  return tasks;
}

Plan make_plan(Experiment experiment, std::vector<TaskData> tasks, const Catalog& catalog, bool in_process,
               Problems& problems) {
  Plan plan{&catalog, std::move(experiment)};
  const bool mixed = std::ranges::adjacent_find(tasks, std::not_equal_to(), &TaskData::kind) != tasks.end();
  for (TaskData& data : tasks) {
    PlannedTask& task = plan.tasks.emplace_back(std::move(data));
    task.metrics = metrics_for(task, plan, mixed, problems);
  }
  plan.in_process = in_process || cannot_fork(plan);
  for (PlannedTask& task : plan.tasks) {
    const Step& split = plan.experiment.split;
    if (split.entry == nullptr || !problems.attempt(split.line, [&] { split_task(task, plan); })) continue;
    task.pooled_metrics = pooled_metrics_of(task);
    if (const auto& first = plan.tasks.front().splits; first && *first == *task.splits) task.splits = first;
    task.first_trial = plan.trial_count;
    plan.trial_count += task.trials_each() * plan.experiment.pipelines.size();
    if (plan.trial_count > most_trials) {
      problems.add(
          1, fmt::format("the experiment has at least {} trials, and the limit is {}", plan.trial_count, most_trials));
      problems.throw_if_any();
    }
  }
  check_pipelines(plan, problems);
  problems.throw_if_any();
  return plan;
}

}  // namespace assay::host
