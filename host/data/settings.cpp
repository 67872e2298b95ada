#include "data/settings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <assay/data/cells.hpp>
#include <assay/data/meaning.hpp>
#include <assay/text.hpp>
#include <numeric>

namespace assay::host {
namespace {

/// A target of a few whole numbers has been read as classes, and a test still takes it for numbers.
Table as_written(const Dataset& data) {
  Table table = data.table;
  for (const std::size_t target : data.targets) {
    if (data.holds_whole_numbers[target]) table.columns[target] = as_numbers(table[target]);
  }
  return table;
}

/// A class that no used row has is none.
Column with_used_classes(const Column& target, const Column& where) {
  std::vector<bool> occurs(target.level_count() + 1);
  for (std::size_t row = 0; row < target.size(); ++row) {
    if (where[row] == 1) occurs[target.codes()[row]] = true;
  }
  std::vector<Code> levels;
  for (Code level = 0; level < target.level_count(); ++level) {
    if (occurs[level]) levels.push_back(level);
  }
  return target.with_levels(levels);
}

void apply_where(Dataset& data, const std::string& text, const Context& context) {
  const Table table = as_written(data);
  const Expression test = parse_expression(text, table.variables());
  if (type_of(test, table.variables()) != ValueType::test) throw Error("`where` must be a test, such as age >= 16");
  const Column& where = data.where.emplace(evaluate(test, table, "where", context));
  const auto used = static_cast<std::size_t>(std::ranges::count(where.numbers(), 1));
  const auto undecided = table.rows - used - static_cast<std::size_t>(std::ranges::count(where.numbers(), 0));
  if (used == 0) throw Error("`where` holds on no row");
  context.notice(
      fmt::format("{}: `where` keeps {} of {}{}", data.spec.file.string(), used, counted(table.rows, "row"),
                  undecided > 0 ? fmt::format("; on {} of the others it is missing or undefined", undecided) : ""));
  for (const std::size_t target : data.targets) {
    if (!data.table[target].is_numeric()) data.table.columns[target] = with_used_classes(data.table[target], where);
  }
}

std::vector<std::size_t> inputs_named(const Dataset& data, const std::string& pattern) {
  std::vector<std::string> names;
  for (const std::size_t input : data.inputs) names.push_back(data.table[input].name());
  std::vector<std::size_t> found = find_names(pattern, names);
  if (found.empty()) throw Error(fmt::format("there is no input \"{}\"{}", pattern, suggestion(pattern, names)));
  for (std::size_t& position : found) position = data.inputs[position];
  return found;
}

/// Models take the first category as the baseline.
void set_reference(Column& column, const std::string& category) {
  const Variable& variable = column.variable();
  if (variable.type != Type::nominal)
    throw Error(fmt::format("\"{}\" is {}; for a reference, make it nominal under `types`", variable.name,
                            type_name(variable)));
  const std::optional<Code> code = CellMeaning(variable).code_of(category);
  if (!code || *code == column.missing_code())
    throw Error(
        fmt::format("\"{}\" has no value \"{}\"{}", variable.name, category, suggestion(category, variable.levels)));
  std::vector<Code> levels(column.level_count());
  std::iota(levels.begin(), levels.end(), 0);
  std::rotate(levels.begin(), levels.begin() + *code, levels.begin() + *code + 1);
  column = column.with_levels(levels);
}

void set_direction(Dataset& data, const Column& column, int direction) {
  if (column.variable().type == Type::nominal)
    throw Error(
        fmt::format("\"{}\" has no order to be monotone in; list its values in order under `types`", column.name()));
  data.monotone[column.name()] = direction;
}

}  // namespace

bool apply_settings(Dataset& data, const Context& context, Problems& problems) {
  bool all_fit = true;
  const auto attempt = [&](const Pattern& setting, const std::function<void()>& apply) {
    if (!problems.attempt(setting.line, apply)) all_fit = false;
  };
  if (const auto& where = data.spec.where) attempt(*where, [&] { apply_where(data, where->text, context); });
  for (const auto& reference : data.spec.references) {
    attempt(reference.first, [&] {
      for (const std::size_t input : inputs_named(data, reference.first.text))
        set_reference(data.table.columns[input], reference.second);
    });
  }
  for (const auto& constraint : data.spec.monotone) {
    attempt(constraint.first, [&] {
      for (const std::size_t input : inputs_named(data, constraint.first.text))
        set_direction(data, data.table[input], constraint.second);
    });
  }
  return all_fit;
}

Column as_numbers(const Column& classes) {
  std::vector<double> values;
  for (const std::string& level : classes.variable().levels)
    values.push_back(parse_number(level, DecimalMark::point).value_or(missing_number));
  values.push_back(missing_number);
  std::vector<double> numbers(classes.size());
  for (std::size_t row = 0; row < numbers.size(); ++row) numbers[row] = values[classes.codes()[row]];
  return Column::of_numbers(classes.name(), numbers);
}

}  // namespace assay::host
