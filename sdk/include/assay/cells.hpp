#pragma once

#include <assay/variable.hpp>
#include <optional>
#include <string_view>

// What one cell's text means.
namespace assay {

/// A finite number as people write it: `1.5`, `1 234,5`, `$40`, `12%` (which is 12), `(3)` (which is -3).
/// With an unknown mark, only numbers that read alike with either.
std::optional<double> parse_number(std::string_view cell, DecimalMark mark);

/// Digits that a number would not give back: `007`, or more than a double holds.
bool is_code(std::string_view cell);

/// One text for the ways in which programs write a category: `2.0` is `2`, `True` is `1` and `false` is `0`.
std::string plain_spelling(std::string_view cell);

/// Days since 1970-01-01. With an unknown order, only dates that read alike in either.
std::optional<double> parse_date(std::string_view cell, DateOrder order);

/// Empty, or one of the common spellings: `NA`, `N/A`, `?`, `null`, `NaN`, a spreadsheet's error.
bool spells_missing(std::string_view cell);

}  // namespace assay
