#include "tasks/identifiers.hpp"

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

/// `Loan No` and `account_number` are identifiers only if no value repeats, since `Page No` need not be one.
bool is_named_like_a_serial(const std::string& name) {
  const std::string folded = normalized(name, true);
  const std::string_view words = std::string_view(folded).substr(0, folded.find_last_not_of('.') + 1);
  const std::string_view last = words.substr(words.find_last_of("_ -.") + 1);
  return std::ranges::count(std::array{"no", "nr", "number", "#", "key", "iid", "fid"}, last) > 0;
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
  if (!named && column.is_numeric()) {
    const auto is_whole = [](double cell) { return cell == std::floor(cell); };
    const bool is_serial =
        is_named_like_a_serial(column.name()) && column.size() >= 30 && std::ranges::all_of(column.numbers(), is_whole);
    if (!is_serial) return "";
  }
  if (all_distinct(column))
    return named || column.is_numeric() || column.level_count() > 2
               ? "it is an identifier, with a different value in every row"
               : "";
  if (!named || column.name().empty()) return "";
  return "it is named like an identifier, and its values repeat. If rows that share one belong together, set `group: " +
         column.name() + "`";
}

}  // namespace assay::host
