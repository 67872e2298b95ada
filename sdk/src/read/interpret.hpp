#pragma once

#include "scan.hpp"

// What a column's distinct texts mean, taken together.
namespace assay {

struct TextColumn {
  const std::string& file;
  const std::string& name;
  const ColumnRequest& request;
  const std::vector<Spelling>& spellings;
  std::size_t index = 0;  ///< In the header.
};

/// The variable, and the number or code of each spelling; NaN for a missing one.
struct Reading {
  Variable variable;
  std::vector<double> cells;
  std::vector<std::string> notices;
};

/// The decimal mark and date order that each column's cells prove, found out at least as far as the given column's.
using Evidence = std::function<std::vector<Notation>(std::size_t column)>;

/// What settles a column whose own cells are ambiguous.
struct FileHabits {
  const std::vector<ColumnRequest>& requests;
  Evidence evidence;
  DecimalMark format_decimal = DecimalMark::unknown;
};

/// `file:line: "text" in column "name"`
std::string place_of(const TextColumn& column, const Spelling& spelling);

/// The decimal mark and date order that the texts themselves prove.
DecimalMark evident_mark(const std::vector<Spelling>& spellings, const Notation& given);
DateOrder evident_order(const std::vector<Spelling>& spellings, const Notation& given);

/// The column as numbers or dates; empty when it holds categories.
std::optional<Reading> read_as_quantities(const TextColumn& column, const FileHabits& habits);
Reading read_as_categories(const TextColumn& column);
/// Brings percentages to one scale, and throws an Error for a mix of scales or currencies.
void settle_units(const TextColumn& column, Reading& reading);
/// Puts years of two digits in the century that fits the column best.
void settle_century(const TextColumn& column, Reading& reading);

/// The user's requests, completed by what the file declares.
std::vector<ColumnRequest> with_declarations(const Source& source, std::vector<ColumnRequest> requests);
/// `read_table` for completed requests. Without `evidence`, the source is the whole file.
Table read_part(const Source& source, const std::vector<ColumnRequest>& requests, const std::string& file,
                const Evidence& evidence, const Context& context);

}  // namespace assay
