// The ways in which one text is written.
#pragma once

#include <array>
#include <assay/data/variable.hpp>
#include <optional>
#include <string_view>

namespace assay {

/// Besides the `missing_spellings`. Among categories these could be meant.
inline constexpr std::array missing_among_numbers{".", "na"};

/// `yes`, `Yes` and `YES` are one word. `Aa` and `AaBb` are no words: their case is their meaning.
bool is_word(std::string_view text);
/// `new york`, `NEW YORK`, `New York` and `New york`, and the text itself decomposed.
std::vector<std::string> case_variants(std::string_view text);
/// Unicode's decomposed form, in which macOS writes accents.
std::string decomposed(std::string_view text);
/// A date, a month or a time, as the column holds them.
std::optional<double> parse_in_calendar(std::string_view cell, DateOrder order, const Variable& variable);

}  // namespace assay
