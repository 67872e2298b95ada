#include <assay/kit/bits.hpp>
#include <assay/model/rules.hpp>

namespace assay::kit {
namespace {

Bits bits_where(const Conjunction& conjunction, const Table& table) {
  constexpr std::size_t block = 4096;
  Bits bits((table.rows + 63) / 64);
  for (std::size_t first = 0; first < table.rows; first += block) {
    for (const Row row : rows_where(conjunction, table, first, std::min(table.rows, first + block)))
      bits[row / 64] |= std::uint64_t{1} << (row % 64);
  }
  return bits;
}

/// Asks the condition once for each code, not for each row.
Bits bits_of_codes(const Condition& condition, const Column& column, std::size_t rows) {
  std::vector<std::uint64_t> passes(column.level_count() + 1, condition.missing ? 1 : 0);
  for (Code code = 0; code < column.level_count(); ++code) passes[code] = condition.holds(code) ? 1 : 0;
  Bits bits((rows + 63) / 64);
  column.codes().visit([&](auto codes) {
    for (std::size_t first = 0; first < rows; first += 64) {
      std::uint64_t word = 0;
#pragma GCC unroll 8
      for (std::size_t row = std::min(rows, first + 64); row > first; --row) word = 2 * word + passes[codes[row - 1]];
      bits[first / 64] = word;
    }
  });
  return bits;
}

}  // namespace

void keep_common(Bits& bits, const Bits& other) {
  for (std::size_t i = 0; i < bits.size(); ++i) bits[i] &= other[i];
}

void remove(Bits& bits, const Bits& other) {
  for (std::size_t i = 0; i < bits.size(); ++i) bits[i] &= ~other[i];
}

Covers::Covers(const Table& table, const Sample& sample)
    : table_(table),
      sample_(sample),
      all_(bits_where({}, {.rows = sample.rows()})),
      classes_(sample.class_count(), Bits(all_.size())) {
  for (Row row = 0; row < sample.rows() && !classes_.empty(); ++row)
    classes_[sample.target.codes()[row]][row / 64] |= std::uint64_t{1} << (row % 64);
}

const Bits& Covers::of(const Condition& condition) const {
  std::unique_lock lock(mutex_);
  if (const auto found = known_.find(condition); found != known_.end()) return found->second;
  lock.unlock();
  const Column& column = table_[condition.column];
  Bits bits = column.is_numeric() || column.level_count() > table_.rows ? bits_where({condition}, table_)
                                                                        : bits_of_codes(condition, column, table_.rows);
  lock.lock();
  return known_.emplace(condition, std::move(bits)).first->second;
}

Bits Covers::of(const Conjunction& conjunction) const {
  Bits bits = all_;
  for (const Condition& condition : conjunction) keep_common(bits, of(condition));
  return bits;
}

Outcome Covers::outcome(const Bits& rows) const {
  // Counting bits takes a pass for each class, so a few rows of many classes are quicker one by one.
  const std::size_t passes = classes_.size() * rows.size();
  if (!sample_.weights && !classes_.empty() && (classes_.size() <= 4 || 4 * count_common(rows, rows) > passes))
    return unweighted(rows);
  std::vector<Row> listed;
  for_each_row(rows, [&](Row row) { listed.push_back(row); });
  return outcome_of(sample_, listed);
}

Outcome Covers::unweighted(const Bits& rows) const {
  Outcome outcome;
  for (const Bits& members : classes_) outcome.weight += outcome.classes.emplace_back(count_common(rows, members));
  outcome.rows = static_cast<std::size_t>(outcome.weight);
  return outcome;
}

}  // namespace assay::kit
