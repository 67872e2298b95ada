// Sets of rows as bits.
#pragma once

#include <assay/data/sample.hpp>
#include <assay/model/condition.hpp>
#include <bit>
#include <map>
#include <mutex>

namespace assay::kit {

using Bits = std::vector<std::uint64_t>;

std::size_t count_common(const Bits& a, const Bits& b);
void keep_common(Bits& bits, const Bits& other);
void remove(Bits& bits, const Bits& other);

template <class Visit>
void for_each_row(const Bits& bits, const Visit& visit) {
  for (std::size_t i = 0; i < bits.size(); ++i) {
    for (std::uint64_t word = bits[i]; word != 0; word &= word - 1)
      visit(static_cast<Row>(i * 64) + std::countr_zero(word));
  }
}

/// The rows of a sample on which conditions hold. It remembers each condition's, and is thread-safe.
class Covers {
 public:
  /// `table` has the columns that the conditions name, for the sample's rows. Both must outlive this.
  Covers(const Table& table, const Sample& sample);

  const Sample& sample() const { return sample_; }
  const Bits& all() const { return all_; }
  const Bits& of(const Condition& condition) const;
  Bits of(const Conjunction& conjunction) const;
  Outcome outcome(const Bits& rows) const;
  /// For classes: as if every row had the weight 1.
  Outcome unweighted(const Bits& rows) const;

 private:
  const Table& table_;
  const Sample& sample_;
  Bits all_;
  std::vector<Bits> classes_;
  mutable std::mutex mutex_;
  mutable std::map<Condition, Bits> known_;
};

}  // namespace assay::kit
