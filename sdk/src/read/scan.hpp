#pragma once

#include <assay/data/source.hpp>

#include "dictionary.hpp"

// One parallel pass over a source, which stores each wanted column as numbers or as numbered texts.
namespace assay {

struct ScannedColumn {
  enum class Way : std::uint8_t { skip, numbers, texts };
  Way way = Way::skip;

  DecimalMark mark = DecimalMark::unknown;
  const Notation* notation = nullptr;
  bool codes_are_numbers = false;  ///< Whether `007` is 7.
  std::string unit;                ///< The sign that the numbers have. Money need not, and percentages must.

  Buffer<double> numbers;
  bool has_missing = false;
  bool failed = false;  ///< A cell was no number, so the column must be scanned again as texts.

  Buffer<Code> codes;
  std::vector<Spelling> spellings;
};

/// Fills the columns in the way that each is marked, and returns the number of rows.
std::size_t scan(const Source& source, std::vector<ScannedColumn>& columns, const Context& context);

/// Whether a cell of a numeric column is a missing one, by the common spellings or the user's.
bool is_missing_number(std::string_view cell, const Notation& notation);

}  // namespace assay
