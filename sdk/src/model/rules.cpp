#include <algorithm>
#include <assay/model/rules.hpp>
#include <assay/util/statistics.hpp>
#include <cmath>
#include <numeric>

namespace assay {
namespace {

template <class Passes>
void keep_rows(std::vector<Row>& rows, const Passes& passes) {
  std::size_t kept = 0;
  for (const Row row : rows) {
    rows[kept] = row;
    kept += passes(row) ? 1 : 0;
  }
  rows.resize(kept);
}

}  // namespace

void keep_passing(std::vector<Row>& rows, const Condition& condition, const Column& column) {
  if (column.is_numeric() && condition.test == Condition::Test::interval && !condition.missing) {
    keep_rows(rows, [cells = column.numbers(), low = condition.low, high = condition.high](Row row) {
      return (static_cast<int>(low < cells[row]) & static_cast<int>(cells[row] <= high)) != 0;
    });
  } else if (column.is_numeric() && condition.test == Condition::Test::interval) {
    keep_rows(rows, [cells = column.numbers(), low = condition.low, high = condition.high](Row row) {
      return (static_cast<int>(cells[row] <= low) | static_cast<int>(cells[row] > high)) == 0;
    });
  } else if (!column.is_numeric() && column.level_count() < rows.size()) {
    std::vector<std::uint8_t> passes(column.level_count() + 1, condition.missing ? 1 : 0);
    for (Code code = 0; code < column.level_count(); ++code) passes[code] = condition.holds(code) ? 1 : 0;
    column.codes().visit([&](auto cells) { keep_rows(rows, [&](Row row) { return passes[cells[row]] != 0; }); });
  } else {
    keep_rows(rows, [&](Row row) { return condition.holds(column[row]); });
  }
}

void test_rule(Rule& rule, const Outcome& covered, const Outcome& all, double events, std::size_t searched) {
  const double log_p = log_fisher_p(covered.classes[rule.then], covered.weight, all.classes[rule.then], all.weight);
  double length = 0;
  for (const Condition& condition : rule.when)
    length += static_cast<double>(std::max(count_tests(condition), condition.levels.size()));
  // Bonferroni's bound. The share 1 / (k (k + 1)) for length k lets rules of any length be judged together.
  const double log_lengths = searched > 0 && length <= static_cast<double>(searched)
                                 ? std::log(searched)
                                 : std::log(std::max(1.0, length * (length + 1)));
  double log_choices = log_lengths + std::log(all.classes.size());
  for (int i = 0; i < length; ++i) log_choices += std::max(0.0, std::log(std::max(events - i, 1.0) / (i + 1)));
  rule.p = std::exp(log_p);
  rule.p_adjusted = std::exp(std::min(0.0, log_p + log_choices));
}

std::vector<Row> rows_where(const Conjunction& conjunction, const Table& table, std::size_t begin, std::size_t end) {
  std::vector<Row> rows(end - begin);
  std::iota(rows.begin(), rows.end(), static_cast<Row>(begin));
  for (const Condition& condition : conjunction) keep_passing(rows, condition, table[condition.column]);
  return rows;
}

}  // namespace assay
