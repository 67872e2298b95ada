#include "predict/rule_rows.hpp"

#include <map>

namespace assay {

RuleRows::RuleRows(const RuleSet& set) : of_rule_(set.rules.size()) {
  std::map<Condition, std::size_t> numbers;
  for (std::size_t i = 0; i < set.rules.size(); ++i) {
    for (const Condition& condition : set.rules[i].when) {
      const auto [entry, is_new] = numbers.try_emplace(condition, distinct_.size());
      if (is_new) distinct_.push_back({condition});
      of_rule_[i].push_back(entry->second);
    }
  }
}

std::vector<std::uint64_t> RuleRows::bits_of(const Table& table, std::size_t begin, std::size_t end) const {
  const std::size_t words = (end - begin + 63) / 64;
  std::vector<std::uint64_t> bits(distinct_.size() * words);
  for (std::size_t i = 0; i < distinct_.size(); ++i) {
    for (const Row row : rows_where(distinct_[i], table, begin, end))
      bits[i * words + (row - begin) / 64] |= std::uint64_t{1} << ((row - begin) % 64);
  }
  return bits;
}

}  // namespace assay
