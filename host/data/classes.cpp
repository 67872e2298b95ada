#include "data/classes.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <assay/data/cells.hpp>
#include <assay/data/meaning.hpp>
#include <assay/text.hpp>

namespace assay::host {
namespace {

Code class_named(const std::string& name, const Variable& target) {
  const std::vector<std::size_t> found = find_names(name, target.levels);
  if (found.size() == 1) return static_cast<Code>(found[0]);
  const std::optional<Code> spelt = CellMeaning(target).code_of(name);
  if (spelt && *spelt < target.levels.size()) return *spelt;
  throw Error(fmt::format("\"{}\" has no class \"{}\"{}", target.name, name, suggestion(name, target.levels)));
}

Code usual_positive(const Variable& target, const Outcome& outcome) {
  for (const char* name : {"1", "yes", "true"}) {
    if (const auto found = find_names(name, target.levels); !found.empty()) return static_cast<Code>(found[0]);
  }
  return static_cast<Code>(std::ranges::min_element(outcome.classes) - outcome.classes.begin());
}

/// With `balanced`, the errors on each class weigh the same in all.
Costs uniform_costs(const Outcome& outcome, bool balanced) {
  const std::size_t classes = outcome.classes.size();
  Costs costs(classes * classes);
  for (std::size_t actual = 0; actual < classes; ++actual) {
    const double weight = outcome.classes[actual] * static_cast<double>(classes);
    std::fill_n(&costs[actual * classes], classes, balanced && weight > 0 ? outcome.weight / weight : 1);
    costs[actual * classes + actual] = 0;
  }
  return costs;
}

Costs read_costs(const Yaml& node, const Variable& target, const Outcome& outcome) {
  const char* shape =
      "`costs` must be `balanced`, or prices of at least 0 by actual and predicted class, as in `{bad: {good: 5}}`";
  if (!node.is_map() && node.text != "balanced") throw Error(shape);
  Costs costs = uniform_costs(outcome, !node.is_map());
  for (const Yaml& actual : node.items) {
    if (!actual.is_map()) throw Error(shape);
    for (const Yaml& predicted : actual.items) {
      const std::optional<double> price = parse_number(predicted.text, DecimalMark::point);
      if (!price || *price < 0) throw Error(shape);
      costs[class_named(actual.key, target) * target.levels.size() + class_named(predicted.key, target)] = *price;
    }
  }
  return costs;
}

}  // namespace

Costs balanced_costs(const Outcome& outcome) { return uniform_costs(outcome, true); }

void read_class_settings(const Yaml& data, Sample& sample, Problems& problems) {
  const Yaml& positive = data["positive"];
  const Yaml& costs = data["costs"];
  const Variable& target = sample.target.variable();
  if (sample.task() == Task::regression) {
    for (const Yaml* setting : {&positive, &costs}) {
      if (!setting->is_null())
        problems.add(setting->line,
                     fmt::format("`{}` is for classes, and \"{}\" is a number", setting->key, target.name));
    }
    return;
  }
  const Outcome outcome = outcome_of(sample);
  problems.attempt(positive.line, [&] {
    sample.positive = positive.is_null() ? usual_positive(target, outcome) : class_named(positive.text, target);
  });
  if (!costs.is_null()) problems.attempt(costs.line, [&] { sample.costs = read_costs(costs, target, outcome); });
}

}  // namespace assay::host
