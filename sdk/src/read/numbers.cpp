#include <algorithm>
#include <array>
#include <assay/data/cells.hpp>
#include <assay/text.hpp>
#include <charconv>
#include <cmath>

#include "plain_number.hpp"

namespace assay {
namespace {

bool is_digit(char byte) { return byte >= '0' && byte <= '9'; }

bool take_prefix(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text = trimmed(text.substr(prefix.size()));
  return true;
}

bool take_suffix(std::string_view& text, std::string_view suffix) {
  if (!text.ends_with(suffix)) return false;
  text = trimmed(text.substr(0, text.size() - suffix.size()));
  return true;
}

bool take_minus(std::string_view& text) { return take_prefix(text, "-") || take_prefix(text, "−"); }

constexpr std::array<std::string_view, 7> units{"%", "$", "€", "£", "¥", "₽", "₹"};

bool take_sign(std::string_view& text) {
  if (text.ends_with(')') && take_prefix(text, "(")) return take_suffix(text, ")");
  if (take_minus(text)) return true;
  take_prefix(text, "+");
  return false;
}

/// Strips a currency or percent sign, and a sign or brackets on either side of it. Returns whether the number is
/// negative.
bool strip_decoration(std::string_view& text) {
  const std::string_view unit = unit_of(text);
  const auto take_unit = [&] {
    return !unit.empty() && (take_suffix(text, unit) || (unit != "%" && take_prefix(text, unit)));
  };
  const bool unit_is_outside = take_unit();
  // Accountants write zero as a dash beside the currency.
  if (unit_is_outside && unit != "%" && text == "-") text = "0";
  const bool negative = take_sign(text);
  if (!unit_is_outside) take_unit();
  return negative;
}

/// The length of the thousands separator that starts the text, or 0.
std::size_t separator_size(std::string_view text, char decimal) {
  for (const std::string_view separator : {decimal == '.' ? "," : ".", " ", "'", "’", "\u00A0", "\u202F"}) {
    if (text.starts_with(separator)) return separator.size();
  }
  return 0;
}

/// The digits without thousands separators and with a decimal point; empty when they are grouped wrongly.
std::string ungrouped(std::string_view text, char decimal) {
  std::string plain;
  const auto take_digits = [&] {
    const auto count = static_cast<std::size_t>(std::ranges::find_if_not(text, is_digit) - text.begin());
    plain += text.substr(0, count);
    text.remove_prefix(count);
    return count;
  };
  const std::size_t leading = take_digits();
  while (const std::size_t size = separator_size(text, decimal)) {
    text.remove_prefix(size);
    if (leading == 0 || leading > 3 || plain.front() == '0' || take_digits() != 3) return "";
  }
  if (text.starts_with(decimal)) {
    plain += '.';
    text.remove_prefix(1);
    take_digits();
  }
  return text.empty() || text.front() == 'e' || text.front() == 'E' ? plain.append(text) : "";
}

}  // namespace

std::optional<double> parse_number(std::string_view cell, DecimalMark mark) {
  if (mark == DecimalMark::unknown) {
    const auto number = parse_number(cell, DecimalMark::point);
    return number == parse_number(cell, DecimalMark::comma) ? number : std::nullopt;
  }
  double number = 0;
  if (mark == DecimalMark::point && parse_plain_number(cell, number)) return number;
  cell = trimmed(cell);
  const bool negative = strip_decoration(cell);
  if (!parse_plain_number(ungrouped(cell, mark == DecimalMark::point ? '.' : ','), number)) return std::nullopt;
  return negative ? -number : number;
}

bool is_code(std::string_view cell) {
  cell = trimmed(cell);
  if (cell.size() < 2 || !std::ranges::all_of(cell, is_digit)) return false;
  std::uint64_t whole = 0;
  const bool fits = std::from_chars(cell.begin(), cell.end(), whole).ec == std::errc() && whole <= (1ULL << 53U);
  return cell.front() == '0' || !fits;
}

std::string_view unit_of(std::string_view cell) {
  const auto* found =
      std::ranges::find_if(units, [&](std::string_view unit) { return cell.find(unit) != std::string_view::npos; });
  return found == units.end() ? "" : *found;
}

std::string_view without_last_zeros(std::string_view cell) {
  const std::string_view digits = cell.substr(cell.starts_with('-') ? 1 : 0);
  const bool is_decimal = std::ranges::count(digits, '.') == 1 && is_digit(digits.front()) &&
                          digits.find_first_not_of(".0123456789") == std::string_view::npos;
  if (!is_decimal || !cell.ends_with('0')) return cell;
  cell = cell.substr(0, cell.find_last_not_of('0') + 1);
  return cell.substr(0, cell.size() - (cell.ends_with('.') ? 1 : 0));
}

}  // namespace assay
