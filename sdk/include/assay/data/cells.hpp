// What one cell's text means.
#pragma once

#include <assay/data/variable.hpp>
#include <optional>
#include <string_view>

namespace assay {

/// A finite number as people write it: `1.5`, `1 234,5`, `$40`, `12%` (which is 12), `(3)` (which is -3), `$-` (which
/// is 0). With an unknown mark, only numbers that read alike with either.
std::optional<double> parse_number(std::string_view cell, DecimalMark mark);
/// The percent or currency sign of a number; empty when it has none.
std::string_view unit_of(std::string_view cell);
/// Digits that a number would not give back: `007`, or more than a double holds.
bool is_code(std::string_view cell);
/// `2.50` as `2.5` and `2.0` as `2`. Any text but a plain decimal stays as it is.
std::string_view without_last_zeros(std::string_view cell);

/// Days since 1970-01-01. With an unknown order, only dates that read alike in either.
std::optional<double> parse_date(std::string_view cell, DateOrder order, int first_year = usual_first_year);
/// The first day of `2019-01`, `01/2019` or `Jan 2019`.
std::optional<double> parse_month(std::string_view cell);
/// `8:30`, `8:30:15 PM` or `26:00`, in days.
std::optional<double> parse_time(std::string_view cell);
/// Whichever of the three the text is, as a setting or a rule gives it.
std::optional<double> parse_moment(std::string_view text);

/// Empty, `NA`, `N/A`, `?`, `null`, `NaN`, a spreadsheet's errors and so on, each in its usual cases.
const std::vector<std::string>& missing_spellings();
/// Whether the trimmed cell is one of those.
bool spells_missing(std::string_view cell);

}  // namespace assay
