#include <date/date.h>
#include <fmt/compile.h>
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <assay/text.hpp>
#include <charconv>
#include <cmath>

namespace assay {

constexpr double furthest_day = 3e6;  // Beyond the year 9999.

void append_exact_text(double number, std::string& text) {
  std::array<char, 40> digits{};
  if (std::abs(number) < 1e15 && static_cast<double>(static_cast<std::int64_t>(number)) == number) {
    const fmt::format_int whole(static_cast<std::int64_t>(number));
    text.append(whole.data(), whole.size());
    return;
  }
  // Unlike std::to_chars, this writes 100000 as people do, though 1e+05 is shorter.
  text.append(digits.data(), fmt::format_to(digits.data(), FMT_COMPILE("{}"), number + 0.0));
}

std::string exact_text(double number) {
  std::string text;
  append_exact_text(number, text);
  return text;
}

std::string rounded_text(double number, int digits) {
  const double size = std::abs(number);
  if (size >= std::pow(10, digits - 1) && size < 1e15) return fmt::format("{:.0f}", number);
  return fmt::format("{:.{}g}", number + 0.0, digits);
}

std::string date_text(double days) {
  if (!(std::abs(days) < furthest_day)) return exact_text(days);
  const date::sys_seconds time{std::chrono::seconds(std::llround(days * 86400))};
  const auto midnight = date::floor<date::days>(time);
  const date::year_month_day day(midnight);
  std::string text = fmt::format("{:04}-{:02}-{:02}", static_cast<int>(day.year()), static_cast<unsigned>(day.month()),
                                 static_cast<unsigned>(day.day()));
  const auto seconds = (time - midnight).count();
  if (seconds == 0) return text;
  return fmt::format("{} {:02}:{:02}:{:02}", text, seconds / 3600, seconds / 60 % 60, seconds % 60);
}

std::string date_text(double days, Calendar calendar) {
  if (calendar == Calendar::times && days >= 0 && days < furthest_day) {
    const auto seconds = std::llround(days * 86400);
    const std::string time = fmt::format("{:02}:{:02}", seconds / 3600, seconds / 60 % 60);
    return seconds % 60 == 0 ? time : fmt::format("{}:{:02}", time, seconds % 60);
  }
  const std::string text = date_text(days);
  constexpr std::string_view first_day = "-01";
  return calendar == Calendar::months && text.ends_with(first_day) ? text.substr(0, text.size() - first_day.size())
                                                                   : text;
}

std::string p_text(double p, int digits) { return p < 1e-300 ? "<1e-300" : rounded_text(p, digits); }

std::string cell_text(double cell, const Variable& variable) {
  if (std::isnan(cell)) return "";
  if (variable.type != Type::numeric) return variable.levels.at(static_cast<std::size_t>(cell));
  return variable.is_date ? date_text(cell, variable.calendar) : exact_text(cell);
}

double rounded(double number, int digits) {
  return std::strtod(fmt::format("{:.{}g}", number, digits).c_str(), nullptr);
}

}  // namespace assay
