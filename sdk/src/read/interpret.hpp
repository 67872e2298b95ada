#pragma once

#include "scan.hpp"

// What a column's distinct texts mean, taken together.
namespace assay {

struct TextColumn {
  const std::string& file;
  const std::string& name;
  const ColumnRequest& request;
  const std::vector<Spelling>& spellings;
};

/// The variable, and the number or code of each spelling; NaN for a missing one.
struct Reading {
  Variable variable;
  std::vector<double> cells;
  std::vector<std::string> notices;
};

/// How the file's other columns, and then its format, write numbers and dates.
struct FileHabits {
  std::function<Notation()> proved;  ///< Only an ambiguous column needs it worked out.
  DecimalMark format_decimal = DecimalMark::unknown;
};

/// The decimal mark and date order that the texts themselves prove.
DecimalMark evident_mark(const std::vector<Spelling>& spellings, const Notation& given);
DateOrder evident_order(const std::vector<Spelling>& spellings, const Notation& given);

/// The column as numbers or dates; empty when it holds categories.
std::optional<Reading> read_as_quantities(const TextColumn& column, const FileHabits& habits);
Reading read_as_categories(const TextColumn& column);

}  // namespace assay
