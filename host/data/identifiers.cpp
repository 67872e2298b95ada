#include "data/identifiers.hpp"

#include <algorithm>
#include <array>
#include <assay/text.hpp>
#include <cmath>

namespace assay::host {
namespace {

bool is_named_like_one(const std::string& name) {
  const std::string folded = normalized(name, true);
  for (const char* whole : {"", "id", "uuid", "guid", "rowid", "rownames", "unnamed: 0", "...1"}) {
    if (folded == whole) return true;
  }
  for (const std::string separator : {"_", " ", "-", "."}) {
    if (folded.ends_with(separator + "id") || folded.starts_with("id" + separator)) return true;
  }
  // `PassengerId` and `customerID`, but not `paid` or `COVID`.
  return name.size() > 2 && (name.ends_with("Id") || name.ends_with("ID")) &&
         std::islower(static_cast<unsigned char>(name[name.size() - 3])) != 0;
}

/// In lower case: `key` of `CustomerKey`, and `no` of `Loan No.`
std::string last_word(const std::string& name) {
  const std::string words = name.substr(0, name.find_last_not_of('.') + 1);
  std::size_t start = words.find_last_of("_ -.") + 1;
  for (std::size_t i = start + 1; i < words.size(); ++i) {
    if (std::islower(static_cast<unsigned char>(words[i - 1])) != 0 &&
        std::isupper(static_cast<unsigned char>(words[i])) != 0)
      start = i;
  }
  return normalized(words.substr(start), true);
}

/// With fewer rows, distinct values may well be chance.
constexpr std::size_t enough_rows = 30;

/// `Loan No` and `account_number` are identifiers only if no value repeats, since `Page No` need not be one. A name
/// such as `index` or `order` also needs values without gaps.
bool may_be_a_serial(const Column& column) {
  const std::string word = last_word(column.name());
  const auto is_among = [&](std::initializer_list<const char*> words) { return std::ranges::count(words, word) > 0; };
  const bool is_plain = is_among({"no", "nr", "num", "number", "#", "key", "pk", "sk", "iid", "fid"});
  const bool is_vague = is_among({"index", "idx", "row", "record", "case", "obs", "serial", "seq", "code", "ref",
                                  "order", "subject", "patient", "customer"});
  if ((!is_plain && !is_vague) || column.size() < enough_rows) return false;
  if (!std::ranges::all_of(column.numbers(), [](double cell) { return cell == std::floor(cell); })) return false;
  const auto [low, high] = std::ranges::minmax(column.numbers());
  return is_plain || high - low + 1 == static_cast<double>(column.size());
}

/// Nearly all its texts occur once, and they are much of the column. A few stock phrases may fill the rest.
bool is_free_text(const Column& column) {
  constexpr double share_of_texts = 0.9;
  constexpr double share_of_cells = 0.2;
  if (column.level_count() < enough_rows) return false;
  std::vector<Row> counts(column.level_count() + 1);
  for (std::size_t row = 0; row < column.size(); ++row) ++counts[column.codes()[row]];
  const auto cells = static_cast<double>(column.size() - counts.back());
  const auto single = static_cast<double>(std::count(counts.begin(), counts.end() - 1, 1));
  return single >= share_of_texts * column.level_count() && single >= share_of_cells * cells;
}

bool all_distinct(const Column& column) {
  if (column.is_numeric()) {
    const auto order = column.order();
    return !order.empty() && std::ranges::adjacent_find(order, {}, [&](Row row) { return column[row]; }) == order.end();
  }
  const auto missing =
      column.codes().visit([&](auto codes) { return std::ranges::count(codes, column.missing_code()); });
  return column.level_count() > 0 && column.level_count() + static_cast<std::size_t>(missing) == column.size();
}

}  // namespace

std::string why_an_identifier(const Column& column) {
  const bool named = is_named_like_one(column.name());
  if (!named && column.is_numeric() && !may_be_a_serial(column)) return "";
  if (all_distinct(column))
    return named || column.is_numeric() || column.level_count() > 2
               ? "it is an identifier, with a different value in every row"
               : "";
  if (!named && !column.is_numeric() && is_free_text(column))
    return "it is free text, with a different value in most rows";
  if (!named || column.name().empty()) return "";
  return "it is named like an identifier, and its values repeat. If rows that share one belong together, set `group: " +
         column.name() + "`";
}

}  // namespace assay::host
