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

/// How a column was written in its file, so that new rows are read in the same way.
struct Notation {
  DecimalMark decimal = DecimalMark::unknown;
  DateOrder dates = DateOrder::unknown;
  std::vector<std::string> missing;                              ///< The user's further spellings of a missing cell.
  std::vector<std::pair<std::string, std::uint32_t>> spellings;  ///< Texts that were read as one of the levels.
  bool percent = false;                                          ///< Some numbers had a percent sign.
};

inline constexpr int most_power = 1000;

/// A power of a numeric column, as one factor of a product.
struct Factor {
  std::size_t column = 0;
  int power = 1;
  double fill = missing_number;  ///< Stands in for a missing cell.
};

/// What a column is, apart from its cells.
struct Variable {
  std::string name;
  Type type = Type::numeric;
  std::vector<std::string> levels;  ///< The categories of an ordered or nominal column.
  bool is_date = false;             ///< The numbers are days since 1970-01-01.
  Notation notation;
  std::vector<Factor> factors;  ///< In a model: the product of earlier columns that this one stands for.
};

using Variables = std::vector<std::shared_ptr<const Variable>>;

}  // namespace assay
