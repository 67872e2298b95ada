#pragma once

#include <assay/data/meaning.hpp>
#include <assay/data/table.hpp>

namespace assay {

/// How a format stores dates or times: as so many units a day, from the day `epoch` of 1970's calendar.
struct Counting {
  double per_day = 1;
  double epoch = 0;
};

/// What the user, or a model, says about one column.
struct ColumnRequest {
  bool skip = false;
  std::optional<Type> type;  ///< Decided from the cells when empty.
  bool is_date = false;
  std::vector<std::string> levels;  ///< All the values, in their order.
  bool may_be_classes = false;      ///< Up to ten whole numbers become categories, spelt as in the file.
  /// A file's own names for its stored values. They are used when the column is read as categories, and are never
  /// taken for a missing cell.
  std::vector<std::pair<std::string, std::string>> labels;
  Notation notation;

  /// The column as training read it. It decides the categories and the scale, and what the file leaves ambiguous.
  std::shared_ptr<const CellMeaning> trained;
  /// Gives back the stored numbers where a column of dates is asked for as numbers.
  std::optional<Counting> counting;
};

/// Receives one row's cells, and the line by which messages name it. The views last only for the call.
using RowSink = std::function<void(std::span<const std::string_view> cells, std::size_t line)>;

/// An opened file, as UTF-8 text cells. It only cuts the file into cells: what they mean is decided
/// by `read_table`, alike for every format.
class Source {
 public:
  virtual ~Source() = default;

  virtual std::vector<std::string> header() const = 0;
  /// The most rows that each block can hold. Blocks are read in parallel.
  virtual std::vector<std::size_t> block_sizes() const = 0;
  /// Sends a block's rows, each as wide as the header. Called from several threads, and more than once.
  virtual void read(std::size_t block, const RowSink& sink) const = 0;
  /// The decimal mark that the format fixes or rules out another for. It settles cells such as `1.234`.
  virtual DecimalMark decimal_mark() const { return DecimalMark::point; }
  /// What was found out about the file, for `assay describe`: "separated by commas".
  virtual std::string how_read() const { return ""; }
  /// The column that the format's users take as the target unless they say otherwise.
  virtual std::optional<std::string> usual_target() const { return std::nullopt; }
  /// What the file itself declares about a column. It holds where the user says nothing.
  virtual ColumnRequest declared(std::size_t /*column*/) const { return {}; }
  /// What is in the file and is not sent, as in "2 empty rows".
  virtual std::vector<std::string> skipped() const { return {}; }
  /// From now on, sends the rows that have no cell too, so that answers line up with the file.
  virtual void keep_empty_rows() {}
  /// Throws an Error if the file is no longer what was opened.
  virtual void check_unchanged() const {}
};

/// A source over rows that are already in memory: all that a simple reader needs.
std::unique_ptr<Source> source_of(std::vector<std::string> header, const std::vector<std::vector<std::string>>& rows);

/// Reads the columns that are not skipped, given a request for each column of the header.
/// `file` is for messages.
Table read_table(const Source& source, const std::vector<ColumnRequest>& requests, const std::string& file,
                 const Context& context);

/// The request that reads new rows of a column as its training rows were read.
ColumnRequest request_like(const Variable& variable);

/// Reads a source in parts that each fit in memory, and all in one way: what one part leaves ambiguous, the whole file
/// settles. Thread-safe.
class TableParts {
 public:
  /// The source must outlive this.
  TableParts(const Source& source, std::vector<ColumnRequest> requests, std::string file, std::size_t least_rows);
  ~TableParts();

  std::size_t count() const;
  Table table(std::size_t part) const;
  void read_cells(std::size_t part, const RowSink& sink) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace assay
