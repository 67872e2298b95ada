#include <algorithm>
#include <assay/kit/stand_ins.hpp>
#include <cmath>
#include <map>
#include <numeric>

namespace assay::kit {
namespace {

constexpr double least_correlation = 0.99;
/// With fewer rows, or fewer in the average category, two columns could agree by chance.
constexpr std::size_t fewest_rows = 20;
constexpr std::size_t fewest_in_category = 5;

/// The rows that have a value, by ascending number or code.
std::vector<Row> ascending_rows(const Column& column) {
  if (column.is_numeric()) return {column.order().begin(), column.order().end()};
  std::vector<double> codes(column.size());
  for (std::size_t row = 0; row < codes.size(); ++row) codes[row] = column[row];
  return ascending_rows(Column::of_numbers("", codes));
}

struct Ranks {
  /// With a mean of 0 and a sum of squares of 1, and equal for ties. NaN for a missing cell.
  std::vector<float> cells;
  std::size_t distinct = 0;
  bool is_nominal = false;
};

Ranks ranks_of(const Column& column) {
  const std::vector<Row> rows = ascending_rows(column);
  Ranks ranks{std::vector<float>(column.size(), NAN), 0, column.variable().type == Type::nominal};
  double squares = 0;
  for (std::size_t first = 0, end = 0; first < rows.size(); first = end) {
    while (end < rows.size() && column[rows[end]] == column[rows[first]]) ++end;
    const double rank = (static_cast<double>(first + end) - static_cast<double>(rows.size())) / 2;
    for (std::size_t i = first; i < end; ++i) ranks.cells[rows[i]] = static_cast<float>(rank);
    squares += rank * rank * static_cast<double>(end - first);
    ++ranks.distinct;
  }
  for (float& rank : ranks.cells) rank /= static_cast<float>(std::sqrt(std::max(squares, 1.0)));
  return ranks;
}

/// The squared distance is twice what the correlation lacks, and most pairs pass the limit within a few rows.
bool rise_together(const Ranks& a, const Ranks& b, float sign) {
  double distance = 0;
  for (std::size_t row = 0; row < a.cells.size(); ++row) {
    if (std::isnan(a.cells[row]) && std::isnan(b.cells[row])) continue;
    distance += std::pow(a.cells[row] - sign * b.cells[row], 2);
    if (!(distance <= 2 * (1 - least_correlation))) return false;
  }
  return true;
}

bool have_same_categories(const Ranks& a, const Ranks& b) {
  if (a.distinct != b.distinct || a.distinct * fewest_in_category > a.cells.size()) return false;
  std::map<float, float> partners;
  for (std::size_t row = 0; row < a.cells.size(); ++row) {
    if (std::isnan(a.cells[row]) != std::isnan(b.cells[row])) return false;
    if (!std::isnan(a.cells[row]) && partners.try_emplace(a.cells[row], b.cells[row]).first->second != b.cells[row])
      return false;
  }
  return true;
}

bool are_stand_ins(const Ranks& a, const Ranks& b) {
  if (std::min(a.distinct, b.distinct) < 2) return false;
  if (a.is_nominal || b.is_nominal) return have_same_categories(a, b);
  return rise_together(a, b, 1) || rise_together(a, b, -1);
}

}  // namespace

std::vector<std::vector<std::size_t>> stand_ins(const Table& table, std::span<const std::size_t> wanted,
                                                const Context& context) {
  if (table.rows < fewest_rows || wanted.empty()) return {};
  const Context& threads = context.sized_for(table.rows * table.width());
  std::vector<Ranks> known(wanted.size());
  threads.parallel_for(wanted.size(), [&](std::size_t i) { known[i] = ranks_of(table[wanted[i]]); });
  // Each column joins the first of the wanted ones that it could stand in for, which may be itself.
  std::vector<std::size_t> leaders(table.width());
  threads.parallel_for(table.width(), [&](std::size_t column) {
    const auto place = static_cast<std::size_t>(std::ranges::find(wanted, column) - wanted.begin());
    const Ranks own = place < known.size() ? known[place] : ranks_of(table[column]);
    leaders[column] =
        std::ranges::find_if(known, [&](const Ranks& other) { return are_stand_ins(own, other); }) - known.begin();
  });
  std::vector<std::vector<std::size_t>> sets(wanted.size());
  for (std::size_t column = 0; column < leaders.size(); ++column) {
    if (leaders[column] < sets.size()) sets[leaders[column]].push_back(column);
  }
  std::erase_if(sets, [](const auto& set) { return set.size() < 2; });
  return sets;
}

Column rank_difference(const Column& a, const Column& b) {
  const Ranks first = ranks_of(a);
  const Ranks second = ranks_of(b);
  const float sign = rise_together(first, second, 1) ? 1 : -1;
  std::vector<double> differences(a.size());
  for (std::size_t row = 0; row < a.size() && !first.is_nominal && !second.is_nominal; ++row)
    differences[row] = first.cells[row] - sign * second.cells[row];
  return Column::of_numbers(a.name(), differences);
}

}  // namespace assay::kit
