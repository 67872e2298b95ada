#include "data/duplicates.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

namespace assay::host {
namespace {

/// The share of the rows that are called copies which may be equal by chance, as in Benjamini and Hochberg's rule.
constexpr double false_discovery_rate = 0.05;
/// Enough to tell how common a value is.
constexpr std::size_t surveyed_rows = 2000;

struct EqualRows {
  std::vector<Row> rows;
  double log_sum = 0;     ///< Over the columns: the logarithm of the chance that another row has the same cell.
  double log_rarest = 0;  ///< The least of those.

  /// Columns depend on each other, so all but the most telling count half.
  double chance() const { return std::exp((log_sum + log_rarest) / 2); }
};

double comparable(double cell) { return std::isnan(cell) ? infinity : cell; }

/// As numbers, which can be sorted quickly.
Column row_hashes(const Table& table, const Context& context) {
  constexpr std::size_t block_rows = 4096;
  const Buffer<double> numbers(table.rows);
  context.sized_for(table.rows * table.width())
      .parallel_blocks(table.rows, block_rows, [&](std::size_t begin, std::size_t end) {
        std::vector<std::uint64_t> hashes(end - begin);
        for (const Column& column : table.columns) {
          for (std::size_t i = 0; i < hashes.size(); ++i) {
            const std::uint64_t cell = column.is_numeric() ? std::bit_cast<std::uint64_t>(column.numbers()[begin + i])
                                                           : column.codes()[begin + i];
            hashes[i] = Random(hashes[i] ^ cell).next();
          }
        }
        for (std::size_t i = 0; i < hashes.size(); ++i) numbers[begin + i] = Random(hashes[i]).uniform();
      });
  return {std::make_shared<Variable>(), table.rows, numbers.memory(), false};
}

/// Returns the sets of several rows, and lists the first row of every set in `distinct`, in a random order.
std::vector<EqualRows> find_equal_rows(const Column& hashes, std::vector<Row>& distinct) {
  const std::span<const Row> order = hashes.order();
  std::vector<EqualRows> sets;
  for (auto first = order.begin(); first != order.end();) {
    const auto end = std::find_if(first, order.end(), [&](Row row) { return hashes[row] != hashes[*first]; });
    if (end - first > 1) sets.push_back({{first, end}});
    distinct.push_back(*first);
    first = end;
  }
  return sets;
}

/// The chance of meeting a value that no other surveyed row has. For numbers it follows from how finely they are
/// written.
double chance_of_rare_value(const Column& column, std::vector<double> values) {
  double chance = 1 / static_cast<double>(values.size());
  if (!column.is_numeric()) return chance;
  std::erase(values, infinity);
  values.erase(std::unique(values.begin(), values.end()), values.end());
  for (std::size_t i = 1; i < values.size(); ++i)
    chance = std::min(chance, (values[i] - values[i - 1]) / (values.back() - values[0]));
  return chance;
}

void weigh_evidence(const Column& column, std::span<const Row> surveyed, std::vector<EqualRows>& sets) {
  std::vector<double> values;
  for (const Row row : surveyed) values.push_back(comparable(column[row]));
  std::ranges::sort(values);
  const double least = chance_of_rare_value(column, values);
  for (EqualRows& set : sets) {
    const double others =
        static_cast<double>(std::ranges::equal_range(values, comparable(column[set.rows[0]])).size()) - 1;
    const double log_chance = std::log(std::max(others / static_cast<double>(values.size()), least));
    set.log_sum += log_chance;
    set.log_rarest = std::min(set.log_rarest, log_chance);
  }
}

void keep_unlikely(std::vector<EqualRows>& sets, double rows) {
  std::ranges::stable_sort(sets, {}, &EqualRows::chance);
  std::size_t kept = 0;
  double members = 0;
  for (std::size_t i = 0; i < sets.size(); ++i) {
    members += static_cast<double>(sets[i].rows.size());
    if (sets[i].chance() * rows <= false_discovery_rate * members / rows) kept = i + 1;
  }
  sets.resize(kept);
}

Column codes_of(const std::vector<EqualRows>& sets, std::size_t rows) {
  std::vector<Code> codes(rows);
  std::iota(codes.begin(), codes.end(), 0);
  for (const EqualRows& set : sets) {
    for (const Row row : set.rows) codes[row] = set.rows[0];
  }
  return Column::of_codes({"copies", Type::nominal, std::vector<std::string>(rows)}, codes);
}

}  // namespace

std::optional<Column> find_duplicates(const Table& table, const Context& context) {
  std::vector<Row> distinct;
  std::vector<EqualRows> sets = find_equal_rows(row_hashes(table, context), distinct);
  if (sets.empty()) return std::nullopt;
  distinct.resize(std::min(distinct.size(), surveyed_rows));
  for (const Column& column : table.columns) weigh_evidence(column, distinct, sets);
  keep_unlikely(sets, static_cast<double>(table.rows));
  return sets.empty() ? std::nullopt : std::optional(codes_of(sets, table.rows));
}

}  // namespace assay::host
