#include <algorithm>
#include <assay/kit/rule_search.hpp>
#include <assay/kit/tabulate.hpp>
#include <numeric>

namespace assay::kit {
namespace {

Condition condition_of(Events::Run run, const std::vector<Code>& levels, std::size_t column, bool ordered) {
  if (!ordered)
    return run.negated ? Condition::except(column, {levels[run.first]}) : Condition::is(column, levels[run.first]);
  return Condition::between(column, run.first == 0 ? -infinity : levels[run.first - 1],
                            run.end == levels.size() ? infinity : levels[run.end - 1]);
}

std::vector<Events::Run> runs_of(const Events::OfColumn& found, Code named, bool ordered, bool only_equal) {
  std::vector<Events::Run> runs;
  for (Code first = 0; first < named; ++first) {
    for (Code end = first + 1; end <= (ordered && !only_equal ? named : first + 1); ++end) {
      if (end - first < found.cells || (found.has_missing && found.cells == 1)) runs.push_back({first, end});
    }
  }
  // Of two categories, `x != a` is `x = b`.
  for (Code cell = 0; cell < named && !ordered && !only_equal && (found.cells > 2 || named < found.cells); ++cell)
    runs.push_back({cell, cell + 1, true});
  return runs;
}

}  // namespace

Events::Events(const Sample& sample, const EventOptions& options) {
  const std::vector<std::vector<Outcome>> tables = tabulate(sample, Context());
  for (std::size_t input = 0; input < sample.inputs.width(); ++input) {
    const Column& column = sample.inputs[input];
    const bool ordered = column.variable().type == Type::ordered;
    std::vector<std::size_t> counts;
    for (const Outcome& outcome : tables[input]) counts.push_back(outcome.rows);
    std::vector<Code> levels;
    std::size_t named_rows = counts.back();
    for (Code level = 0; level < column.level_count(); ++level) {
      if (counts[level] == 0 || (!ordered && counts[level] < options.least_share * static_cast<double>(sample.rows())))
        continue;
      levels.push_back(level);
      named_rows += counts[level];
    }
    const auto named = static_cast<Code>(levels.size());
    OfColumn found{input, conditions.size(), std::vector<Code>(counts.size(), named),
                   named + (named_rows < sample.rows() ? 1 : 0), counts.back() > 0};
    for (Code cell = 0; cell < named; ++cell) found.cell_of[levels[cell]] = cell;
    found.cell_of.back() = found.cells;
    found.runs = runs_of(found, named, ordered, options.only_equal);
    for (const Run run : found.runs) conditions.push_back(condition_of(run, levels, input, ordered));
    if (!found.runs.empty()) columns.push_back(std::move(found));
  }
}

double Events::count_conjunctions(std::size_t length) const {
  std::vector<double> of_length(length + 1);
  of_length[0] = 1;
  for (const OfColumn& column : columns) {
    for (std::size_t k = length; k > 0; --k) of_length[k] += of_length[k - 1] * static_cast<double>(column.runs.size());
  }
  return std::reduce(of_length.begin() + 1, of_length.end());
}

Conjunction Events::conjunction(std::span<const std::uint32_t> events) const {
  Conjunction all;
  all.reserve(events.size());
  for (const std::uint32_t event : events) all.push_back(conditions[event]);
  return all;
}

}  // namespace assay::kit
