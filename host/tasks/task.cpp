#include "tasks/task.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <assay/cells.hpp>
#include <assay/text.hpp>
#include <cmath>

#include "tasks/classes.hpp"

namespace assay::host {
namespace {

constexpr std::size_t most_classes = 1000;

Column as_numbers(const Column& classes) {
  std::vector<double> values;
  for (const std::string& level : classes.variable().levels)
    values.push_back(parse_number(level, DecimalMark::point).value_or(missing_number));
  values.push_back(missing_number);
  std::vector<double> numbers(classes.size());
  for (std::size_t row = 0; row < numbers.size(); ++row) numbers[row] = values[classes.codes()[row]];
  return Column::of_numbers(classes.name(), numbers);
}

Task kind_of_whole_numbers(const Column& target, const std::vector<const Entry*>& trainers) {
  const auto all_support = [&](Task task) {
    return std::ranges::all_of(trainers, [&](const Entry* trainer) { return trainer->supports(task); });
  };
  if (all_support(Task::classification) != all_support(Task::regression))
    return all_support(Task::regression) ? Task::regression : Task::classification;
  if (target.level_count() <= 2) return Task::classification;
  throw Error(fmt::format(
      "\"{}\" holds {} whole numbers, which could be classes or amounts. Say which: `task: classification` or "
      "`task: regression` (on the command line, --task)",
      target.name(), target.level_count()));
}

/// The rows that have a target and a weight, with a notice of the others.
std::vector<Row> usable_rows(const Dataset& data, const Column& target, std::vector<std::string>& notices) {
  std::vector<Row> rows;
  std::size_t unweighted = 0;
  double total = 0;
  for (Row row = 0; row < target.size(); ++row) {
    if (std::isnan(target[row])) continue;
    const double weight = data.weight ? data.table[*data.weight][row] : 1;
    if (!(weight >= 0)) throw Error(fmt::format("row {} has a weight that is missing or negative", row + 1));
    if (data.group && std::isnan(data.table[*data.group][row]))
      throw Error(fmt::format("row {} has no group; give it one in \"{}\"", row + 1, data.table[*data.group].name()));
    if (weight > 0)
      rows.push_back(row);
    else
      ++unweighted;
    total += weight;
  }
  if (const std::size_t lacking = target.size() - rows.size() - unweighted; lacking > 0)
    notices.push_back(fmt::format("left out {} with no \"{}\"", counted(lacking, "row"), target.name()));
  if (unweighted > 0) notices.push_back(fmt::format("left out {} of weight 0", counted(unweighted, "row")));
  if (total < 0.999 * static_cast<double>(rows.size())) {
    notices.push_back(
        fmt::format("the {} weights add up to {}, which limits and standard errors take as the number of rows",
                    rows.size(), rounded_text(total)));
  }
  return rows;
}

void check_learnable(const Sample& frame, const Table& inputs) {
  const std::string& name = frame.target.name();
  if (inputs.rows == 0) throw Error("the table has a header and no rows");
  if (frame.rows() == 0) throw Error(fmt::format("no row has a value of \"{}\"", name));
  if (frame.rows() == 1) throw Error("there is only one row to learn from");
  if (frame.target.is_constant()) {
    throw Error(fmt::format("\"{}\" has only one {}, {}", name, frame.target.is_numeric() ? "value" : "class",
                            cell_text(frame.target[0], frame.target.variable())));
  }
  if (frame.class_count() > most_classes)
    throw Error(fmt::format("\"{}\" has {} classes, and the limit is {}", name, frame.class_count(), most_classes));
  if (std::ranges::all_of(inputs.columns, &Column::is_constant))
    throw Error("there is no usable input: all columns but the target are left out, constant or empty");
}

Table columns_at(const Table& table, const std::vector<std::size_t>& positions, std::size_t except) {
  Table chosen{.rows = table.rows};
  for (const std::size_t position : positions) {
    if (position != except) chosen.columns.push_back(table[position]);
  }
  return chosen;
}

TaskData make_task(const Dataset& data, std::size_t target, const Context& context) {
  std::vector<std::string> notices;
  std::vector<Row> rows = usable_rows(data, data.table[target], notices);
  const RowSet usable(rows);
  rows.push_back(static_cast<Row>(data.file_rows));
  const auto part = [&](std::optional<std::size_t> column) {
    return column ? std::optional(data.table[*column].take(usable)) : std::nullopt;
  };
  TaskData task{
      .name = data.targets.size() > 1 ? data.spec.name + "." + data.table[target].name() : data.spec.name,
      .inputs = columns_at(data.table, data.inputs, target),
      .for_resampler = columns_at(data.table, data.for_resampler, target).take(usable, context),
      .frame = {{.rows = usable.size()}, data.table[target].take(usable), part(data.weight), part(data.group)},
      .file_rows = std::make_shared<std::vector<Row>>(std::move(rows))};
  check_learnable(task.frame, task.inputs);
  if (data.targets.size() == 1) task.inputs = task.inputs.take(usable, context);
  for (const std::string& notice : notices) task.notices.push_back(task.name + ": " + notice);
  return task;
}

}  // namespace

std::size_t TaskData::row_number(Row row) const {
  const Row place = (*file_rows)[row];
  return 1 + (place < file_rows->back() ? place : place - file_rows->back());
}

std::vector<TaskData> make_tasks(Dataset dataset, const std::vector<const Entry*>& trainers, const Context& context,
                                 Problems& problems) {
  const auto data = std::make_shared<Dataset>(std::move(dataset));
  const std::string file = data->spec.file.string();
  const std::size_t line = data->spec.source["target"].line;
  if (data->targets.empty()) problems.add(data->spec.source.line, file + ": name the column to predict as `target`");
  for (const std::size_t target : data->targets) {
    if (!data->holds_whole_numbers[target]) continue;
    problems.attempt(line, [&] {
      const Task kind = data->spec.task ? *data->spec.task : kind_of_whole_numbers(data->table[target], trainers);
      if (kind == Task::regression) data->table.columns[target] = as_numbers(data->table[target]);
    });
  }
  std::vector<TaskData> tasks;
  for (const std::size_t target : data->targets) {
    if (data->spec.targets_all() && data->table[target].is_constant() && data->table.rows > 1) {
      data->notices.push_back(
          fmt::format("{}: \"{}\" is constant, so it gets no model", file, data->table[target].name()));
      continue;
    }
    try {
      TaskData task = make_task(*data, target, context);
      task.data = data;
      if (!tasks.empty() && *tasks.back().file_rows == *task.file_rows) task.file_rows = tasks.back().file_rows;
      read_class_settings(data->spec.source, task.frame, problems);
      tasks.push_back(std::move(task));
    } catch (const Error& error) {
      problems.add(0, file + ": " + error.what());
    }
  }
  if (tasks.empty() && !problems.any()) problems.add(0, file + ": every column is constant");
  data->table.columns.clear();
  return tasks;
}

Sample sample_of(const TaskData& task, const Context& context) {
  Sample sample = task.frame;
  sample.inputs = task.inputs;
  if (task.inputs.rows != sample.rows())
    sample.inputs = task.inputs.take(RowSet({task.file_rows->begin(), task.file_rows->end() - 1}), context);
  return sample;
}

}  // namespace assay::host
