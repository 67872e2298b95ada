#include "check/tables.hpp"

#include <cmath>
#include <functional>

namespace assay::host {
namespace {

using Change = std::function<double(std::size_t row, double cell)>;

Column changed(const Column& column, const Change& change, const std::string& new_level = "") {
  std::vector<double> cells(column.size());
  for (std::size_t row = 0; row < cells.size(); ++row) cells[row] = change(row, column[row]);
  if (column.is_numeric()) return Column::of_numbers(column.name(), cells);
  Variable variable = column.variable();
  if (!new_level.empty()) variable.levels.push_back(new_level);
  std::vector<Code> codes;
  for (const double cell : cells)
    codes.push_back(static_cast<Code>(std::isnan(cell) ? static_cast<double>(variable.levels.size()) : cell));
  return Column::of_codes(variable, codes);
}

Sample with_inputs(Sample sample, const Change& change) {
  for (Column& column : sample.inputs.columns) column = changed(column, change);
  return sample;
}

}  // namespace

Sample easy_table(Task task, std::size_t rows, std::uint64_t seed) {
  Random random(seed);
  std::array<std::vector<double>, 3> numbers;
  std::array<std::vector<Code>, 2> codes;
  for (std::size_t row = 0; row < rows; ++row) {
    const double x1 = numbers[0].emplace_back(random.uniform());
    numbers[1].push_back(static_cast<double>(random.below(20)));
    const Code x3 = codes[0].emplace_back(random.below(3));
    const Code y =
        codes[1].emplace_back(random.uniform() < 0.1 ? random.below(3) : (x1 < 0.45 ? 0 : (x3 == 0 ? 2 : 1)));
    numbers[2].push_back(y + 0.2 * random.uniform());
  }
  const Table inputs{{Column::of_numbers("x1", numbers[0]), Column::of_numbers("x2", numbers[1]),
                      Column::of_codes({"x3", Type::nominal, {"a", "b", "c"}}, codes[0])},
                     rows};
  return {inputs, task == Task::regression ? Column::of_numbers("y", numbers[2])
                                           : Column::of_codes({"y", Type::nominal, {"0", "1", "2"}}, codes[1])};
}

std::vector<AwkwardTable> awkward_tables(Task task) {
  const Sample easy = easy_table(task);
  Sample flat = easy;
  flat.target = changed(easy.target, [](std::size_t, double) { return 1; });
  Sample grouped = easy;
  grouped.groups = easy.inputs[2];
  Random random(1);
  return {{"one row", easy_table(task, 1)},
          {"two rows", easy_table(task, 2)},
          {"five rows", easy_table(task, 5)},
          {"constant inputs", with_inputs(easy, [](std::size_t, double) { return 1; })},
          {"a constant target", flat},
          {"inputs that are half missing",
           with_inputs(easy, [&](std::size_t, double cell) { return random.below(2) == 0 ? missing_number : cell; })},
          {"inputs with one cell each",
           with_inputs(easy, [](std::size_t row, double cell) { return row > 0 ? missing_number : cell; })},
          {"three groups", grouped}};
}

Column repeated_halves(const Column& column) {
  return changed(column, [&](std::size_t row, double) { return column[row % (column.size() / 2)]; });
}

Table with_surprises(const Table& inputs) {
  Table table = inputs;
  for (Column& column : table.columns) {
    const double odd = column.is_numeric() ? -1e9 : column.level_count();
    column = changed(
        column, [&](std::size_t row, double cell) { return std::array{missing_number, odd, cell}[row % 3]; }, "new");
  }
  return table;
}

}  // namespace assay::host
