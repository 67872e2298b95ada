#pragma once

#include <assay/data/source.hpp>
#include <assay/files.hpp>
#include <map>

#include "layout.hpp"

namespace csv {

/// Delimited text, without the rows and columns that are not the table.
class CsvSource final : public assay::Source {
 public:
  CsvSource(std::string path, assay::FileBytes file, const LayoutRequest& request, const assay::Context& context);

  std::vector<std::string> header() const override { return names_; }
  std::vector<std::size_t> block_sizes() const override;
  void read(std::size_t block, const assay::RowSink& sink) const override;
  std::string how_read() const override;
  assay::DecimalMark decimal_mark() const override;
  std::vector<std::string> skipped() const override;
  void keep_empty_rows() override { keeps_empty_rows_ = true; }
  void check_unchanged() const override { file_.check_unchanged(path_); }

 private:
  /// Whole records, which one task parses.
  struct Block {
    std::string_view text;
    std::size_t line = 0;
    std::size_t rows = 0;
  };

  bool is_empty_row(const Record& record) const;
  void cut_into_blocks();
  void find_end(const std::vector<std::size_t>& last_filled);
  void choose_columns(const assay::Context& context);
  void read_cells(std::size_t block, const assay::RowSink& sink) const;
  std::span<const std::string_view> fitted(std::span<const std::string_view> cells, std::size_t line) const;

  std::string path_;
  assay::FileBytes file_;
  Layout layout_;
  std::size_t named_width_ = 0;  ///< Up to the last name. A row may end there.
  std::vector<Block> blocks_;
  std::map<std::size_t, std::string> summaries_;  ///< By line.
  std::vector<std::size_t> empty_lines_;
  std::size_t blank_lines_ = 0;  ///< Those, and the lines with nothing at all.
  std::vector<std::size_t> columns_;
  std::vector<std::string> names_;
  bool keeps_empty_rows_ = false;
};

}  // namespace csv
