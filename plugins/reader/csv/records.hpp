#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

struct csv_parser;

namespace csv {

struct Dialect {
  char delimiter = ',';
  char newline = '\n';
};

/// One row's text. It spans several lines where a quoted cell does.
struct Record {
  std::string_view text;
  std::size_t line = 0;
  bool has_quotes = false;
  bool is_broken = false;  ///< A quote in it is never properly closed.
};

/// Cuts text into records without parsing their cells, so that blocks of them can be parsed in parallel.
class Records {
 public:
  Records(std::string_view text, Dialect dialect, std::size_t line) : rest_(text), dialect_(dialect), line_(line) {}

  std::optional<Record> next();
  std::string_view rest() const { return rest_; }
  std::size_t line() const { return line_; }

 private:
  std::size_t end_of_quoted(Record& record) const;

  std::string_view rest_;
  Dialect dialect_;
  std::size_t line_;
};

/// Nothing but delimiters, spaces and empty quotes.
bool is_blank(const Record& record, Dialect dialect);

class CellSplitter {
 public:
  explicit CellSplitter(Dialect dialect);
  /// The cells are valid until the next call.
  std::span<const std::string_view> split(const Record& record);

 private:
  void split_plain(std::string_view text);
  void split_quoted(std::string_view text);

  Dialect dialect_;
  std::shared_ptr<csv_parser> parser_;
  std::string unquoted_;
  std::vector<std::string_view> cells_;
};

}  // namespace csv
