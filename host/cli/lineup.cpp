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

Yaml lineup_for(std::vector<TaskData>& tasks) {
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
  const auto tell = [&](const std::string& notice) { tasks[0].notices.push_back(notice); };
  if (!select.empty()) tell("with so many columns, all pipelines but the trees first select the most telling ones");
  if (!all_are(Task::classification) && !all_are(Task::regression))
    tell("with targets of both kinds, the algorithms that suit only one kind are left out");
  if (all_are(Task::classification)) {
    add("naive-bayes", select + "naive-bayes");
    const std::string linear = work * size.classes < 3e7 ? "logistic" : "lda";
    add(linear, narrow + linear);
    if (linear == "lda") tell("logistic is left out, since it would be slow on this table; lda stands in for it");
    add("c45", "{c45: {subsets: true}}, error-based");
    // Selection drops the columns that matter only together.
    if (!select.empty() && size.events * size.events * size.classes * (1 + size.rows / 1000) < 1e10)
      add("pairs", "{kora: {max-length: 2, max-rules: " + std::to_string(static_cast<int>(3 * size.classes)) + "}}");
    add("small-rules", select + "small-rules");
  }
  if (all_are(Task::regression)) {
    add("linear", narrow + "linear-regression");
    add("model-tree", narrow + "model-tree, m5");
  }
  add("small-tree", "small-tree");
  add("additive", select + "additive");
  if (work >= 2e6) tell("on a table of this size, the forest has only 30 trees, with leaves of at least 5 rows");
  add("forest", work < 2e6 ? "random-forest" : "{random-forest: {trees: 30, min-leaf: 5}}");
  if (work > 2e5)
    text += work > 1e6 ? "evaluate: {split: holdout}\n" : "evaluate: {split: {cross-validation: {folds: 5}}}\n";
  Problems problems("");
  return parse_yaml(text, problems);
}

}  // namespace assay::host
