#pragma once

#include <assay/data/source.hpp>
#include <assay/files.hpp>

namespace assay {

/// A source for a reader that goes through its file once. The cells wait in a temporary file, not in memory.
class StoredSource final : public Source {
 public:
  explicit StoredSource(std::vector<std::string> header);

  /// What the format says of each column, and which is the usual target.
  std::vector<ColumnRequest> declarations;
  std::optional<std::string> target;

  void add_text(std::string_view cell);
  /// NaN is a missing cell.
  void add_number(double cell);
  /// `line` is how messages name the row. Throws an Error unless it is as wide as the header.
  void end_row(std::size_t line);
  /// Call it once, after the last row.
  void finish() { bytes_ = std::move(spool_).finish(); }

  std::vector<std::string> header() const override { return header_; }
  std::vector<std::size_t> block_sizes() const override { return block_rows_; }
  void read(std::size_t block, const RowSink& sink) const override;
  std::optional<std::string> usual_target() const override { return target; }
  ColumnRequest declared(std::size_t column) const override;

 private:
  /// What a column's cells have been.
  struct Content {
    bool has_text = false;
    bool has_fractions = false;  ///< Among its stored numbers.
    bool has_decimal_commas = false;

    /// Stored numbers are written with the mark of the texts beside them, so that none is misread.
    DecimalMark mark() const;
  };

  void add(std::string_view cell, bool is_number);

  std::vector<std::string> header_;
  std::vector<Content> contents_;
  std::size_t cells_ = 0;  ///< In the open row.
  std::vector<std::size_t> block_rows_;
  std::vector<std::size_t> block_starts_{0};
  Spool spool_;
  FileBytes bytes_;
};

}  // namespace assay
