#include <date/date.h>

#include <algorithm>
#include <assay/data/cells.hpp>
#include <assay/text.hpp>
#include <cmath>
#include <regex>
#include <sstream>

#include "spellings.hpp"

namespace assay {
namespace {

using Formats = std::initializer_list<const char*>;

constexpr double seconds_a_day = 86400;
constexpr std::size_t longest_date = 40;

double days_of(date::year_month_day day) { return date::sys_days(day).time_since_epoch().count(); }

/// Reads the start of the text in the format, and leaves the rest.
template <class Parsed>
bool take(std::string& text, const char* format, Parsed& parsed) {
  thread_local std::istringstream stream;
  stream.clear();
  stream.str(text);
  if (date::from_stream(stream, format, parsed).fail()) return false;
  text = stream.eof() ? "" : text.substr(static_cast<std::size_t>(stream.tellg()));
  return true;
}

/// The seconds from midnight, in UTC where there is an offset, that the text after a date gives.
std::optional<std::int64_t> seconds_of(const std::string& rest) {
  if (rest.empty()) return 0;
  // The date library's own %S and %z use unset numbers when they fail.
  static const std::regex time(
      R"([ T]([01]?\d|2[0-3]):([0-5]?\d)(?::([0-5]?\d)(?:\.\d*)?)? ?(?:([AP])M|Z|UTC|([+-])(\d\d):?([0-5]\d)?)?)",
      std::regex::icase);
  std::smatch parts;
  if (!std::regex_match(rest, parts, time)) return std::nullopt;
  const auto number = [&](std::size_t part) { return parts[part].matched ? std::stoi(parts[part]) : 0; };
  int hours = number(1);
  if (parts[4].matched) {
    if (hours < 1 || hours > 12) return std::nullopt;
    hours = hours % 12 + (parts[4] == "P" || parts[4] == "p" ? 12 : 0);
  }
  const int offset = (parts[5] == "-" ? -1 : 1) * (60 * number(6) + number(7));
  return 60 * (60 * hours + number(2) - offset) + number(3);
}

/// Spares numbers and words the slow search through the formats.
bool has_three_parts(std::string_view cell) {
  const auto is_separator = [](char byte) { return byte == '-' || byte == '/' || byte == '.' || byte == ' '; };
  const auto digits = std::ranges::count_if(cell, [](char byte) { return byte >= '0' && byte <= '9'; });
  return digits >= 3 && !is_separator(cell[0]) && std::ranges::count_if(cell, is_separator) >= 2;
}

std::optional<double> parse_as(std::string_view cell, Formats formats, int first_year) {
  for (const char* format : formats) {
    std::string rest(cell);
    date::year_month_day day{};
    if (!take(rest, format, day) || day.year() < date::year(1000)) continue;
    // Without this, a version such as 1.2.10 would be a date.
    if (std::string_view(format).ends_with(".%y") && cell.size() - rest.size() != 8) continue;
    if (std::string_view(format).ends_with("%y")) {
      const int later = ((static_cast<int>(day.year()) - first_year) % 100 + 100) % 100;
      day = date::year(first_year + later) / day.month() / day.day();
    }
    if (const auto seconds = seconds_of(rest))
      return (days_of(day) * seconds_a_day + static_cast<double>(*seconds)) / seconds_a_day;
  }
  return std::nullopt;
}

}  // namespace

std::optional<double> parse_date(std::string_view cell, DateOrder order, int first_year) {
  cell = trimmed(cell);
  if (cell.size() > longest_date || !has_three_parts(cell)) return std::nullopt;
  // Nobody puts the month first between points.
  if (const auto days = parse_as(cell,
                                 {"%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%d.%m.%Y", "%d.%m.%y", "%d %b %Y", "%d-%b-%Y",
                                  "%d-%b-%y", "%b %d, %Y", "%b %d %Y"},
                                 first_year)) {
    return days;
  }
  const auto day_first = parse_as(cell, {"%d/%m/%Y", "%d-%m-%Y", "%d/%m/%y"}, first_year);
  const auto month_first = parse_as(cell, {"%m/%d/%Y", "%m-%d-%Y", "%m/%d/%y"}, first_year);
  if (order == DateOrder::unknown) return day_first == month_first ? day_first : std::nullopt;
  return order == DateOrder::day_first ? day_first : month_first;
}

std::optional<double> parse_month(std::string_view cell) {
  cell = trimmed(cell);
  constexpr std::size_t shortest = 6;
  if (cell.size() < shortest || cell.size() > longest_date || cell.find_first_of("-/ ") == std::string_view::npos)
    return std::nullopt;
  // Parts and cases are numbered like 4711-03, so the year must be one that tables are about.
  constexpr date::year earliest(1800);
  constexpr date::year latest(2199);
  for (const char* format : {"%Y-%m", "%Y/%m", "%m/%Y", "%m-%Y", "%b %Y", "%b-%Y"}) {
    std::string rest(cell);
    date::year_month month{};
    if (take(rest, format, month) && rest.empty() && month.year() >= earliest && month.year() <= latest)
      return days_of(month / 1);
  }
  return std::nullopt;
}

std::optional<double> parse_time(std::string_view cell) {
  cell = trimmed(cell);
  if (cell.size() > longest_date || cell.find(':') == std::string_view::npos) return std::nullopt;
  static const std::regex time(R"((\d{1,3}):([0-5]\d)(?::([0-5]\d)(?:\.\d*)?)?( ?[AP]M)?)", std::regex::icase);
  std::cmatch parts;
  if (!std::regex_match(cell.begin(), cell.end(), parts, time)) return std::nullopt;
  if (parts[4].matched) {
    const auto seconds = seconds_of(" " + std::string(cell));
    return seconds ? std::optional(static_cast<double>(*seconds) / seconds_a_day) : std::nullopt;
  }
  const int minutes = 60 * std::stoi(parts[1]) + std::stoi(parts[2]);
  return (60 * minutes + (parts[3].matched ? std::stoi(parts[3]) : 0)) / seconds_a_day;
}

std::optional<double> parse_moment(std::string_view text) {
  if (const auto days = parse_date(text, DateOrder::unknown)) return days;
  if (const auto days = parse_month(text)) return days;
  return parse_time(text);
}

std::optional<double> parse_in_calendar(std::string_view cell, DateOrder order, const Variable& variable) {
  if (variable.calendar == Calendar::times) return parse_time(cell);
  if (variable.calendar == Calendar::dates) return parse_date(cell, order, variable.notation.first_year);
  return parse_month(cell);
}

}  // namespace assay
