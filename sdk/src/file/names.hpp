#pragma once

#include <array>

// The words of the model file, in the order of their enumerations.
namespace assay::file_names {

inline constexpr int format = 2;
inline constexpr int first_format = 1;  // Its products have `factors` in place of a `formula`.
inline constexpr std::array calendars{"dates", "months", "times"};
inline constexpr std::array bare_percents{"unknown", "points", "fraction"};
inline constexpr std::array types{"numeric", "ordered", "nominal"};
inline constexpr std::array decimal_marks{"unknown", "point", "comma"};
inline constexpr std::array date_orders{"unknown", "day-first", "month-first"};
inline constexpr std::array meanings{"plain", "log-likelihood", "log-odds", "formula"};
inline constexpr std::array forms{"tree", "terms", "rules", "forest", "opaque", "ensemble"};
inline constexpr std::array links{"identity", "log", "logit"};
inline constexpr std::array ensemble_ways{"average", "sum", "votes"};
inline constexpr std::array charts{"table", "lines", "histogram"};
inline constexpr std::array ways{"ordered", "votes", "scores"};

}  // namespace assay::file_names
