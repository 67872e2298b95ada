#include "summary_rows.hpp"

#include <algorithm>
#include <array>
#include <assay/data/cells.hpp>
#include <assay/text.hpp>
#include <cmath>

namespace csv {
namespace {

using namespace assay;

constexpr std::size_t most_footer_rows = 16;
constexpr std::size_t least_data_rows = 2;
/// A label is looked for in so many bytes at the start of each row.
constexpr std::size_t label_reach = 64;
/// The shown sum of rounded cells may be off by this share.
constexpr double rounding = 2e-3;

enum class Label : std::uint8_t { none, total, statistic, statistic_or_name };

const std::map<std::string_view, Label, std::less<>> labels{{"total", Label::total},
                                                            {"totals", Label::total},
                                                            {"subtotal", Label::total},
                                                            {"sub-total", Label::total},
                                                            {"grand total", Label::total},
                                                            {"sum", Label::total},
                                                            {"summe", Label::total},
                                                            {"zwischensumme", Label::total},
                                                            {"gesamt", Label::total},
                                                            {"totale", Label::total},
                                                            {"totaal", Label::total},
                                                            {"suma", Label::total},
                                                            {"razem", Label::total},
                                                            {"итого", Label::total},
                                                            {"всего", Label::total},
                                                            {"mean", Label::statistic},
                                                            {"average", Label::statistic},
                                                            {"avg", Label::statistic},
                                                            {"median", Label::statistic},
                                                            {"mittelwert", Label::statistic},
                                                            {"moyenne", Label::statistic},
                                                            {"stdev", Label::statistic},
                                                            {"std dev", Label::statistic},
                                                            {"standard deviation", Label::statistic},
                                                            {"variance", Label::statistic},
                                                            {"sd", Label::statistic_or_name},
                                                            {"std", Label::statistic_or_name},
                                                            {"se", Label::statistic_or_name},
                                                            {"sem", Label::statistic_or_name},
                                                            {"min", Label::statistic_or_name},
                                                            {"max", Label::statistic_or_name},
                                                            {"minimum", Label::statistic_or_name},
                                                            {"maximum", Label::statistic_or_name},
                                                            {"n", Label::statistic_or_name},
                                                            {"count", Label::statistic_or_name}};

Label listed(std::string_view words) {
  const auto found = labels.find(words);
  return found == labels.end() ? Label::none : found->second;
}

/// Without case, points and colons.
std::string words_of(std::string_view cell) {
  std::string words = normalized(cell, true);
  std::erase_if(words, [](char byte) { return byte == '.' || byte == ':'; });
  return std::string(trimmed(words));
}

/// Unlike `Max` and `Total Fitness`, it is hardly anybody's name.
bool is_plain_label(std::string_view cell) {
  const Label kind = listed(words_of(cell));
  return kind == Label::total || kind == Label::statistic;
}

/// `Mean:`, `Std. Dev.`, `North Total` and `Total for 2024`.
Label label_of(std::string_view cell) {
  const std::string text = words_of(cell);
  if (listed(text) != Label::none) return listed(text);
  const bool names_total = listed(text.substr(0, text.find(' '))) == Label::total ||
                           listed(text.substr(text.rfind(' ') + 1)) == Label::total;
  return names_total ? Label::total : Label::none;
}

std::optional<double> number_in(std::string_view cell) {
  const auto number = parse_number(cell, DecimalMark::point);
  return number ? number : parse_number(cell, DecimalMark::comma);
}

bool is_text(const std::string& cell) { return !spells_missing(cell) && !number_in(cell); }

/// A quick look, since every row gets it.
bool may_have_label(std::string_view text, char delimiter) {
  text = text.substr(0, label_reach);
  if (text.find("otal") != std::string_view::npos || text.find("OTAL") != std::string_view::npos) return true;
  const std::array fillers{delimiter, ' ', '"'};
  text.remove_prefix(std::min(text.size(), text.find_first_not_of({fillers.data(), fillers.size()})));
  const std::string_view cell = text.substr(0, std::min(text.find(delimiter), text.find('"')));
  constexpr std::size_t shortest = std::string_view("sd").size();
  return cell.size() >= shortest && static_cast<unsigned char>(cell[0]) >= 'A' &&
         valid_utf8_length(cell) == cell.size() && label_of(cell) != Label::none;
}

/// The label stands where data has a number, or the row leaves empty what data has text in.
bool has_shape_of_summary(const std::vector<std::string>& cells, std::size_t label,
                          const std::vector<std::string>& data) {
  for (std::size_t i = 0; i < std::min(cells.size(), data.size()); ++i) {
    if (i == label ? number_in(data[i]).has_value() : cells[i].empty() && is_text(data[i])) return true;
  }
  return false;
}

}  // namespace

SummaryRows::SummaryRows(const Layout& layout)
    : layout_(layout),
      splitter_(layout.dialect),
      unsummed_(layout.body, layout.dialect, layout.body_line),
      section_sums_(layout.header.size()),
      sums_(layout.header.size()) {}

SummaryRows::Cells SummaryRows::cells_of(const Record& record) {
  Cells cells;
  for (const std::string_view cell : splitter_.split(record)) cells.emplace_back(trimmed(cell));
  return cells;
}

void SummaryRows::see(const Record& record, bool follows_gap) {
  if (last_.size() == most_footer_rows) last_.pop_front();
  last_.push_back({record, follows_gap});
  ++rows_;
  if (layout_.header.size() > 1 && record.text == layout_.header_text)
    found_[record.line] = "repeated header";
  else if (may_have_label(record.text, layout_.dialect.delimiter))
    examine(record);
  if (found_.empty() || found_.rbegin()->first != record.line) last_data_ = record;
}

void SummaryRows::examine(const Record& record) {
  const Cells cells = cells_of(record);
  const auto label = std::ranges::find_if(cells, [](const std::string& cell) { return label_of(cell) != Label::none; });
  if (label == cells.end() || categories_.contains(*label)) return;
  const Label kind = label_of(*label);
  // A label that was merged across several cells is in each of them.
  const auto others =
      std::ranges::count_if(cells, [&](const std::string& cell) { return cell != *label && is_text(cell); });
  const bool by_shape =
      others == 0 && is_plain_label(*label) && has_shape_of_summary(cells, label - cells.begin(), cells_of(last_data_));
  const bool by_sums = kind == Label::total && others <= std::min<std::ptrdiff_t>(1, std::ranges::count(cells, "")) &&
                       adds_up(record, cells);
  if (!by_shape && !by_sums) {
    categories_.insert(*label);
    return;
  }
  found_[record.line] = kind == Label::total ? "total" : "summary";
  lines_by_label_[*label].push_back(record.line);
  std::ranges::fill(section_sums_, 0);
}

/// Whether most of the row's numbers are the sums of its section, or of all rows so far.
bool SummaryRows::adds_up(const Record& record, const Cells& cells) {
  while (unsummed_.line() < record.line) {
    const Record row = unsummed_.next().value();
    if (found_.contains(row.line)) continue;
    const std::span<const std::string_view> values = splitter_.split(row);
    for (std::size_t i = 0; i < std::min(values.size(), sums_.size()); ++i) {
      const double number = number_in(values[i]).value_or(0);
      section_sums_[i] += number;
      sums_[i] += number;
    }
  }
  std::size_t numbers = 0;
  std::size_t matches = 0;
  for (std::size_t i = 0; i < std::min(cells.size(), sums_.size()); ++i) {
    const double number = number_in(cells[i]).value_or(0);
    if (number == 0) continue;
    const auto is_near = [&](double sum) { return std::abs(sum - number) <= rounding * std::abs(number); };
    ++numbers;
    matches += is_near(section_sums_[i]) || is_near(sums_[i]) ? 1 : 0;
  }
  return matches > 0 && 2 * matches >= numbers;
}

/// At the end of the table a label needs only to be the row's one text, and to be in no row above.
void SummaryRows::find_footer() {
  std::map<std::size_t, std::string> footer;
  std::map<std::size_t, std::string> notes;  // Until a gap above shows that they stand apart.
  bool is_certain = false;
  for (auto row = last_.rbegin(); row != last_.rend() && footer.size() + notes.size() + least_data_rows < rows_;
       ++row) {
    Cells filled = cells_of(row->record);
    std::erase(filled, "");
    const auto text = std::ranges::find_if(filled, is_text);
    const std::size_t line = row->record.line;
    if (found_.contains(line)) {
      is_certain = true;
      continue;
    }
    if (std::ranges::count_if(filled, is_text) != 1) break;
    const bool is_first_use =
        layout_.body.find(*text) >= static_cast<std::size_t>(row->record.text.data() - layout_.body.data());
    if (const Label kind = label_of(*text); kind != Label::none && is_first_use) {
      footer[line] = kind == Label::total ? "total" : "summary";
      is_certain = is_certain || is_plain_label(*text);
    } else if (filled.size() == 1 && layout_.header.size() > 2) {
      notes[line] = "note";
      if (row->follows_gap) found_.merge(notes);
    } else {
      break;
    }
  }
  constexpr std::size_t least_doubtful = 2;  // One row may be Max's; two such are statistics.
  if (is_certain || footer.size() >= least_doubtful) found_.merge(footer);
}

std::map<std::size_t, std::string> SummaryRows::finish() && {
  for (const std::string& category : categories_) {
    for (const std::size_t line : lines_by_label_[category]) found_.erase(line);
  }
  find_footer();
  return std::move(found_);
}

}  // namespace csv
