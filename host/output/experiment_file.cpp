#include <algorithm>

#include "output/results.hpp"

namespace assay::host {
namespace {

Value short_step(const Step& step) {
  const Value value = step.to_value();
  return value[step.name()].map().empty() ? Value(step.name()) : value;
}

/// What the tasks of one data set came to is written only where all of them agree.
Value data_entry(std::span<const PlannedTask> tasks) {
  const DataSpec& spec = tasks[0].data->spec;
  const Sample& first = tasks[0].frame;
  Yaml entry = spec.source;
  std::erase_if(entry.items,
                [](const Yaml& item) { return item.key == "encoding" || item.key == "sheet" || item.key == "header"; });
  entry.set("file", yaml_of(spec.file == "-" ? "-" : std::filesystem::absolute(spec.file).string()));
  entry.set("name", yaml_of(spec.name));
  entry.set("reader", yaml_of(short_step(spec.reader)));
  if (spec.targets.empty()) entry.set("target", yaml_of(first.target.name()));
  if (std::ranges::adjacent_find(tasks, std::not_equal_to(), &TaskData::kind) == tasks.end() &&
      first.target.variable().type != Type::ordered && !first.target.variable().is_date) {
    entry.set("task", yaml_of(std::string(name_of(first.task()))));
  }
  if (tasks.size() == 1 && first.class_count() == 2)
    entry.set("positive", yaml_of(first.target.variable().levels[first.positive]));
  return value_of(entry);
}

Value::List metrics_of(const PlannedTask& task) {
  Value::List metrics;
  for (const Step& metric : task.metrics) metrics.push_back(short_step(metric));
  return metrics;
}

Value evaluation(const Plan& plan) {
  const auto all_agree = [&](const auto& of_task) {
    return std::ranges::adjacent_find(plan.tasks, std::not_equal_to(), of_task) == plan.tasks.end();
  };
  Value::Map entries{{"split", short_step(plan.experiment.split)}};
  Value::List metrics;
  for (const Step& metric : plan.experiment.metrics) metrics.push_back(short_step(metric));
  if (all_agree([](const PlannedTask& task) { return to_json(metrics_of(task)); })) metrics = metrics_of(plan.tasks[0]);
  if (!metrics.empty()) entries.emplace_back("metrics", std::move(metrics));
  if (all_agree(&PlannedTask::refit)) entries.emplace_back("refit", plan.tasks[0].refit);
  if (plan.experiment.timeout) entries.emplace_back("timeout", *plan.experiment.timeout);
  return entries;
}

}  // namespace

std::string experiment_yaml(const Plan& plan) {
  Value::List data;
  for (auto first = plan.tasks.begin(); first != plan.tasks.end();) {
    const auto end =
        std::find_if(first, plan.tasks.end(), [&](const PlannedTask& task) { return task.data != first->data; });
    data.push_back(data_entry({first, end}));
    first = end;
  }
  return to_yaml(Value::Map{{"data", data.size() == 1 ? data[0] : Value(data)},
                            {"pipelines", plan.experiment.written_pipelines},
                            {"evaluate", evaluation(plan)},
                            {"report", Value::Map{{"points", plan.experiment.report_points}}},
                            {"seed", plan.experiment.seed}});
}

}  // namespace assay::host
