// Which century years of two digits are in.
#include <fmt/core.h>

#include <algorithm>
#include <assay/data/cells.hpp>
#include <chrono>
#include <cmath>
#include <set>

#include "interpret.hpp"

namespace assay {
namespace {

constexpr int century = 100;
/// Tables are mostly about the past, though loans and contracts end some years ahead.
constexpr int latest_middle = 2039;

int year_of(double days) {
  return static_cast<int>(
      std::chrono::year_month_day(std::chrono::sys_days(std::chrono::days(std::llround(std::floor(days))))).year());
}

bool has_short_year(std::string_view text) {
  int digits = 0;
  for (const char byte : text.substr(0, text.find(':'))) {
    digits = byte >= '0' && byte <= '9' ? digits + 1 : 0;
    if (digits == 4) return false;
  }
  return true;
}

/// The first and last of the shortest span of years that has these last digits.
std::pair<int, int> shortest_span(const std::set<int>& endings) {
  int first = *endings.begin();
  int last = *endings.rbegin();
  for (auto ending = endings.begin(); std::next(ending) != endings.end(); ++ending) {
    if (*ending + century - *std::next(ending) >= last - first) continue;
    first = *std::next(ending);
    last = *ending + century;
  }
  const int shift = (latest_middle - (first + last) / 2) / century * century;
  return {first + shift, last + shift};
}

}  // namespace

void settle_century(const TextColumn& column, Reading& reading) {
  std::set<int> full_years;
  std::set<int> endings;
  std::vector<std::size_t> short_ones;
  for (std::size_t i = 0; i < reading.cells.size(); ++i) {
    if (std::isnan(reading.cells[i])) continue;
    const int year = year_of(reading.cells[i]);
    endings.insert(year % century);
    if (has_short_year(column.spellings[i].text))
      short_ones.push_back(i);
    else
      full_years.insert(year);
  }
  if (endings.empty()) return;
  // The century is centred on the column, so that new rows may be earlier or later. A date such as 9999-12-31 stands
  // for no end, and so has no say.
  const auto [first, last] = shortest_span(endings);
  const int middle = short_ones.empty()
                         ? std::min(*std::next(full_years.begin(), std::ssize(full_years) / 2), latest_middle)
                         : (first + last) / 2;
  Notation& notation = reading.variable.notation;
  notation.first_year = middle - (century / 2 - 1);
  if (short_ones.empty()) return;
  for (const std::size_t i : short_ones)
    reading.cells[i] = parse_date(column.spellings[i].text, notation.dates, notation.first_year).value();
  reading.notices.push_back(
      fmt::format("column \"{}\": its years have two digits, and are read as {} to {}", column.name, first, last));
}

}  // namespace assay
