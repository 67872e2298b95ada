#pragma once

#include <algorithm>
#include <assay/model/rules.hpp>
#include <bit>

namespace assay {

/// Finds the rows of many rules, which share few distinct conditions, a block of rows at a time.
class RuleRows {
 public:
  explicit RuleRows(const RuleSet& set);

  /// Calls `visit(rule, row)` for each rule, the last first, and each of the rows on which it holds.
  template <class Visit>
  void for_each(const Table& table, std::size_t begin, std::size_t end, const Visit& visit) const {
    const std::size_t words = (end - begin + 63) / 64;
    const std::vector<std::uint64_t> bits = bits_of(table, begin, end);
    std::vector<std::uint64_t> rows(words);
    for (std::size_t rule = of_rule_.size(); rule-- > 0;) {
      std::copy_n(bits.begin(), words, rows.begin());
      for (const std::size_t condition : of_rule_[rule]) {
        for (std::size_t i = 0; i < words; ++i) rows[i] &= bits[condition * words + i];
      }
      for (std::size_t i = 0; i < words; ++i) {
        for (std::uint64_t word = rows[i]; word != 0; word &= word - 1)
          visit(rule, begin + i * 64 + std::countr_zero(word));
      }
    }
  }

 private:
  std::vector<std::uint64_t> bits_of(const Table& table, std::size_t begin, std::size_t end) const;

  std::vector<Conjunction> distinct_{{}};  ///< The first always holds.
  std::vector<std::vector<std::size_t>> of_rule_;
};

}  // namespace assay
