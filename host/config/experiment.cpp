#include "config/experiment.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "config/keys.hpp"
#include "config/steps.hpp"

namespace assay::host {
namespace {

void read_evaluation(const Yaml& node, const Reading& reading, Experiment& experiment) {
  check_keys(node, "`evaluate`", names_of(evaluate_keys()), reading.problems);
  const Yaml split =
      node["split"].is_null() ? yaml_of(reading.catalog.in_role(Kind::resampler, Role::usual).name()) : node["split"];
  experiment.split = read_step(split, {Kind::resampler}, reading).value_or(Step());
  for (const Yaml& item : node["metrics"].as_list()) {
    const auto metric = read_step(item, {Kind::metric}, reading);
    if (!metric) continue;
    if (std::ranges::count(experiment.metrics, metric->entry, &Step::entry) > 0) {
      reading.problems.add(item.line, fmt::format("the metric \"{}\" is repeated", metric->name()));
    }
    experiment.metrics.push_back(*metric);
  }
  if (const Value refit = read_setting(node, key_named(evaluate_keys(), "refit"), reading); !refit.is_null())
    experiment.refit = refit.flag();
  if (const Value timeout = read_setting(node, key_named(evaluate_keys(), "timeout"), reading); !timeout.is_null())
    experiment.timeout = timeout.number();
}

}  // namespace

Experiment read_experiment(const Yaml& root, const Reading& reading) {
  Experiment experiment;
  if (!root.is_map()) {
    reading.problems.add(1, "an experiment is a map with the keys `data` and `pipelines`");
    return experiment;
  }
  check_keys(root, "an experiment", names_of(top_keys()), reading.problems);
  if (root["data"].as_list().empty()) reading.problems.add(1, "the experiment has no `data`");
  for (const Yaml& node : root["data"].as_list())
    std::ranges::move(read_data(node, reading), std::back_inserter(experiment.data));
  read_pipelines(root["pipelines"], reading, experiment);
  read_evaluation(root["evaluate"], reading, experiment);
  check_keys(root["report"], "`report`", names_of(report_keys()), reading.problems);
  experiment.report_points = read_setting(root["report"], key_named(report_keys(), "points"), reading).flag();
  experiment.seed = read_setting(root, key_named(top_keys(), "seed"), reading).integer();
  return experiment;
}

}  // namespace assay::host
