#include <algorithm>
#include <assay/data/cells.hpp>
#include <assay/kit/exports.hpp>
#include <cmath>
#include <numbers>

namespace assay::kit {

std::vector<std::string> listed_texts(const Condition& condition, const Variable& variable) {
  std::vector<Code> levels = condition.levels;
  for (Code level = 0; condition.test == Condition::Test::interval && level < variable.levels.size(); ++level) {
    if (condition.holds(level)) levels.push_back(level);
  }
  std::vector<std::string> texts;
  for (const Code level : levels) texts.push_back(variable.levels[level]);
  return texts;
}

std::optional<std::vector<std::string>> decimals_to_spare(const CellMeaning& meaning) {
  std::vector<std::string> spared;
  bool has_numbers = false;
  for (const std::vector<std::string>& texts : meaning.texts()) {
    for (const std::string& text : texts) {
      has_numbers = has_numbers || without_last_zeros(text + ".0") == text || without_last_zeros(text + "0") == text;
      const std::string_view plain = without_last_zeros(text);
      if (meaning.code_of(plain) != meaning.code_of(text)) spared.push_back(text);
    }
  }
  return has_numbers ? std::optional(spared) : std::nullopt;
}

std::vector<std::size_t> children_in_order(const Tree& tree, std::size_t node) {
  std::vector<std::size_t> children = tree.nodes[node].children;
  if (!children.empty())
    std::ranges::stable_partition(
        children, [heaviest = heaviest_child(tree, node)](std::size_t child) { return child != heaviest; });
  return children;
}

std::vector<Parameter> PointsScale::parameters(std::vector<Parameter> own) {
  own.insert(own.end(),
             {number("points", {}, "The score at the reference odds; by default 600."),
              number("odds", {}, "The reference odds against the positive class; by default 50.").between(1e-9, 1e9),
              number("pdo", {}, "The points that double the odds; by default 20.")});
  return own;
}

PointsScale::PointsScale(const Parameters& given)
    : factor(given.optional_number("pdo").value_or(20) / std::numbers::ln2),
      offset(given.optional_number("points").value_or(600) -
             factor * std::log(given.optional_number("odds").value_or(50))) {}

}  // namespace assay::kit
