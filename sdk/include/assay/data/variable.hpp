#pragma once

#include <array>
#include <cstdint>
#include <limits>
#include <memory>
#include <string>
#include <vector>

namespace assay {

inline constexpr double missing_number = std::numeric_limits<double>::quiet_NaN();
inline constexpr double infinity = std::numeric_limits<double>::infinity();

enum class Type : std::uint8_t { numeric, ordered, nominal };
enum class DecimalMark : std::uint8_t { unknown, point, comma };
enum class DateOrder : std::uint8_t { unknown, day_first, month_first };

/// What a number without a sign means in a column of percentages: 12% is written 12, or 0.12.
enum class BarePercent : std::uint8_t { unknown, points, fraction };
/// What a column of dates holds. A month is its first day, and a time is counted from midnight on 1970-01-01.
enum class Calendar : std::uint8_t { dates, months, times };

/// The start of the hundred years in which POSIX puts a year of two digits.
inline constexpr int usual_first_year = 1969;

/// How a column was written in its file, so that new rows are read in the same way.
struct Notation {
  DecimalMark decimal = DecimalMark::unknown;
  DateOrder dates = DateOrder::unknown;
  std::vector<std::string> missing;                              ///< The user's further spellings of a missing cell.
  std::vector<std::pair<std::string, std::uint32_t>> spellings;  ///< Texts that were read as one of the levels.
  bool percent = false;                                          ///< The numbers are percentages: 12% is 12.
  std::string currency;                                          ///< The sign that some numbers had.
  BarePercent bare = BarePercent::unknown;
  int first_year = usual_first_year;  ///< Years of two digits fall in the century that starts here.
  bool is_partial = false;            ///< Training saw more categories than the model lists.
};

struct Expression;

/// What a column is, apart from its cells.
struct Variable {
  std::string name;
  Type type = Type::numeric;
  std::vector<std::string> levels;  ///< The categories of an ordered or nominal column.
  bool is_date = false;             ///< The numbers are days since 1970-01-01.
  Notation notation;
  std::shared_ptr<const Expression> formula;  ///< In a model: how this column is derived from earlier ones.
  Calendar calendar = Calendar::dates;
};

using Variables = std::vector<std::shared_ptr<const Variable>>;

}  // namespace assay
