#include <date/date.h>

#include <algorithm>
#include <assay/cells.hpp>
#include <assay/text.hpp>
#include <regex>
#include <sstream>

namespace assay {
namespace {

using Formats = std::initializer_list<const char*>;

/// Reads the start of the text in the format, and leaves the rest.
bool take(std::string& text, const char* format, date::year_month_day& parsed) {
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

std::optional<double> parse_as(std::string_view cell, Formats formats) {
  for (const char* format : formats) {
    std::string rest(cell);
    date::year_month_day day{};
    if (!take(rest, format, day) || day.year() < date::year(1000)) continue;
    // Without this, a version such as 1.2.10 would be a date.
    if (std::string_view(format).ends_with(".%y") && cell.size() - rest.size() != 8) continue;
    if (const auto seconds = seconds_of(rest)) {
      return static_cast<double>(std::int64_t{date::sys_days(day).time_since_epoch().count()} * 86400 + *seconds) /
             86400;
    }
  }
  return std::nullopt;
}

}  // namespace

std::optional<double> parse_date(std::string_view cell, DateOrder order) {
  cell = trimmed(cell);
  if (cell.size() > 40 || !has_three_parts(cell)) return std::nullopt;
  // Nobody puts the month first between points.
  if (const auto days = parse_as(cell, {"%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%d.%m.%Y", "%d.%m.%y", "%d %b %Y",
                                        "%d-%b-%Y", "%d-%b-%y", "%b %d, %Y", "%b %d %Y"})) {
    return days;
  }
  const auto day_first = parse_as(cell, {"%d/%m/%Y", "%d-%m-%Y", "%d/%m/%y"});
  const auto month_first = parse_as(cell, {"%m/%d/%Y", "%m-%d-%Y", "%m/%d/%y"});
  if (order == DateOrder::unknown) return day_first == month_first ? day_first : std::nullopt;
  return order == DateOrder::day_first ? day_first : month_first;
}

}  // namespace assay
