#include <fmt/core.h>

#include <algorithm>
#include <assay/files.hpp>
#include <assay/plugin.hpp>
#include <assay/text.hpp>

#include "baskets.hpp"
#include "layout.hpp"
#include "workbook.hpp"

namespace csv {
namespace {

using namespace assay;

/// Whole records, which one task parses.
struct Block {
  std::string_view text;
  std::size_t line = 0;
  std::size_t rows = 0;
};

class CsvSource final : public Source {
 public:
  CsvSource(std::string path, FileBytes file, std::optional<char> delimiter, const Context& context)
      : path_(std::move(path)), file_(std::move(file)), layout_(find_layout(file_.bytes, delimiter)) {
    if (trimmed(file_.bytes).empty()) throw Error(path_ + ": the file is empty");
    if (layout_.header.empty()) throw Error(path_ + ":1: there is no header, or a quote in it is not closed");
    cut_into_blocks();
    if (!layout_.skipped.empty()) context.notice(path_ + ": skipped " + join(layout_.skipped, ", "));
  }

  std::vector<std::string> header() const override { return layout_.header; }

  std::vector<std::size_t> block_sizes() const override {
    std::vector<std::size_t> sizes(blocks_.size());
    std::ranges::transform(blocks_, sizes.begin(), &Block::rows);
    return sizes;
  }

  void read(std::size_t block, const RowSink& sink) const override {
    Records records(blocks_[block].text, layout_.dialect, blocks_[block].line);
    CellSplitter splitter(layout_.dialect);
    std::vector<std::string_view> filled;
    while (const auto record = records.next()) {
      if (is_blank(*record, layout_.dialect)) continue;
      std::span<const std::string_view> cells = splitter.split(*record);
      if (layout_.is_aligned) {
        filled.clear();
        std::ranges::remove_copy(cells, std::back_inserter(filled), "");
        cells = filled;
      }
      if (cells.size() != layout_.header.size()) cells = without_padding(cells, record->line);
      sink(cells, record->line);
    }
    file_.release(blocks_[block].text);
  }

  std::string how_read() const override {
    const char delimiter = layout_.dialect.delimiter;
    if (delimiter == ',') return "";
    return delimiter == '\t' ? "separated by tabs" : fmt::format("separated by \"{}\"", delimiter);
  }

  /// Semicolons separate cells where commas are decimal marks, though not only there.
  DecimalMark decimal_mark() const override {
    return layout_.dialect.delimiter == ';' ? DecimalMark::unknown : DecimalMark::point;
  }

 private:
  /// Empty cells at the end are padding only if the header or most rows have as many. In a single row
  /// they could be the sign of a stray delimiter that shifted the cells.
  std::span<const std::string_view> without_padding(std::span<const std::string_view> cells, std::size_t line) const {
    const std::size_t width = layout_.header.size();
    const bool usual = cells.size() == layout_.header_cells || cells.size() == layout_.usual_cells;
    if (cells.size() > width && usual &&
        std::ranges::all_of(cells.subspan(width), [](auto cell) { return trimmed(cell).empty(); })) {
      return cells.first(width);
    }
    throw Error(fmt::format("{}:{}: this row has {} and the header has {}{}", path_, line,
                            counted(cells.size(), "cell"), width,
                            cells.size() > width ? "; a cell that contains the delimiter needs quotes" : ""));
  }

  void cut_into_blocks() {
    const std::size_t block_bytes = std::max<std::size_t>(1U << 20U, layout_.header.size() * 1024);
    constexpr std::size_t first_block_rows = 100;  // That block is read twice, first as a preview.
    Records records(layout_.body, layout_.dialect, layout_.body_line);
    std::optional<Record> last;
    std::size_t blank_rows = 0;
    while (const auto record = records.next()) {
      if (record->is_broken) {
        throw Error(fmt::format("{}:{}: a quote is not closed; inside a quoted cell, write a quote twice", path_,
                                record->line));
      }
      if (is_blank(*record, layout_.dialect)) {
        ++blank_rows;
        continue;
      }
      if (blocks_.empty() || blocks_.back().text.size() > block_bytes ||
          (blocks_.size() == 1 && blocks_[0].rows == first_block_rows)) {
        if (!blocks_.empty()) file_.release(blocks_.back().text);
        blocks_.push_back({record->text, record->line});
      }
      blocks_.back().text = {blocks_.back().text.data(), records.rest().data()};
      ++blocks_.back().rows;
      last = record;
    }
    if (blank_rows > 0) layout_.skipped.push_back(counted(blank_rows, "empty row"));
    if (last && (blocks_.size() > 1 || blocks_[0].rows > 2) && is_total_row(*last, layout_)) {
      blocks_.back().text = {blocks_.back().text.data(), last->text.data()};
      --blocks_.back().rows;
      layout_.skipped.push_back(fmt::format("the total in line {}", last->line));
    }
  }

  std::string path_;
  FileBytes file_;
  Layout layout_;
  std::vector<Block> blocks_;
};

class Csv final : public Reader {
 public:
  static Description describe() {
    return {
        .name = "csv",
        .summary = "Reads delimited text with a header, as spreadsheets save it in any locale.",
        .extensions = {".csv", ".tsv", ".txt"},
        .parameters = {text("delimiter", {}, "One character, or `tab`. By default it is found from the first rows."),
                       text("encoding", "utf-8", "The text's encoding, such as `windows-1251` or `utf-16`.")}};
  }

  explicit Csv(const Parameters& parameters) : encoding_(parameters.text("encoding")) {
    if (!parameters.has("delimiter")) return;
    const std::string delimiter = parameters.text("delimiter") == "tab" ? "\t" : parameters.text("delimiter");
    if (delimiter.size() != 1 || delimiter.find_first_of("\"\r\n") == 0 || delimiter[0] == '\0')
      throw Error("\"delimiter\" must be one character, or `tab`");
    delimiter_ = delimiter[0];
  }

  std::unique_ptr<Source> open(const std::string& path, Context& context) const override {
    return std::make_unique<CsvSource>(path, read_text_file(path, encoding_, context), delimiter_, context);
  }

 private:
  std::string encoding_;
  std::optional<char> delimiter_;
};

class Xlsx final : public Reader {
 public:
  static Description describe() {
    return {.name = "xlsx",
            .summary = "Reads a sheet of an Excel workbook, with its dates and the saved values of its formulas.",
            .extensions = {".xlsx", ".xlsm"},
            .parameters = {text("sheet", {}, "Its name, or its number from 1. By default, the first visible one.")}};
  }
  explicit Xlsx(const Parameters& parameters) : sheet_(parameters["sheet"]) {}

  std::unique_ptr<Source> open(const std::string& path, Context& context) const override {
    return std::make_unique<CsvSource>(path, sheet_as_text(path, sheet_, context), ',', context);
  }

 private:
  Value sheet_;
};

}  // namespace
}  // namespace csv

ASSAY_PLUGIN(csv::Csv, csv::Xlsx, csv::Baskets)
