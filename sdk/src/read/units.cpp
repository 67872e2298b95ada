// One scale for a column of percentages or of money.
#include <fmt/core.h>

#include <assay/data/cells.hpp>
#include <assay/error.hpp>
#include <assay/text.hpp>
#include <cmath>
#include <map>

#include "interpret.hpp"

namespace assay {
namespace {

using FirstByUnit = std::map<std::string_view, const Spelling*>;

/// Zero is the same on every scale.
FirstByUnit units_in(const TextColumn& column, const Reading& reading) {
  FirstByUnit first;
  for (std::size_t i = 0; i < column.spellings.size(); ++i) {
    const std::string_view unit = unit_of(column.spellings[i].text);
    if (!std::isnan(reading.cells[i]) && (reading.cells[i] != 0 || unit == "%"))
      first.emplace(unit, &column.spellings[i]);
  }
  return first;
}

/// The sign of the column: that of training, or else its own.
std::string one_unit(const TextColumn& column, const FirstByUnit& first) {
  const Notation trained = column.request.trained ? column.request.trained->variable().notation : Notation();
  std::string unit = trained.percent ? "%" : trained.currency;
  const std::string where = unit.empty() ? "another of its cells has" : "training had";
  for (const auto& [found, spelling] : first) {
    if (unit.empty()) unit = found;
    if (found.empty() || found == unit) continue;
    throw Error(fmt::format("{} has {}, and {} {}. Convert the column to one unit, or make it nominal under `types`",
                            place_of(column, *spelling), found, where, unit));
  }
  return unit;
}

/// As if the decimal point had been moved in the text: 0.07 becomes 7, and not 7.000000000000001.
double shifted(double number, double factor) {
  return *parse_number(fmt::format("{:.15g}", number * factor), DecimalMark::point);
}

}  // namespace

void settle_units(const TextColumn& column, Reading& reading) {
  const ColumnRequest& request = column.request;
  const FirstByUnit first = units_in(column, reading);
  const std::string unit = one_unit(column, first);
  Notation& notation = reading.variable.notation;
  if (unit != "%") {
    notation.currency = unit;
    return;
  }
  notation.percent = !request.trained || request.trained->variable().notation.percent;
  notation.bare = request.notation.bare;
  const auto odd = first.find(notation.percent ? "" : "%");
  if (odd == first.end() || notation.bare == BarePercent::points) return;
  if (notation.bare == BarePercent::unknown) {
    throw Error(
        fmt::format("{} has {} percent sign, and {} {}. Say how 12% is written without its sign: `percent: points` for "
                    "12, or `percent: fraction` for 0.12 (on the command line, --percent)",
                    place_of(column, *odd->second), notation.percent ? "no" : "a",
                    request.trained ? "training had" : "other cells have", notation.percent ? "one" : "none"));
  }
  for (std::size_t i = 0; i < reading.cells.size(); ++i) {
    if (!std::isnan(reading.cells[i]) && unit_of(column.spellings[i].text) == odd->first)
      reading.cells[i] = shifted(reading.cells[i], notation.percent ? 100 : 0.01);
  }
}

}  // namespace assay
