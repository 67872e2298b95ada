#include <assay/kit/bits.hpp>
#include <assay/rules.hpp>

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
  Bits bits = bits_where({condition}, table_);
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
