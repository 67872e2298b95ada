#include "branches.hpp"

namespace assay::kit {
namespace {

std::vector<Condition> cut_tests(const Candidate& split, const Variable& variable) {
  if (split.above == infinity) return {Condition::is_present(split.column), Condition::is_missing(split.column)};
  const double cut = variable.type == Type::numeric ? readable_cut(split.below, split.above, variable) : split.below;
  return {Condition::at_most(split.column, cut), Condition::above(split.column, cut)};
}

/// Each branch has neighbouring codes, and also takes the absent ones below its own.
void widen_to_intervals(std::vector<Condition>& tests) {
  Condition* previous = nullptr;
  for (Condition& test : tests) {
    if (test.levels.empty()) continue;
    test = Condition::between(test.column, previous == nullptr ? -infinity : previous->high, test.levels.back());
    previous = &test;
  }
  if (previous != nullptr) previous->high = infinity;
}

/// The heaviest branch with categories also takes all that the node has not seen.
void open_heaviest(std::vector<Condition>& tests, const Candidate& split, const std::vector<Outcome>& outcomes) {
  std::size_t heaviest = split.branch_of.front().second;
  for (const auto& [code, branch] : split.branch_of) {
    if (outcomes[branch].weight > outcomes[heaviest].weight) heaviest = branch;
  }
  std::vector<Code> others;
  for (const auto& [code, branch] : split.branch_of) {
    if (branch != heaviest) others.push_back(code);
  }
  tests[heaviest] = Condition::except(split.column, std::move(others));
}

std::vector<Condition> category_tests(const Candidate& split, const Variable& variable,
                                      const std::vector<Outcome>& outcomes) {
  std::vector<Condition> tests(split.branch_count, Condition::among(split.column, {}));
  for (const auto& [code, branch] : split.branch_of) tests[branch].levels.push_back(code);
  for (Condition& test : tests) std::ranges::sort(test.levels);
  if (variable.type == Type::ordered)
    widen_to_intervals(tests);
  else
    open_heaviest(tests, split, outcomes);
  return tests;
}

}  // namespace

std::vector<Condition> branch_tests(const Candidate& split, const Variable& variable,
                                    const std::vector<Outcome>& outcomes) {
  auto tests = split.branch_of.empty() ? cut_tests(split, variable) : category_tests(split, variable, outcomes);
  if (split.missing_branch) tests[*split.missing_branch].missing = true;
  return tests;
}

}  // namespace assay::kit
