#include <fmt/core.h>

#include <algorithm>
#include <assay/data/cells.hpp>
#include <assay/error.hpp>
#include <assay/text.hpp>
#include <cmath>

#include "interpret.hpp"
#include "spellings.hpp"

namespace assay {
namespace {

/// The column's texts read in one notation.
struct Attempt {
  std::vector<double> cells;
  std::size_t good_cells = 0;
  std::size_t good_texts = 0;
  std::size_t bad_cells = 0;
  std::size_t bad_texts = 0;
  const Spelling* first_bad = nullptr;

  void add(const Spelling& spelling, std::optional<double> cell) {
    cells.push_back(cell.value_or(missing_number));
    if (cell && std::isnan(*cell)) return;
    (cell ? good_cells : bad_cells) += spelling.count;
    ++(cell ? good_texts : bad_texts);
    if (!cell && first_bad == nullptr) first_bad = &spelling;
  }

  /// Too much is bad for a few slips, whatever follows.
  bool is_hopeless(std::size_t all_cells) const { return bad_texts > 3 && 20 * bad_cells >= all_cells; }
};

/// Decimal marks and date orders both come as an unknown one and two rivals.
template <class Style>
struct Rivals {
  static constexpr Style first{1};
  static constexpr Style second{2};
  Attempt as_first;
  Attempt as_second;

  template <class Parse>
  Rivals(const std::vector<Spelling>& spellings, const Notation& notation, const Parse& parse) {
    std::size_t cells = 0;
    for (const Spelling& spelling : spellings) cells += spelling.count;
    for (const Spelling& spelling : spellings) {
      if (as_first.is_hopeless(cells) && as_second.is_hopeless(cells)) break;
      const std::optional<double> alike =
          is_missing_number(spelling.text, notation) ? missing_number : parse(spelling.text, Style::unknown);
      as_first.add(spelling, alike ? alike : parse(spelling.text, first));
      as_second.add(spelling, alike ? alike : parse(spelling.text, second));
    }
  }

  Style better() const {
    if (as_first.bad_cells == as_second.bad_cells) return Style::unknown;
    return as_first.bad_cells < as_second.bad_cells ? first : second;
  }
  Attempt& in(Style style) { return style == second ? as_second : as_first; }
  Style proved() { return in(better()).bad_cells == 0 ? better() : Style::unknown; }

  /// The position of the first text that the two read differently.
  std::optional<std::size_t> disagreement() const {
    for (std::size_t i = 0; i < as_first.cells.size(); ++i) {
      if (as_first.cells[i] < as_second.cells[i] || as_first.cells[i] > as_second.cells[i]) return i;
    }
    return std::nullopt;
  }
};

template <class Style>
Style first_known(std::initializer_list<Style> styles) {
  const auto* found = std::ranges::find_if(styles, [](Style style) { return style != Style::unknown; });
  return found == styles.end() ? Style::unknown : *found;
}

/// The one known style among those that the columns prove, if they agree. With `if_changed`, only columns count that
/// are written otherwise than in training.
template <class Style>
Style agreed(const std::vector<Notation>& proved, const FileHabits& habits, Style Notation::* style, bool if_changed) {
  Style found = Style::unknown;
  for (std::size_t i = 0; i < proved.size(); ++i) {
    const auto& trained = habits.requests[i].trained;
    const Style own = proved[i].*style;
    if (own == Style::unknown || (if_changed && trained && trained->variable().notation.*style == own)) continue;
    if (found != Style::unknown && found != own) return Style::unknown;
    found = own;
  }
  return found;
}

/// The file's own evidence comes before the habits of the training file.
template <class Style>
Style settled(const TextColumn& column, const FileHabits& habits, Style Notation::* style) {
  const std::vector<Notation> proved = habits.evidence(column.index);
  const auto& trained = column.request.trained;
  return first_known({proved[column.index].*style, agreed(proved, habits, style, true),
                      trained ? trained->variable().notation.*style : Style::unknown,
                      agreed(proved, habits, style, false)});
}

/// Whether the column is of this kind. One that nearly is holds a slip, and must not become categories.
bool is_of_kind(const TextColumn& column, const Attempt& found, bool demanded, const char* kind) {
  if (found.first_bad == nullptr) return true;
  const bool nearly = found.good_cells > 19 * found.bad_cells || (found.good_texts > 20 && found.bad_texts <= 3) ||
                      (found.good_texts >= 4 && found.bad_cells == 1);
  if (!demanded && !nearly) return false;
  throw Error(fmt::format("{} is not a {}. Correct it, list it under `missing`{}", place_of(column, *found.first_bad),
                          kind, demanded ? "" : ", or make the column nominal under `types`"));
}

std::optional<Reading> read_as_numbers(const TextColumn& column, const FileHabits& habits) {
  const ColumnRequest& request = column.request;
  const bool demanded = request.type.has_value();
  if (!demanded && std::ranges::any_of(column.spellings, [&](const Spelling& spelling) {
        return is_code(spelling.text) && !is_missing_number(spelling.text, request.notation);
      })) {
    return std::nullopt;
  }
  Rivals<DecimalMark> rivals(column.spellings, request.notation, parse_number);
  DecimalMark mark = first_known({request.notation.decimal, rivals.better()});
  if (!is_of_kind(column, rivals.in(mark), demanded, "number")) return std::nullopt;
  if (const auto doubtful = rivals.disagreement(); doubtful && mark == DecimalMark::unknown) {
    const Spelling& spelling = column.spellings[*doubtful];
    const bool has_comma = spelling.text.find(',') != std::string::npos;
    mark = first_known(
        {settled(column, habits, &Notation::decimal), has_comma ? DecimalMark::unknown : habits.format_decimal});
    if (mark == DecimalMark::unknown) {
      throw Error(fmt::format("{} could be {} or {}. Name the decimal mark: `decimal: point` or `decimal: comma`",
                              place_of(column, spelling), exact_text(rivals.as_first.cells[*doubtful]),
                              exact_text(rivals.as_second.cells[*doubtful])));
    }
  }
  Reading reading{{.name = column.name, .notation = {.decimal = mark}}, std::move(rivals.in(mark).cells)};
  settle_units(column, reading);
  return reading;
}

/// By the first cell that is any of the three.
Calendar calendar_of(const TextColumn& column) {
  constexpr std::size_t tries = 20;
  for (const Spelling& spelling : std::span(column.spellings).first(std::min(column.spellings.size(), tries))) {
    if (parse_time(spelling.text)) return Calendar::times;
    if (parse_month(spelling.text)) return Calendar::months;
    if (parse_date(spelling.text, DateOrder::day_first)) break;
  }
  return Calendar::dates;
}

std::optional<Reading> read_as_dates(const TextColumn& column, const FileHabits& habits) {
  const ColumnRequest& request = column.request;
  const bool is_trained = request.trained && request.is_date;
  Variable variable =
      is_trained ? request.trained->variable() : Variable{.is_date = true, .calendar = calendar_of(column)};
  variable.name = column.name;
  Rivals<DateOrder> rivals(column.spellings, request.notation, [&](std::string_view cell, DateOrder order) {
    return parse_in_calendar(cell, order, variable);
  });
  DateOrder order = first_known({request.notation.dates, rivals.better()});
  constexpr std::array kinds{"date", "month", "time"};
  if (!is_of_kind(column, rivals.in(order), request.type.has_value(),
                  kinds.at(static_cast<std::size_t>(variable.calendar))))
    return std::nullopt;
  if (const auto doubtful = rivals.disagreement(); doubtful && order == DateOrder::unknown) {
    order = settled(column, habits, &Notation::dates);
    if (order == DateOrder::unknown) {
      throw Error(fmt::format("{} could be {} or {}. Name the order: `dates: day-first` or `dates: month-first`",
                              place_of(column, column.spellings[*doubtful]),
                              date_text(rivals.as_first.cells[*doubtful]),
                              date_text(rivals.as_second.cells[*doubtful])));
    }
  }
  variable.notation.dates = order;
  Reading reading{std::move(variable), std::move(rivals.in(order).cells)};
  if (!is_trained && reading.variable.calendar == Calendar::dates) settle_century(column, reading);
  return reading;
}

/// Dates or times as the numbers that their file stores.
Reading read_as_counts(const TextColumn& column, const FileHabits& habits) {
  Reading reading = read_as_dates(column, habits).value();
  const Counting counting = column.request.counting.value_or(Counting());
  for (double& cell : reading.cells) {
    cell = (cell - counting.epoch) * counting.per_day;
    if (column.request.counting) cell = std::round(cell);
  }
  return {{.name = column.name}, std::move(reading.cells)};
}

}  // namespace

std::string place_of(const TextColumn& column, const Spelling& spelling) {
  return fmt::format("{}:{}: \"{}\" in column \"{}\"", column.file, spelling.line, trimmed(spelling.text), column.name);
}

DecimalMark evident_mark(const std::vector<Spelling>& spellings, const Notation& given) {
  return Rivals<DecimalMark>(spellings, given, parse_number).proved();
}

DateOrder evident_order(const std::vector<Spelling>& spellings, const Notation& given) {
  return Rivals<DateOrder>(spellings, given,
                           [](std::string_view cell, DateOrder order) { return parse_date(cell, order); })
      .proved();
}

std::optional<Reading> read_as_quantities(const TextColumn& column, const FileHabits& habits) {
  if (column.request.type.value_or(Type::numeric) != Type::numeric) return std::nullopt;
  if (!column.request.is_date) {
    if (column.request.type && (column.request.counting || calendar_of(column) == Calendar::times))
      return read_as_counts(column, habits);
    if (auto numbers = read_as_numbers(column, habits)) return numbers;
  }
  return read_as_dates(column, habits);
}

}  // namespace assay
