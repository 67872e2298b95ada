#include "cli/lineup.hpp"

#include <algorithm>
#include <assay/files.hpp>

#include "config/steps.hpp"
#include "loader/library.hpp"

namespace assay::host {
namespace {

constexpr double most_terms_of_a_column = 200;
/// The runs of ten bins, and the tests of a column with up to three values.
constexpr double conditions_of_a_number = 54;
constexpr double conditions_of_few_values = 5;

/// One row, with what the rules may ask about.
Table measures_of(const std::vector<TaskData>& tasks) {
  std::map<std::string, double> measures{{"classes", 1}, {"all_classes", 1}, {"all_numbers", 1}};
  const auto raise = [&](const char* name, double value) { measures[name] = std::max(measures[name], value); };
  for (const TaskData& task : tasks) {
    double terms = 0;
    double conditions = 0;
    for (const Column& column : task.inputs.columns) {
      terms += std::clamp<double>(column.level_count(), 1, most_terms_of_a_column);
      conditions += 2 * column.level_count();
      if (column.is_numeric())
        conditions += column.few_values(3).empty() ? conditions_of_a_number : conditions_of_few_values;
    }
    raise("rows", task.frame.rows());
    raise("columns", task.inputs.width());
    raise("classes", task.frame.class_count());
    raise("terms", terms);
    raise("conditions", conditions);
    measures[task.kind() == Task::regression ? "all_classes" : "all_numbers"] = 0;
  }
  measures["work"] = measures["rows"] * measures["columns"] * measures["classes"] * tasks.size();
  Table table{.rows = 1};
  for (const auto& [name, value] : measures) table.columns.push_back(Column::of_numbers(name, std::vector{value}));
  return table;
}

bool applies(const Yaml& rule, const Table& measures) {
  if (rule["when"].is_null()) return true;
  return evaluate(parse_expression(rule["when"].text, measures.variables()), measures, "when")[0] == 1;
}

void change_pipelines(const Yaml& rule, Yaml& pipelines) {
  for (const Yaml& pipeline : rule["pipelines"].items) pipelines.set(pipeline.key, pipeline);
  std::erase_if(pipelines.items, [](const Yaml& pipeline) { return pipeline.is_null(); });
  for (const Yaml& name : rule["of"].as_list()) {
    if (pipelines[name.text].is_null()) continue;
    Yaml steps{.shape = Yaml::Shape::list, .items = rule["before"].as_list()};
    std::ranges::copy(pipelines[name.text].as_list(), std::back_inserter(steps.items));
    pipelines.set(name.text, steps);
  }
}

}  // namespace

Yaml lineup_for(std::vector<TaskData>& tasks, const std::string& file) {
  const std::string path = file.empty() ? (installation() / "share/assay/lineup.yaml").string() : file;
  Problems problems(path);
  const Table measures = measures_of(tasks);
  Yaml root;
  Yaml pipelines;
  for (const Yaml& rule : parse_yaml(read_text_file(path).bytes, problems).as_list()) {
    check_keys(rule, "a rule", {"when", "pipelines", "before", "of", "evaluate", "notice"}, problems);
    problems.attempt(rule.line, [&] {
      if (!applies(rule, measures)) return;
      change_pipelines(rule, pipelines);
      if (!rule["evaluate"].is_null()) root.set("evaluate", rule["evaluate"]);
      if (!rule["notice"].is_null()) tasks[0].notices.push_back(rule["notice"].text);
    });
  }
  problems.throw_if_any();
  root.set("pipelines", pipelines);
  return root;
}

}  // namespace assay::host
