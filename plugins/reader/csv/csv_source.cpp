#include "csv_source.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <assay/error.hpp>
#include <assay/text.hpp>
#include <atomic>
#include <numeric>

#include "summary_rows.hpp"

namespace csv {
namespace {

using namespace assay;

constexpr std::size_t first_block_rows = 100;  // That block is read twice, first as a preview.
constexpr std::size_t most_note_lines = 10;
/// A column without a name is a note, and not data, when at most this share of it is filled.
constexpr double sparse = 0.2;

Layout layout_of(const FileBytes& file, const LayoutRequest& request, const std::string& path) try {
  if (trimmed(file.bytes).empty()) throw Error("the file is empty");
  return find_layout(file.bytes, request);
} catch (const Error& error) {
  throw Error(fmt::format("{}:{} {}", path, trimmed(file.bytes).empty() ? "" : "1:", error.what()));
}

}  // namespace

CsvSource::CsvSource(std::string path, FileBytes file, const LayoutRequest& request, const Context& context)
    : path_(std::move(path)),
      file_(std::move(file)),
      layout_(layout_of(file_, request, path_)),
      named_width_(layout_.header.size()) {
  while (named_width_ > 1 && layout_.header[named_width_ - 1].empty()) --named_width_;
  cut_into_blocks();
  choose_columns(context);
}

/// A line with nothing at all is a row only where the table has one column.
bool CsvSource::is_empty_row(const Record& record) const {
  return !layout_.is_aligned &&
         (layout_.header.size() == 1 || record.text.find(layout_.dialect.delimiter) != std::string_view::npos);
}

void CsvSource::cut_into_blocks() {
  const std::size_t block_bytes = std::max<std::size_t>(1U << 20U, layout_.header.size() * 1024);
  Records records(layout_.body, layout_.dialect, layout_.body_line);
  SummaryRows summaries(layout_);
  std::vector<std::size_t> last_filled;  // The lines of the latest rows that are not blank.
  bool follows_gap = false;
  while (const auto record = records.next()) {
    if (record->is_broken)
      throw Error(
          fmt::format("{}:{}: a quote is not closed; inside a quoted cell, write a quote twice", path_, record->line));
    const bool blank = is_blank(*record, layout_.dialect);
    if (!blank) {
      summaries.see(*record, follows_gap);
      if (last_filled.size() == 2 * first_block_rows)
        last_filled.erase(last_filled.begin(), last_filled.begin() + first_block_rows);
      last_filled.push_back(record->line);
    }
    follows_gap = blank;
    blank_lines_ += blank ? 1 : 0;
    if (blank && !is_empty_row(*record)) continue;
    if (blank) empty_lines_.push_back(record->line);
    if (blocks_.empty() || blocks_.back().text.size() > block_bytes ||
        (blocks_.size() == 1 && blocks_[0].rows == first_block_rows)) {
      if (!blocks_.empty()) file_.release(blocks_.back().text);
      blocks_.push_back({record->text, record->line});
    }
    blocks_.back().text = {blocks_.back().text.data(), records.rest().data()};
    ++blocks_.back().rows;
  }
  summaries_ = std::move(summaries).finish();
  find_end(last_filled);
}

/// Spreadsheets save empty rows below the table. One alone is rather a last row whose cells are all missing.
void CsvSource::find_end(const std::vector<std::size_t>& last_filled) {
  const auto last_data = std::find_if(last_filled.rbegin(), last_filled.rend(),
                                      [&](std::size_t line) { return !summaries_.contains(line); });
  const auto below = std::ranges::upper_bound(empty_lines_, last_data == last_filled.rend() ? 0 : *last_data);
  const bool is_last_row =
      empty_lines_.end() - below == 1 && last_data == last_filled.rbegin() && layout_.header.size() > 1;
  if (!is_last_row) empty_lines_.erase(below, empty_lines_.end());
}

/// Leaves out the columns that have no name and few cells, and a note that stands beyond such a gap.
void CsvSource::choose_columns(const Context& context) {
  const std::vector<std::string>& header = layout_.header;
  std::vector<std::atomic<std::size_t>> filled(header.size());
  std::atomic<std::size_t> rows = 0;
  const bool has_gaps = std::count(header.begin() + 1, header.end(), "") > 0;
  context.parallel_for(
      has_gaps ? blocks_.size() : std::min<std::size_t>(blocks_.size(), header[0].empty() ? 1 : 0),
      [&](std::size_t block) {
        std::vector<std::size_t> counts(header.size());
        std::size_t own_rows = 0;
        try {
          read_cells(block, [&](std::span<const std::string_view> cells, std::size_t /*line*/) {
            ++own_rows;
            for (std::size_t i = 0; i < cells.size(); ++i) counts[i] += trimmed(cells[i]).empty() ? 0 : 1;
          });
        } catch (const Error&) {  // NOLINT(bugprone-empty-catch): reading meets it again, and reports the file's first.
        }
        rows += own_rows;
        for (std::size_t i = 0; i < counts.size(); ++i) filled[i] += counts[i];
      });
  bool is_beyond_gap = false;
  std::vector<std::string> notes;
  for (std::size_t i = 0; i < header.size(); ++i) {
    const bool is_sparse = static_cast<double>(filled[i]) <= std::max(1.0, sparse * static_cast<double>(rows)) &&
                           filled[i] < std::max<std::size_t>(rows, 1);
    const bool is_note = is_sparse && (header[i].empty() || (is_beyond_gap && filled[i] <= most_note_lines));
    is_beyond_gap = is_note && !columns_.empty();
    if (is_note && (filled[i] > 0 || !header[i].empty()))
      notes.push_back(header[i].empty() ? std::to_string(i + 1) : fmt::format("{} (\"{}\")", i + 1, header[i]));
    if (is_note) continue;
    columns_.push_back(i);
    names_.push_back(header[i].empty() && i > 0 ? fmt::format("column{}", i + 1) : header[i]);
  }
  if (const std::size_t empty = header.size() - columns_.size() - notes.size(); empty > 0)
    layout_.skipped.push_back(counted(empty, "empty column"));
  if (!notes.empty()) layout_.skipped.push_back("the notes in column " + short_list(notes));
}

std::vector<std::string> CsvSource::skipped() const {
  std::vector<std::string> parts = layout_.skipped;
  if (const std::size_t count = blank_lines_ - (keeps_empty_rows_ ? empty_lines_.size() : 0); count > 0)
    parts.push_back(counted(count, "empty row"));
  std::map<std::string, std::vector<std::string>> lines;
  for (const auto& [line, what] : summaries_) lines[what].push_back(std::to_string(line));
  for (const auto& [what, numbers] : lines)
    parts.push_back(fmt::format("the {} in line{} {}", what, numbers.size() > 1 ? "s" : "", short_list(numbers)));
  return parts;
}

std::vector<std::size_t> CsvSource::block_sizes() const {
  std::vector<std::size_t> sizes(blocks_.size());
  std::ranges::transform(blocks_, sizes.begin(), &Block::rows);
  return sizes;
}

/// Empty cells at the end are padding only if most rows have as many. In a single row they could be the sign of a stray
/// delimiter that shifted the cells.
std::span<const std::string_view> CsvSource::fitted(std::span<const std::string_view> cells, std::size_t line) const {
  const std::size_t width = layout_.header.size();
  if (cells.size() == named_width_) return cells;
  const auto is_empty = [](std::string_view cell) { return trimmed(cell).empty(); };
  if (cells.size() > named_width_ && cells.size() == layout_.usual_cells &&
      std::ranges::all_of(cells.subspan(std::min(width, cells.size())), is_empty))
    return cells.first(std::min(width, cells.size()));
  throw Error(fmt::format("{}:{}: this row has {} and the header has {}{}", path_, line, counted(cells.size(), "cell"),
                          named_width_,
                          cells.size() > named_width_ ? "; a cell that contains the delimiter needs quotes" : ""));
}

/// A row may lack the cells after the last name.
void CsvSource::read_cells(std::size_t block, const RowSink& sink) const {
  Records records(blocks_[block].text, layout_.dialect, blocks_[block].line);
  CellSplitter splitter(layout_.dialect);
  std::vector<std::string_view> filled;
  while (const auto record = records.next()) {
    if (is_blank(*record, layout_.dialect)) {
      if (keeps_empty_rows_ && std::ranges::binary_search(empty_lines_, record->line))
        sink(std::vector<std::string_view>(layout_.header.size()), record->line);
      continue;
    }
    if (summaries_.contains(record->line)) continue;
    std::span<const std::string_view> cells = splitter.split(*record);
    if (layout_.is_aligned) {
      filled.clear();
      std::ranges::remove_copy(cells, std::back_inserter(filled), "");
      cells = filled;
    }
    sink(cells.size() == layout_.header.size() ? cells : fitted(cells, record->line), record->line);
  }
  file_.release(blocks_[block].text);
}

void CsvSource::read(std::size_t block, const RowSink& sink) const {
  if (columns_.size() == layout_.header.size() && named_width_ == columns_.size()) return read_cells(block, sink);
  std::vector<std::string_view> chosen(columns_.size());
  read_cells(block, [&](std::span<const std::string_view> cells, std::size_t line) {
    std::ranges::transform(columns_, chosen.begin(), [&](std::size_t i) { return i < cells.size() ? cells[i] : ""; });
    sink(chosen, line);
  });
}

std::string CsvSource::how_read() const {
  const char delimiter = layout_.dialect.delimiter;
  if (delimiter == ',') return "";
  return delimiter == '\t' ? "separated by tabs" : fmt::format("separated by \"{}\"", delimiter);
}

/// Semicolons separate cells where commas are decimal marks, though not only there.
DecimalMark CsvSource::decimal_mark() const {
  return layout_.dialect.delimiter == ';' ? DecimalMark::unknown : DecimalMark::point;
}

}  // namespace csv
