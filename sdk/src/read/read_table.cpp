#include <algorithm>
#include <assay/data/cells.hpp>
#include <assay/text.hpp>
#include <cmath>
#include <map>

#include "interpret.hpp"

namespace assay {
namespace {

using Way = ScannedColumn::Way;

constexpr std::size_t most_numeric_classes = 10;

/// The distinct texts at the top of each column.
std::vector<std::vector<Spelling>> preview(const Source& source, std::size_t width) {
  const std::size_t preview_rows = std::clamp<std::size_t>(20'000 / (width + 1), 8, 100);
  std::vector<Dictionary> dictionaries(width);
  std::size_t rows = 0;
  if (!source.block_sizes().empty()) {
    source.read(0, [&](std::span<const std::string_view> cells, std::size_t line) {
      if (rows++ >= preview_rows) return;
      for (std::size_t i = 0; i < std::min(width, cells.size()); ++i) dictionaries[i].add(cells[i], line);
    });
  }
  std::vector<std::vector<Spelling>> spellings;
  for (Dictionary& dictionary : dictionaries) spellings.push_back(std::move(dictionary).take_spellings());
  return spellings;
}

/// The sign that the numbers should have: that of training, or else the first at the top.
std::string expected_unit(const ColumnRequest& request, const std::vector<Spelling>& top) {
  if (request.trained) {
    const Notation& trained = request.trained->variable().notation;
    return trained.percent ? "%" : trained.currency;
  }
  const auto signed_one =
      std::ranges::find_if(top, [](const Spelling& spelling) { return !unit_of(spelling.text).empty(); });
  return signed_one == top.end() ? "" : std::string(unit_of(signed_one->text));
}

/// Numbers are stored as they are met where the top of the column leaves no doubt how to read them.
/// Everything else is decided from all of its distinct texts. Both ways give the same column.
ScannedColumn plan_scan(const ColumnRequest& request, const std::vector<Spelling>& top) {
  if (request.skip) return {};
  if (request.type.value_or(Type::numeric) != Type::numeric || request.is_date ||
      (request.may_be_classes && top.size() <= 2 * most_numeric_classes)) {
    return {.way = Way::texts};
  }
  const Notation& given = request.notation;
  const DecimalMark mark = given.decimal != DecimalMark::unknown ? given.decimal : evident_mark(top, given);
  const bool all_numbers = std::ranges::all_of(top, [&](const Spelling& spelling) {
    return parse_number(spelling.text, mark) || is_missing_number(spelling.text, given);
  });
  if (!all_numbers) return {.way = Way::texts};
  return {.way = Way::numbers,
          .mark = mark,
          .notation = &given,
          .codes_are_numbers = request.type.has_value(),
          .unit = expected_unit(request, top)};
}

void rescan_failures(const Source& source, std::vector<ScannedColumn>& columns, const Context& context) {
  if (std::ranges::none_of(columns, &ScannedColumn::failed)) return;
  std::vector<ScannedColumn> again(columns.size());
  for (std::size_t i = 0; i < columns.size(); ++i) {
    if (columns[i].failed) again[i].way = Way::texts;
  }
  scan(source, again, context);
  for (std::size_t i = 0; i < columns.size(); ++i) {
    if (columns[i].failed) columns[i] = std::move(again[i]);
  }
}

std::vector<Notation> evidence_in(const std::vector<ScannedColumn>& columns, const std::vector<ColumnRequest>& requests,
                                  const Context& context) {
  std::vector<Notation> proved(columns.size());
  context.parallel_for(columns.size(), [&](std::size_t i) {
    if (columns[i].way == Way::numbers)
      proved[i].decimal = columns[i].mark;
    else
      proved[i] = {evident_mark(columns[i].spellings, requests[i].notation),
                   evident_order(columns[i].spellings, requests[i].notation)};
  });
  return proved;
}

/// Turns a few whole numbers into classes, each under its first spelling.
void make_classes_if_few(Reading& reading, const std::vector<Spelling>& spellings) {
  std::map<double, double> codes;
  std::vector<std::string> levels;
  for (std::size_t i = 0; i < spellings.size(); ++i) {
    const double cell = reading.cells[i];
    if (std::isnan(cell)) continue;
    if (cell != std::floor(cell) || reading.variable.is_date) return;
    if (codes.emplace(cell, static_cast<double>(codes.size())).second) levels.emplace_back(trimmed(spellings[i].text));
    if (codes.size() > most_numeric_classes) return;
  }
  for (double& cell : reading.cells) cell = std::isnan(cell) ? cell : codes[cell];
  reading.variable.type = Type::nominal;
  reading.variable.levels = std::move(levels);
}

Reading interpret(const TextColumn& column, const FileHabits& habits) {
  std::optional<Reading> quantities = read_as_quantities(column, habits);
  if (quantities && column.request.may_be_classes) make_classes_if_few(*quantities, column.spellings);
  Reading reading = quantities ? std::move(*quantities) : read_as_categories(column);

  reading.variable.notation.missing = column.request.notation.missing;
  return reading;
}

Column column_of(Reading& reading, std::span<const Code> spelling_of) {
  const auto variable = std::make_shared<const Variable>(std::move(reading.variable));
  const bool may_miss = std::ranges::any_of(reading.cells, [](double cell) { return std::isnan(cell); });
  if (variable->type == Type::numeric) {
    const Buffer<double> cells(spelling_of.size());
    std::ranges::transform(spelling_of, cells.begin(), [&](Code spelling) { return reading.cells[spelling]; });
    return {variable, cells.size(), cells.memory(), may_miss};
  }
  std::vector<Code> codes;
  for (const double cell : reading.cells)
    codes.push_back(static_cast<Code>(std::isnan(cell) ? static_cast<double>(variable->levels.size()) : cell));
  return Column::coded(variable, spelling_of.size(), may_miss, [&](auto cells) {
    std::ranges::transform(spelling_of, cells.begin(), [&](Code spelling) { return codes[spelling]; });
  });
}

Column numbers_column(const std::string& name, const ScannedColumn& scanned) {
  const Variable variable{.name = name,
                          .notation = {.decimal = scanned.mark,
                                       .missing = scanned.notation->missing,
                                       .percent = scanned.unit == "%",
                                       .currency = scanned.unit == "%" ? "" : scanned.unit}};
  return {std::make_shared<Variable>(variable), scanned.numbers.size(), scanned.numbers.memory(), scanned.has_missing};
}

}  // namespace

std::vector<ColumnRequest> with_declarations(const Source& source, std::vector<ColumnRequest> requests) {
  for (std::size_t i = 0; i < requests.size(); ++i) {
    const ColumnRequest declared = source.declared(i);
    Notation& notation = requests[i].notation;
    if (declared.notation.decimal != DecimalMark::unknown) notation.decimal = declared.notation.decimal;
    if (!requests[i].trained) std::ranges::copy(declared.notation.missing, std::back_inserter(notation.missing));
    requests[i].labels = declared.labels;
    requests[i].counting = declared.counting;
    if (requests[i].type) continue;
    requests[i].type = declared.type;
    requests[i].is_date = declared.is_date;
  }
  return requests;
}

Table read_table(const Source& source, const std::vector<ColumnRequest>& requests, const std::string& file,
                 const Context& context) {
  return read_part(source, with_declarations(source, requests), file, {}, context);
}

Table read_part(const Source& source, const std::vector<ColumnRequest>& requests, const std::string& file,
                const Evidence& evidence, const Context& context) {
  const std::vector<std::string> names = source.header();
  const auto top = preview(source, names.size());
  std::vector<ScannedColumn> scanned;
  for (std::size_t i = 0; i < names.size(); ++i) scanned.push_back(plan_scan(requests.at(i), top[i]));
  Table table{.rows = scan(source, scanned, context)};
  rescan_failures(source, scanned, context);
  source.check_unchanged();

  const Context& workers = context.sized_for(table.rows * names.size());
  std::vector<Notation> proved;
  const Evidence own_evidence = [&](std::size_t /*column*/) {
    if (proved.empty()) proved = evidence_in(scanned, requests, workers);
    return proved;
  };
  const FileHabits habits{requests, evidence ? evidence : own_evidence, source.decimal_mark()};
  std::vector<Reading> readings(names.size());
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (scanned[i].way == Way::texts)
      readings[i] = interpret({file, names[i], requests[i], scanned[i].spellings, i}, habits);
    for (const std::string& notice : readings[i].notices) context.notice(std::string(file).append(": ").append(notice));
  }
  std::vector<std::optional<Column>> columns(names.size());
  workers.parallel_for(names.size(), [&](std::size_t i) {
    if (scanned[i].way == Way::numbers) columns[i] = numbers_column(names[i], scanned[i]);
    if (scanned[i].way == Way::texts) columns[i] = column_of(readings[i], scanned[i].codes.span());
    scanned[i] = {};
  });
  for (auto& column : columns) {
    if (column) table.columns.push_back(std::move(*column));
  }
  return table;
}

ColumnRequest request_like(const Variable& variable) {
  return {.type = variable.type,
          .is_date = variable.is_date,
          .notation = {.missing = variable.notation.missing, .bare = variable.notation.bare},
          .trained = std::make_shared<CellMeaning>(variable)};
}

}  // namespace assay
