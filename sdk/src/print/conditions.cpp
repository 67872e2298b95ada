#include <fmt/core.h>

#include <assay/print.hpp>
#include <assay/text.hpp>
#include <cmath>

namespace assay {
namespace {

std::string levels_text(const Condition& condition, const Variable& variable) {
  const bool among = condition.test == Condition::Test::among;
  std::vector<std::string> names;
  for (const Code level : condition.levels) names.push_back(variable.levels[level]);
  if (names.size() == 1) return fmt::format("{} {} {}", variable.name, among ? "=" : "!=", names[0]);
  for (std::string& name : names) {
    if (name.find(", ") != std::string::npos || name.find('}') != std::string::npos) name = '"' + name + '"';
  }
  return fmt::format("{} {} {{{}}}", variable.name, among ? "in" : "not in", join(names, ", "));
}

std::string interval_text(double low, double high, const Variable& variable) {
  if (low == -infinity) return fmt::format("{} <= {}", variable.name, cell_text(high, variable));
  if (high == infinity) return fmt::format("{} > {}", variable.name, cell_text(low, variable));
  return fmt::format("{} < {} <= {}", cell_text(low, variable), variable.name, cell_text(high, variable));
}

std::string values_text(const Condition& condition, const Variable& variable) {
  if (condition.test != Condition::Test::interval) return levels_text(condition, variable);
  if (variable.type == Type::numeric) {
    if (condition.is_equality()) return fmt::format("{} = {}", variable.name, cell_text(condition.high, variable));
    return interval_text(condition.low, condition.high, variable);
  }
  std::vector<Code> levels;
  for (Code level = 0; level < variable.levels.size(); ++level) {
    if (condition.holds(level)) levels.push_back(level);
  }
  if (levels.size() < 2 || levels.size() == variable.levels.size())
    return levels_text(Condition::among(0, levels), variable);
  return interval_text(levels.front() == 0 ? -infinity : levels.front() - 1.0,
                       levels.back() + 1 == variable.levels.size() ? infinity : levels.back(), variable);
}

}  // namespace

std::string to_text(const Condition& condition, const Variable& variable) {
  if (condition.takes_no_value()) return condition.missing ? variable.name + " is missing" : "never";
  if (condition.takes_every_value()) return condition.missing ? "always" : variable.name + " is not missing";
  const std::string text = values_text(condition, variable);
  return condition.missing ? "(" + text + " or missing)" : text;
}

std::string to_text(const Conjunction& conjunction, const Variables& columns) {
  std::vector<std::string> parts;
  for (const Condition& condition : conjunction) parts.push_back(to_text(condition, *columns[condition.column]));
  return parts.empty() ? "always" : join(parts, " and ");
}

}  // namespace assay
