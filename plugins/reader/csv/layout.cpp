#include "layout.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <assay/data/cells.hpp>
#include <assay/error.hpp>
#include <assay/text.hpp>
#include <map>

namespace csv {
namespace {

using assay::trimmed;
constexpr std::size_t sampled_rows = 40;

struct SampledRow {
  std::vector<std::string> cells;
  Record record;
  Records after;
  bool before_gap = false;

  std::size_t filled() const { return cells.size() - std::ranges::count(cells, ""); }
};

/// The file's first rows under one guess at its dialect.
struct Reading {
  Dialect dialect;
  bool is_aligned = false;
  std::vector<SampledRow> rows;
  std::size_t usual_cells = 0;
  std::size_t agreeing = 0;
};

Reading sample(std::string_view text, Dialect dialect, bool aligned, std::size_t line) {
  Reading reading{dialect, aligned};
  Records records(text, dialect, line);
  CellSplitter splitter(dialect);
  std::map<std::size_t, std::size_t> rows_by_width;
  while (reading.rows.size() < sampled_rows) {
    const auto record = records.next();
    if (!record) break;
    if (is_blank(*record, dialect)) {
      if (!reading.rows.empty()) reading.rows.back().before_gap = true;
      continue;
    }
    SampledRow row{.record = *record, .after = records};
    for (const std::string_view cell : splitter.split(*record)) {
      if (!aligned || !cell.empty()) row.cells.emplace_back(trimmed(cell));
    }
    const std::size_t count = record->is_broken ? 0 : ++rows_by_width[row.cells.size()];
    if (count > reading.agreeing) {
      reading.agreeing = count;
      reading.usual_cells = row.cells.size();
    }
    reading.rows.push_back(std::move(row));
  }
  return reading;
}

/// The delimiter under which most rows agree on a width.
Reading best_reading(std::string_view text, char newline, std::size_t line, std::optional<char> given) {
  std::optional<Reading> best;
  for (const char delimiter : given ? std::string(1, *given) : "\t;|, ") {
    for (const bool aligned : {true, false}) {
      if (aligned && delimiter != ' ') continue;
      Reading reading = sample(text, {delimiter, newline}, aligned, line);
      // Spaces are common in text, so they must fit nearly every row.
      const bool doubtful =
          delimiter == ' ' && (reading.agreeing * 10 < reading.rows.size() * 9 || reading.agreeing < 2);
      if (!given && (reading.usual_cells < 2 || doubtful)) continue;
      const bool wider = best && delimiter != ' ' && reading.usual_cells > best->usual_cells;
      if (!best || reading.agreeing > best->agreeing || (reading.agreeing == best->agreeing && wider))
        best = std::move(reading);
    }
  }
  return best ? std::move(*best) : sample(text, {',', newline}, false, line);
}

bool is_number(std::string_view cell) {
  return assay::parse_number(cell, assay::DecimalMark::point) || assay::parse_number(cell, assay::DecimalMark::comma);
}

/// How many of the first rows are a title: they are sparse or stand apart, and a row of names follows.
std::size_t count_title_rows(const Reading& reading) {
  const std::size_t width = std::ranges::max(reading.rows, {}, &SampledRow::filled).filled();
  const auto is_title = [&](const SampledRow& row) {
    const bool fits = row.cells.size() == reading.usual_cells;
    if (row.filled() * 2 <= width) return !fits || !row.cells[0].empty();
    return !fits && row.before_gap;
  };
  const auto header = std::ranges::find_if_not(reading.rows, is_title);
  if (header == reading.rows.end()) return 0;
  const bool holds_data =
      static_cast<std::size_t>(std::ranges::count_if(header->cells, is_number)) > 0 && reading.rows[0].filled() > 1;
  return holds_data ? 0 : static_cast<std::size_t>(header - reading.rows.begin());
}

bool is_quantity(std::string_view cell) {
  return is_number(cell) || assay::parse_moment(cell) || assay::parse_date(cell, assay::DateOrder::day_first) ||
         assay::parse_date(cell, assay::DateOrder::month_first);
}

/// Columns may be named by years, by their positions or by wavelengths.
bool is_a_series(const std::vector<std::string>& names) {
  std::vector<double> steps;
  std::optional<double> last;
  for (const std::string& name : names) {
    const auto number = assay::parse_number(name, assay::DecimalMark::point);
    const double value = number ? *number : assay::parse_moment(name).value_or(assay::missing_number);
    if (last) steps.push_back(value - *last);
    last = value;
  }
  constexpr std::size_t least_uneven_steps = 7;  // A row of data is in order once in 40,000 times.
  const auto all_steps = [&](const auto& holds) { return !steps.empty() && std::ranges::all_of(steps, holds); };
  if (steps.size() >= least_uneven_steps)
    return all_steps([](double step) { return step > 0; }) || all_steps([](double step) { return step < 0; });
  return all_steps([&](double step) { return step > 0 && std::abs(step - steps[0]) <= steps[0] / 8; }) &&
         (steps.size() > 1 || steps[0] == 1);
}

/// Whether the first row is like those below: numbers above all their numbers, or the same categories.
bool starts_with_data(std::span<const SampledRow> rows) {
  const std::vector<std::string>& first = rows[0].cells;
  std::vector<std::string> above_quantities;
  std::size_t recurring = 0;
  for (std::size_t i = 0; i < first.size(); ++i) {
    std::vector<std::string> below;
    for (const SampledRow& row : rows.subspan(1)) {
      if (i < row.cells.size() && row.cells != first && !assay::spells_missing(row.cells[i]))
        below.push_back(row.cells[i]);
    }
    if (below.empty() || assay::spells_missing(first[i])) continue;
    if (std::ranges::all_of(below, is_quantity)) {
      if (!is_quantity(first[i])) return false;
      above_quantities.push_back(first[i]);
    } else if (std::ranges::count(below, first[i]) > 0) {
      ++recurring;
    }
  }
  if (above_quantities.empty()) return first.size() > 1 && 2 * recurring > first.size();
  return recurring > 0 || !is_a_series(above_quantities);
}

void take_header(const SampledRow& header, Layout& layout) {
  layout.header = header.cells;
  layout.header_text = header.record.text;
  layout.body = header.after.rest();
  layout.body_line = header.after.line();
}

void name_columns(const SampledRow& first, const std::vector<std::string>& names, Layout& layout) {
  layout.header = names;
  for (std::size_t i = 0; names.empty() && i < first.cells.size(); ++i)
    layout.header.push_back(fmt::format("column{}", i + 1));
  if (layout.header.size() != first.cells.size())
    throw assay::Error(fmt::format("`header` has {}, and the first row {}", assay::counted(names.size(), "name"),
                                   assay::counted(first.cells.size(), "cell")));
  if (first.cells == names) return take_header(first, layout);
  layout.body = {first.record.text.data(), first.after.rest().data() + first.after.rest().size()};
  layout.body_line = first.record.line;
}

}  // namespace

Layout find_layout(std::string_view text, const LayoutRequest& request) {
  std::optional<char> delimiter = request.delimiter;
  const std::size_t first_break = text.find_first_of("\r\n");
  const bool old_mac =
      first_break != std::string_view::npos && text[first_break] == '\r' && text.substr(first_break + 1, 1) != "\n";
  const char newline = old_mac ? '\r' : '\n';
  Layout layout;
  std::size_t line = 1;
  if (text.starts_with("sep=") && first_break == 5) {
    delimiter = delimiter.value_or(text[4]);
    text.remove_prefix(text.find(newline) + 1);
    layout.skipped.emplace_back("the `sep=` line");
    line = 2;
  }
  const Reading reading = best_reading(text, newline, line, delimiter);
  if (reading.rows.empty() || reading.rows[0].record.is_broken)
    throw assay::Error("there is no header, or a quote in it is not closed");
  const bool has_header = request.has_header.value_or(true);
  const std::size_t titles = has_header ? count_title_rows(reading) : 0;
  if (titles > 0) {
    layout.skipped.push_back(
        fmt::format("{} above the header (\"{}\")", assay::counted(titles, "line"), reading.rows[0].cells[0]));
  }
  const std::span<const SampledRow> rows = std::span(reading.rows).subspan(titles);
  if (!request.has_header && starts_with_data(rows)) {
    throw assay::Error(
        fmt::format("the first row ({}) looks like data, and not like names. Set `header: false`, or list the names as "
                    "`header`; if these are the names, set `header: true` (on the command line, --header)",
                    assay::short_list(rows[0].cells, 3)));
  }
  layout.dialect = reading.dialect;
  layout.is_aligned = reading.is_aligned;
  layout.usual_cells = reading.usual_cells;
  if (has_header)
    take_header(rows[0], layout);
  else
    name_columns(rows[0], request.names, layout);
  return layout;
}

assay::Parameter header_parameter() {
  return assay::parameter("header", assay::Parameter::Type::texts,
                          "`false` for a table without a line of names, or the names that it lacks.");
}

LayoutRequest request_from(const assay::Parameters& parameters) {
  if (!parameters.has("header")) return {};
  const std::vector<std::string> names = parameters["header"].texts();
  const std::string word = names.size() == 1 ? assay::normalized(names[0], true) : "";
  if (word == "true" || word == "yes") return {.has_header = true};
  if (word == "false" || word == "no") return {.has_header = false};
  return {.has_header = false, .names = names};
}

}  // namespace csv
