#include "data/task.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <assay/data/cells.hpp>
#include <assay/text.hpp>
#include <cmath>

#include "data/classes.hpp"
#include "data/duplicates.hpp"
#include "data/settings.hpp"

namespace assay::host {
namespace {

constexpr std::size_t most_classes = 1000;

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

void check_row(const Dataset& data, Row row) {
  for (const auto& [column, role] : {std::pair(data.weight, "weight"), std::pair(data.frequency, "frequency")}) {
    if (column && !(data.table[*column][row] >= 0))
      throw Error(fmt::format("row {} has a {} that is missing or negative", row + 1, role));
  }
  for (const auto& [column, role] : {std::pair(data.group, "group"), std::pair(data.time, "time")}) {
    if (column && std::isnan(data.table[*column][row]))
      throw Error(fmt::format("row {} has no {}; give it one in \"{}\"", row + 1, role, data.table[*column].name()));
  }
}

/// The rows that have a target and a weight, with a notice of the others.
std::vector<Row> usable_rows(const Dataset& data, const Column& target, std::vector<std::string>& notices) {
  std::vector<Row> rows;
  std::size_t unweighted = 0;
  std::size_t lacking = 0;
  for (Row row = 0; row < target.size(); ++row) {
    if (data.where && (*data.where)[row] != 1) continue;
    if (std::isnan(target[row])) {
      ++lacking;
      continue;
    }
    check_row(data, row);
    const auto is_zero = [&](std::optional<std::size_t> column) { return column && data.table[*column][row] == 0; };
    if (is_zero(data.weight) || is_zero(data.frequency))
      ++unweighted;
    else
      rows.push_back(row);
  }
  if (lacking > 0) notices.push_back(fmt::format("left out {} with no \"{}\"", counted(lacking, "row"), target.name()));
  if (unweighted > 0)
    notices.push_back(
        fmt::format("left out {} of {} 0", counted(unweighted, "row"), data.weight ? "weight" : "frequency"));
  return rows;
}

/// Multiplies the sample's frequencies by relative weights, scaled to add up to Kish's effective number of rows.
void apply_relative_weights(const Column& relative, Sample& sample) {
  if (relative.is_constant()) return;
  const double largest = std::ranges::max(relative.numbers());
  std::vector<double> weights(sample.rows());
  double sum = 0;
  double squares = 0;
  for (std::size_t row = 0; row < weights.size(); ++row) {
    const double share = relative[row] / largest;
    weights[row] = sample.weight(row) * share;
    sum += weights[row];
    squares += weights[row] * share;
  }
  // Rounded, so that the last bits of the scale cannot settle a tie.
  for (double& weight : weights)
    weight = std::max(static_cast<float>(weight * sum / squares), std::numeric_limits<float>::min());
  sample.weights = Column::of_numbers(relative.name(), weights);
  sample.has_relative_weights = true;
}

Column as_times(const Column& column) {
  if (column.is_numeric()) return column;
  if (column.variable().type == Type::nominal)
    throw Error(
        fmt::format("\"{}\" cannot order the rows: it needs dates or numbers, or its values in order under `types`",
                    column.name()));
  std::vector<double> positions(column.size());
  for (std::size_t row = 0; row < positions.size(); ++row) positions[row] = column[row];
  return Column::of_numbers(column.name(), positions);
}

Sample frame_of(const Dataset& data, std::size_t target, const RowSet& rows, std::vector<std::string>& notices) {
  const auto part = [&](std::optional<std::size_t> column) {
    return column ? std::optional(data.table[*column].take(rows)) : std::nullopt;
  };
  Sample frame{{.rows = rows.size()}, data.table[target].take(rows), part(data.frequency), part(data.group)};
  frame.frequencies = frame.weights;
  frame.monotone = data.monotone;
  if (!frame.monotone.empty() && frame.class_count() > 2) throw Error("`monotone` is for two classes or a number");
  if (const double total = frame.weights ? outcome_of(frame).weight : infinity;
      total < 0.999 * static_cast<double>(rows.size())) {
    notices.push_back(fmt::format(
        "the {} frequencies add up to {}, which is taken as the number of rows; shares belong under `weight`",
        rows.size(), rounded_text(total)));
  }
  if (const auto relative = part(data.weight)) apply_relative_weights(*relative, frame);
  if (const auto times = part(data.time)) frame.times = as_times(*times);
  return frame;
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

/// Groups already say which rows belong together.
std::optional<Column> duplicates_in(const Dataset& data, const Context& context) {
  if (data.group) return std::nullopt;
  std::vector<std::size_t> columns;
  std::ranges::set_union(data.inputs, data.targets, std::back_inserter(columns));
  if (data.time) columns.push_back(*data.time);
  return find_duplicates(columns_at(data.table, columns, data.table.width()), context);
}

TaskData make_task(const Dataset& data, std::size_t target, const std::optional<Column>& duplicates,
                   const Context& context) {
  std::vector<std::string> notices;
  std::vector<Row> rows = usable_rows(data, data.table[target], notices);
  const RowSet usable(rows);
  rows.push_back(static_cast<Row>(data.file_rows));

  TaskData task{.name = data.targets.size() > 1 ? data.spec.name + "." + data.table[target].name() : data.spec.name,
                .inputs = columns_at(data.table, data.inputs, target),
                .for_resampler = columns_at(data.table, data.for_resampler, target).take(usable, context),
                .frame = frame_of(data, target, usable, notices),
                .file_rows = std::make_shared<std::vector<Row>>(std::move(rows))};
  check_learnable(task.frame, task.inputs);
  if (duplicates) task.frame.duplicates = duplicates->take(usable);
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
  const std::optional<Column> duplicates = duplicates_in(*data, context);
  std::vector<TaskData> tasks;
  for (const std::size_t target : data->targets) {
    if (data->spec.targets_all() && data->table[target].is_constant() && data->table.rows > 1) {
      data->notices.push_back(
          fmt::format("{}: \"{}\" is constant, so it gets no model", file, data->table[target].name()));
      continue;
    }
    try {
      TaskData task = make_task(*data, target, duplicates, context);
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
