#include "output/results.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/stopwatch.hpp"
#include "output/tables.hpp"
#include "report/report.hpp"

namespace assay::host {
namespace {

struct Layout {
  std::vector<std::string> tasks;
  std::vector<std::string> pipelines;

  explicit Layout(const Plan& plan) {
    for (const PlannedTask& task : plan.tasks) tasks.push_back(task.name);
    for (const Pipeline& pipeline : plan.experiment.pipelines) pipelines.push_back(pipeline.name);
    tasks = file_names(tasks);
    pipelines = file_names(pipelines);
  }

  std::string predictions(std::size_t task) const { return tasks[task] + "/predictions.csv"; }
  std::string model(std::size_t task, std::size_t pipeline) const {
    return tasks[task] + "/" + pipelines[pipeline] + ".model.json";
  }
};

}  // namespace

std::vector<Dependence> Results::links() const {
  std::vector<Dependence> all;
  for (const Standings& task : tasks) all.insert(all.end(), task.links.begin(), task.links.end());
  std::ranges::stable_sort(all, std::greater(), &Dependence::strength);
  return all;
}

std::vector<std::string> planned_files(const Plan& plan) {
  const Layout layout(plan);
  std::vector<std::string> files{"results.json", "report.html", "summary.csv", "scores.csv", "experiment.yaml"};
  for (std::size_t task = 0; task < plan.tasks.size(); ++task) {
    files.push_back(layout.predictions(task));
    for (std::size_t pipeline = 0; pipeline < layout.pipelines.size(); ++pipeline)
      files.push_back(layout.model(task, pipeline));
  }
  return files;
}

Results write_results(const Plan& plan, const Ledger& ledger, Folder& folder, const Context& context) {
  const Layout layout(plan);
  folder.remove("results.json");
  Results results{plan, std::vector<Standings>(plan.tasks.size())};
  Value::List details(plan.tasks.size());
  const std::vector<std::vector<PooledScores>> pooled = score_pooled(plan, ledger);
  context.parallel_for(plan.tasks.size(), [&](std::size_t task) {
    TaskTrials trials(layout.pipelines.size());
    context.parallel_for(trials.size(),
                         [&](std::size_t pipeline) { trials[pipeline] = ledger.results(plan.tasks[task], pipeline); });
    Standings& standings = results.tasks[task] = judge(plan, plan.tasks[task], trials, pooled[task], context);
    for (std::size_t pipeline = 0; pipeline < trials.size(); ++pipeline) {
      if (!standings.pipelines[pipeline].is_ok()) trials[pipeline] = {{Status::failed}};
      const std::string& model = trials[pipeline].back().model;
      if (!model.empty())
        folder.write(standings.pipelines[pipeline].model_file = layout.model(task, pipeline),
                     [&](std::ostream& out) { out << model; });
    }
    folder.write(layout.predictions(task),
                 [&](std::ostream& out) { write_predictions(standings, trials, out, context); });
    const Stopwatch watch;
    details[task] = report_details(plan, standings, trials, context);
    context.debug(fmt::format("the report on {} took {:.3f} s", plan.tasks[task].name, watch.seconds()));
  });
  results.contests = contests_of(results.tasks);
  const Value json = results_json(results);
  const std::string experiment = experiment_yaml(plan);
  folder.write("summary.csv", [&](std::ostream& out) { write_summary(results.tasks, out); });
  folder.write("scores.csv", [&](std::ostream& out) { write_scores(results.tasks, out); });
  folder.write("experiment.yaml", [&](std::ostream& out) { out << experiment; });
  const Stopwatch watch;
  folder.write("report.html", [&](std::ostream& out) { write_report(json, details, experiment, out); });
  context.debug(fmt::format("writing the report took {:.3f} s", watch.seconds()));
  folder.write("results.json", [&](std::ostream& out) { out << to_json(json, 1) << '\n'; });
  folder.tidy();
  return results;
}

}  // namespace assay::host
