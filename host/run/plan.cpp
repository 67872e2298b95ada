#include "run/plan.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/hash.hpp"
#include "experiment/steps.hpp"
#include "run/checks.hpp"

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

std::size_t disjoint_splits(const PlannedTask& task) {
  std::vector<bool> tested(task.frame.rows());
  for (std::size_t split = 0; split < task.splits->size(); ++split) {
    for (const Row row : (*task.splits)[split].test) {
      if (tested[row]) return split;
      tested[row] = true;
    }
  }
  return task.splits->size();
}

void split_task(PlannedTask& task, const Experiment& experiment, const PoolServices& services) {
  Sample sample = task.frame;
  sample.inputs = task.for_resampler;
  Context context(services,
                  Hash().add(static_cast<std::uint64_t>(experiment.split.seed.value_or(experiment.seed))).value());
  try {
    task.splits = std::make_shared<std::vector<Split>>(
        experiment.split.for_task(task.name).create<Resampler>()->split(sample, *task.file_rows, context));
    if (task.splits->empty()) throw Error("it made no split");
    for (const Split& split : *task.splits) check_split(split, sample, task.data->table.rows > task.data->file_rows);
  } catch (const Error& error) {
    throw Error(fmt::format("\"{}\" on {}: {}", experiment.split.name(), task.name, error.what()));
  }
  std::ranges::move(services.take_notices(), std::back_inserter(task.notices));
  task.pooled_splits = disjoint_splits(task);
  task.refit = experiment.refit.value_or(task.splits->size() > 1);
}

}  // namespace

std::optional<std::size_t> PlannedTask::saved_trial() const {
  if (refit) return splits->size();
  return splits->size() == 1 ? std::optional(0) : std::nullopt;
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

Plan make_plan(Experiment experiment, std::vector<TaskData> tasks, const Catalog& catalog, const PoolServices& services,
               Problems& problems) {
  Plan plan{&catalog, std::move(experiment)};
  const bool mixed = std::ranges::adjacent_find(tasks, std::not_equal_to(), &TaskData::kind) != tasks.end();
  for (TaskData& data : tasks) {
    PlannedTask& task = plan.tasks.emplace_back(std::move(data));
    task.metrics = metrics_for(task, plan, mixed, problems);
    if (plan.experiment.split.entry == nullptr ||
        !problems.attempt(plan.experiment.split.line, [&] { split_task(task, plan.experiment, services); }))
      continue;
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
