#include <algorithm>
#include <assay/rules.hpp>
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

void keep_passing(std::vector<Row>& rows, const Condition& condition, const Column& column) {
  if (column.is_numeric() && condition.test == Condition::Test::interval && !condition.missing) {
    keep_rows(rows, [cells = column.numbers(), low = condition.low, high = condition.high](Row row) {
      return (static_cast<int>(low < cells[row]) & static_cast<int>(cells[row] <= high)) != 0;
    });
  } else if (!column.is_numeric() && column.level_count() < rows.size()) {
    std::vector<std::uint8_t> passes(column.level_count() + 1, condition.missing ? 1 : 0);
    for (Code code = 0; code < column.level_count(); ++code) passes[code] = condition.holds(code) ? 1 : 0;
    column.codes().visit([&](auto cells) { keep_rows(rows, [&](Row row) { return passes[cells[row]] != 0; }); });
  } else {
    keep_rows(rows, [&](Row row) { return condition.holds(column[row]); });
  }
}

}  // namespace

std::vector<Row> rows_where(const Conjunction& conjunction, const Table& table, std::size_t begin, std::size_t end) {
  std::vector<Row> rows(end - begin);
  std::iota(rows.begin(), rows.end(), static_cast<Row>(begin));
  for (const Condition& condition : conjunction) keep_passing(rows, condition, table[condition.column]);
  return rows;
}

}  // namespace assay
