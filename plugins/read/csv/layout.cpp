#include "layout.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <assay/cells.hpp>
#include <assay/text.hpp>
#include <map>

namespace csv {
namespace {

using assay::trimmed;
constexpr std::size_t sampled_rows = 40;

struct SampledRow {
  std::vector<std::string> cells;
  Records after;
  bool before_gap = false;
  bool is_broken = false;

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
    SampledRow row{.after = records, .is_broken = record->is_broken};
    for (const std::string_view cell : splitter.split(*record)) {
      if (!aligned || !cell.empty()) row.cells.emplace_back(trimmed(cell));
    }
    const std::size_t count = row.is_broken ? 0 : ++rows_by_width[row.cells.size()];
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

/// The columns up to the last one that has a name or a cell.
std::size_t used_width(std::span<const SampledRow> rows) {
  std::size_t width = rows[0].cells.size();
  const auto is_unused = [&](const SampledRow& row) {
    return row.cells.size() < width || row.cells[width - 1].empty();
  };
  while (width > 1 && std::ranges::all_of(rows, is_unused)) --width;
  return width;
}

}  // namespace

Layout find_layout(std::string_view text, std::optional<char> delimiter) {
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
  if (reading.rows.empty() || reading.rows[0].is_broken) return layout;
  const std::size_t titles = count_title_rows(reading);
  if (titles > 0) {
    layout.skipped.push_back(
        fmt::format("{} above the header (\"{}\")", assay::counted(titles, "line"), reading.rows[0].cells[0]));
  }
  const SampledRow& header = reading.rows[titles];
  layout.dialect = reading.dialect;
  layout.is_aligned = reading.is_aligned;
  layout.header = header.cells;
  layout.header.resize(used_width(std::span(reading.rows).subspan(titles)));
  layout.header_cells = header.cells.size();
  layout.usual_cells = reading.usual_cells;
  layout.body = header.after.rest();
  layout.body_line = header.after.line();
  if (const std::size_t unused = layout.header_cells - layout.header.size(); unused > 0) {
    layout.skipped.push_back(assay::counted(unused, "empty column"));
  }
  return layout;
}

bool is_total_row(const Record& record, const Layout& layout) {
  constexpr std::array<std::string_view, 12> words{"total",  "totals", "grand total", "sum",   "summe", "gesamt",
                                                   "totale", "totaal", "suma",        "razem", "итого", "всего"};
  CellSplitter splitter(layout.dialect);
  std::string_view label;
  for (std::string_view cell : splitter.split(record)) {
    cell = trimmed(cell);
    if (cell.empty() || is_number(cell)) continue;
    if (!label.empty()) return false;
    label = cell;
  }
  if (label.ends_with(':')) label.remove_suffix(1);
  if (std::ranges::count(words, assay::normalized(label, true)) == 0) return false;
  // A category that happens to be called so would appear in other rows too.
  return layout.body.find(label) >= static_cast<std::size_t>(record.text.data() - layout.body.data());
}

}  // namespace csv
