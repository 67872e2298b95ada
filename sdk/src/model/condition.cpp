#include <fmt/core.h>

#include <algorithm>
#include <assay/model/condition.hpp>
#include <charconv>
#include <chrono>
#include <cmath>

namespace assay {
namespace {

using Test = Condition::Test;

Condition with_levels(std::size_t column, Test test, std::vector<Code> levels) {
  std::ranges::sort(levels);
  return {.column = column, .test = test, .levels = std::move(levels)};
}

/// The values that pass both, unless no single condition can say that.
std::optional<Condition> intersection(Condition a, Condition b) {
  if (b.test == Test::among || a.takes_every_value()) std::swap(a, b);
  if (a.test == Test::among) {
    std::erase_if(a.levels, [&](Code level) { return !b.holds(level); });
  } else if (b.takes_every_value()) {
    return a;
  } else if (a.test != b.test) {
    return std::nullopt;
  } else if (a.test == Test::except) {
    std::vector<Code> either;
    std::ranges::set_union(a.levels, b.levels, std::back_inserter(either));
    a.levels = std::move(either);
  } else {
    a.low = std::max(a.low, b.low);
    a.high = std::min(a.high, b.high);
    if (a.low >= a.high) return Condition::among(a.column, {});
  }
  return a;
}

/// The multiple of 10^exponent that is nearest to `number`, the lower of two, as its decimal reads back.
double nearest_multiple(double number, int exponent) {
  // The margin lets a tie such as 2.45 count as one, whichever way its sum was rounded.
  const double multiple = std::ceil(number / std::pow(10.0, exponent) - 0.5 - 1e-9);
  // Up to 10^22 a power is exact, so one operation rounds as reading the decimal would.
  if (const double power = std::pow(10.0, std::abs(exponent)); power <= 1e22)
    return (exponent < 0 ? multiple / power : multiple * power) + 0.0;
  const std::string decimal = fmt::format("{:.0f}e{}", multiple, exponent);
  double result = missing_number;
  std::from_chars(decimal.data(), decimal.data() + decimal.size(), result);
  return result + 0.0;
}

}  // namespace

Condition Condition::equals(std::size_t column, double number) {
  return between(column, std::nextafter(number, -infinity), number);
}

Condition Condition::among(std::size_t column, std::vector<Code> levels) {
  return with_levels(column, Test::among, std::move(levels));
}

Condition Condition::except(std::size_t column, std::vector<Code> levels) {
  return with_levels(column, Test::except, std::move(levels));
}

bool Condition::holds(double cell) const {
  if (std::isnan(cell)) return missing;
  if (test == Test::interval) return low < cell && cell <= high;
  const bool listed = !levels.empty() && std::ranges::binary_search(levels, static_cast<Code>(cell));
  return listed == (test == Test::among);
}

bool Condition::takes_every_value() const {
  return test == Test::interval ? low == -infinity && high == infinity : test == Test::except && levels.empty();
}

bool Condition::is_equality() const { return test == Test::interval && low == std::nextafter(high, -infinity); }

bool holds(const Conjunction& conjunction, const Table& table, std::size_t row) {
  return std::ranges::all_of(conjunction, [&](const Condition& condition) { return condition.holds(table, row); });
}

void narrow(Conjunction& conjunction, const Condition& condition) {
  for (Condition& earlier : conjunction) {
    if (earlier.column != condition.column) continue;
    if (auto both = intersection(earlier, condition)) {
      both->missing = earlier.missing && condition.missing;
      earlier = std::move(*both);
      return;
    }
  }
  conjunction.push_back(condition);
}

std::size_t count_tests(const Condition& condition) {
  const bool bounded =
      condition.test == Test::interval && std::isfinite(condition.low) && std::isfinite(condition.high);
  return bounded && !condition.is_equality() ? 2 : 1;
}

double readable_cut(double below, double above, const Variable& variable) {
  const double middle = below / 2 + above / 2;
  const auto separates = [&](double cut) { return below <= cut && cut < above; };
  if (variable.is_date && variable.calendar == Calendar::months) {
    const std::chrono::year_month_day day{
        std::chrono::sys_days(std::chrono::days(std::llround(std::floor(middle)) - 1))};
    const double cut = std::floor(middle) - static_cast<unsigned>(day.day());
    return separates(cut) ? cut : below;
  }
  if (variable.is_date) {
    for (const double per_day : {1.0, 24.0, 1440.0, 86400.0}) {
      const double cut = std::ceil(middle * per_day - 0.5 - 1e-6) * (86400 / per_day) / 86400;
      if (separates(cut)) return cut;
    }
    return below;
  }
  const double reach = above / 4 - below / 4;
  if (!(reach > 0)) return below;
  // The middle half holds at most one multiple of the first power tried, so none that is shorter is missed.
  const int coarsest = static_cast<int>(std::floor(std::log10(reach))) + 2;
  for (int exponent = coarsest; exponent > coarsest - 4; --exponent) {
    const double cut = nearest_multiple(middle, exponent);
    if (std::abs(cut - middle) <= reach * (1 + 1e-9) && separates(cut)) return cut;
  }
  return below;
}

}  // namespace assay
