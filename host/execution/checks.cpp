#include "execution/checks.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <assay/kit/folds.hpp>
#include <assay/text.hpp>

#include "base/child.hpp"
#include "config/steps.hpp"

namespace assay::host {
namespace {

/// A step in its pipeline.
struct Placed {
  Step step;
  bool is_first = false;
  bool follows_new_columns = false;  ///< Then its columns are checked as it is fitted.
};

void check_files(const Step& step, const PlannedTask& task, Problems& problems) {
  for (const Parameter& parameter : step.entry->description.parameters) {
    if (parameter.type != Parameter::Type::file || !step.parameters.has(parameter.name)) continue;
    const std::string file = step.for_task(task.name).parameters.text(parameter.name);
    if (!std::filesystem::exists(file)) problems.add(step.line, "there is no file " + file);
  }
}

/// A column may also be another target of the same table.
void check_columns(const Step& step, const std::vector<std::string>& names, const PlannedTask& task,
                   Problems& problems) {
  for (const std::string& name : columns_named_by(step)) {
    const bool excused = task.data->spec.targets_all() && name == task.frame.target.name();
    if (!excused && find_names(name, names).empty())
      problems.add(step.line, fmt::format("{} has no input \"{}\"{}", task.name, name, suggestion(name, names)));
  }
}

/// After another step, only their syntax is known to be right.
void check_formulas(const Placed& placed, const PlannedTask& task) {
  for (const Parameter& parameter : placed.step.entry->description.parameters) {
    const Value& formulas = placed.step.parameters[parameter.name];
    if (parameter.type != Parameter::Type::formulas || formulas.is_null()) continue;
    for (const auto& formula : formulas.map()) names_in_expression(formula.second.text());
    if (placed.is_first) parse_formulas(formulas, task.inputs.variables());
  }
}

std::vector<Placed> distinct_steps(const Plan& plan) {
  std::vector<Placed> steps;
  std::set<std::string> seen;
  for (const Pipeline& pipeline : plan.experiment.pipelines) {
    for (const Variant& variant : pipeline.variants) {
      Placed placed{.is_first = true};
      for (const Step& outer : variant.chain) {
        for (const Step& step : with_inner_steps(outer, *plan.catalog)) {
          placed.step = step;
          if (seen.insert(fmt::format("{} {} {}", step.line, placed.follows_new_columns, to_json(step.to_value())))
                  .second)
            steps.push_back(placed);
          placed.is_first = false;
          placed.follows_new_columns = placed.follows_new_columns || step.entry->description.adds_columns;
        }
      }
    }
  }
  return steps;
}

void check_step(const Step& step, const PlannedTask& task, const Catalog& catalog, Problems& problems) {
  const Inputs& inputs = step.entry->description.inputs;
  if (!step.entry->supports(task.kind())) {
    const bool numeric = task.kind() == Task::regression;
    problems.add(step.line,
                 fmt::format("\"{}\" is for {}, and the target \"{}\" holds {}", step.name(),
                             numeric ? "classes" : "numbers", task.frame.target.name(),
                             numeric ? "numbers; if they are classes, set `task: classification`" : "classes"));
  }
  if (task.frame.weights && !inputs.weights)
    problems.add(step.line, fmt::format("\"{}\" cannot take row weights", step.name()));
  if (!task.frame.monotone.empty() && !inputs.monotone && step.entry->kind != Kind::transform)
    problems.add(step.line,
                 fmt::format("\"{}\" cannot obey `monotone`; `assay plugins NAME` says which can", step.name()));
  if (!inputs.discretizer.empty())
    problems.attempt(step.line, [&] { catalog.get(Kind::transform, inputs.discretizer); });
}

/// An algorithm may refuse a mix of parameters as it is made. One that crashes then is left to its trials.
void check_constructors(const std::vector<Placed>& steps, bool in_process, Problems& problems) {
  constexpr double seconds_each = 10;
  const auto create = [&](std::size_t i) {
    steps[i].step.create<Algorithm>();
    return std::string();
  };
  run_in_subprocess(steps.size(), create, {seconds_each, in_process}, [&](std::size_t i, const Attempt& attempt) {
    if (!attempt.failure.empty() && !attempt.is_fatal)
      problems.add(steps[i].step.line, fmt::format("\"{}\": {}", steps[i].step.name(), attempt.failure));
  });
}

void check_time_order(const Split& split, const Column& times) {
  const auto time_of = [&](Row row) { return times[row]; };
  const double latest = times[std::ranges::max(kit::training_rows(split, times.size()).rows(), {}, time_of)];
  if (latest > times[std::ranges::min(split.test, {}, time_of)])
    throw Error(
        fmt::format("a split trains on rows that are later in \"{}\" than rows that it tests on", times.name()));
}

}  // namespace

void check_pipelines(const Plan& plan, Problems& problems) {
  const std::vector<Placed> steps = distinct_steps(plan);
  for (const PlannedTask& task : plan.tasks) {
    std::vector<std::string> names;
    for (const Column& column : task.inputs.columns) names.push_back(column.name());
    for (const Placed& placed : steps) {
      check_step(placed.step, task, *plan.catalog, problems);
      check_files(placed.step, task, problems);
      if (!placed.follows_new_columns) check_columns(placed.step, names, task, problems);
      problems.attempt(placed.step.line, [&] { check_formulas(placed, task); });
    }
  }
  check_constructors(steps, plan.in_process, problems);
}

void check_split(const Split& split, const Sample& sample, bool has_appended_rows) {
  const auto within = [&](const std::vector<Row>& rows) {
    return !rows.empty() && rows.back() < sample.rows() && std::ranges::is_sorted(rows);
  };
  if (split.test.empty() || (split.train ? split.train->empty() : split.test.size() >= sample.rows()))
    throw Error("a split has no test rows or no training rows");
  if (!within(split.test) || std::ranges::adjacent_find(split.test) != split.test.end() ||
      (split.train && !within(*split.train))) {
    throw Error("a split's rows are out of range or out of order");
  }
  if (split.train == split.test) return;
  if (sample.times) check_time_order(split, *sample.times);
  if (!sample.groups) return;
  const Codes groups = sample.groups->codes();
  std::vector<bool> tested(sample.groups->level_count() + 1);
  for (const Row row : split.test) tested[groups[row]] = true;
  const RowSet others = RowSet::all_but(split.test, sample.rows());
  for (const Row row : split.train ? std::span<const Row>(*split.train) : others.rows()) {
    if (!tested[groups[row]]) continue;
    throw Error(fmt::format("the group \"{}\" is in both the training and the test {}",
                            sample.groups->variable().levels[groups[row]], has_appended_rows ? "file" : "rows"));
  }
}

}  // namespace assay::host
