#include "cli/lineup.hpp"

#include <algorithm>

namespace assay::host {
namespace {

struct Size {
  double rows = 0;
  double columns = 0;
  double terms = 0;  ///< That a linear model would have.
  double classes = 1;
  double events = 0;  ///< That a rule search would combine.
};

Size largest_of(const std::vector<TaskData>& tasks) {
  Size size;
  for (const TaskData& task : tasks) {
    double terms = 0;
    double events = 0;
    for (const Column& column : task.inputs.columns) {
      terms += std::clamp<double>(column.level_count(), 1, 200);
      events += column.is_numeric() ? (column.few_values(3).empty() ? 54 : 5) : 2 * column.level_count();
    }
    size = {std::max<double>(size.rows, task.frame.rows()), std::max<double>(size.columns, task.inputs.width()),
            std::max(size.terms, terms), std::max<double>(size.classes, task.frame.class_count()),
            std::max(size.events, events)};
  }
  return size;
}

}  // namespace

Yaml lineup_for(const std::vector<TaskData>& tasks) {
  const auto all_are = [&](Task kind) {
    return std::ranges::all_of(tasks, [&](const TaskData& task) { return task.kind() == kind; });
  };
  const Size size = largest_of(tasks);
  const double work = size.rows * size.columns * size.classes * static_cast<double>(tasks.size());
  const std::string select =
      size.columns > std::min(200.0, size.rows / 2)
          ? "{select: {top: " + std::to_string(static_cast<int>(std::clamp(size.rows / 10, 5.0, 50.0))) + "}}, "
          : "";
  const std::string narrow = select + (size.terms > size.columns + 150 ? "merge-rare, " : "");
  std::string text = "pipelines:\n  baseline: [baseline]\n";
  const auto add = [&](const std::string& name, const std::string& steps) {
    text += "  " + name + ": [" + steps + "]\n";
  };
  if (all_are(Task::classification)) {
    add("naive-bayes", select + "naive-bayes");
    if (work * size.classes < 3e7)
      add("logistic", narrow + "logistic");
    else
      add("lda", narrow + "lda");
    add("c45", "{c45: {subsets: true}}, error-based");
    // Selection drops the columns that matter only together.
    if (!select.empty() && size.events * size.events * size.classes * (1 + size.rows / 1000) < 1e10)
      add("pairs", "{kora: {max-length: 2, max-rules: " + std::to_string(static_cast<int>(3 * size.classes)) + "}}");
    if (work < 2e7) add("small-rules", select + "small-rules");
  }
  if (all_are(Task::regression)) {
    add("linear", narrow + "linear-regression");
    add("model-tree", narrow + "model-tree, m5");
  }
  add("small-tree", "small-tree");
  if (work < 2e7) add("additive", select + "additive");
  add("forest", work < 2e6 ? "random-forest" : "{random-forest: {trees: 30, min-leaf: 5}}");
  if (work > 2e5)
    text += work > 1e6 ? "evaluate: {split: holdout}\n" : "evaluate: {split: {cross-validation: {folds: 5}}}\n";
  Problems problems("");
  return parse_yaml(text, problems);
}

}  // namespace assay::host
