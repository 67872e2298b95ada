#include <date/date.h>

#include <algorithm>
#include <assay/cells.hpp>
#include <assay/text.hpp>
#include <sstream>

namespace assay {
namespace {

using Formats = std::initializer_list<const char*>;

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
  if (rest.front() != ' ' && rest.front() != 'T') return std::nullopt;
  // The library uses an unset number when it finds no seconds where it expects them.
  const auto lacks_digits = [](char byte, char next) { return byte == ':' && (next < '0' || next > '9'); };
  if (rest.back() == ':' || std::ranges::adjacent_find(rest, lacks_digits) != rest.end()) return std::nullopt;
  for (const char* format : {"%F %H:%M:%S", "%F %H:%M", "%F %H:%M:%SZ", "%F %H:%M:%S%Ez", "%F %H:%M:%S %z",
                             "%F %I:%M:%S %p", "%F %I:%M %p", "%F %H:%M:%S UTC", "%F %H:%M:%S %Ez", "%F %H:%MZ"}) {
    std::string text = "1970-01-01 " + rest.substr(1);
    date::sys_time<std::chrono::nanoseconds> time;
    if (take(text, format, time) && text.empty())
      return date::floor<std::chrono::seconds>(time).time_since_epoch().count();
  }
  return std::nullopt;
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
