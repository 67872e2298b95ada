#include "common.hpp"

#include <algorithm>
#include <assay/cells.hpp>
#include <cmath>
#include <numbers>

namespace deploy {

using namespace assay;

std::vector<std::string> listed_texts(const Condition& condition, const Variable& variable) {
  std::vector<Code> levels = condition.levels;
  for (Code level = 0; condition.test == Condition::Test::interval && level < variable.levels.size(); ++level) {
    if (condition.holds(level)) levels.push_back(level);
  }
  std::vector<std::string> texts;
  for (const Code level : levels) texts.push_back(variable.levels[level]);
  for (const auto& [spelling, level] : variable.notation.spellings) {
    if (std::ranges::binary_search(levels, level)) texts.push_back(spelling);
  }
  return texts;
}

std::vector<std::string> missing_texts(const Variable& variable) {
  std::vector<std::string> texts{"",        "NA",      "?",     "N/A",   "n/a",    "NULL",  "null",
                                 "Null",    "NaN",     "nan",   "NAN",   "<NA>",   "\\N",   "#N/A",
                                 "#DIV/0!", "#VALUE!", "#NUM!", "#REF!", "#NAME?", "#NULL!"};
  std::erase_if(texts, [&](const std::string& text) { return std::ranges::count(variable.levels, text) > 0; });
  std::ranges::copy(variable.notation.missing, std::back_inserter(texts));
  return texts;
}

std::vector<double> missing_codes(const Variable& variable) {
  std::vector<double> codes;
  if (variable.type != Type::numeric) return codes;
  for (const std::string& text : variable.notation.missing) {
    const auto code =
        variable.is_date ? parse_date(text, variable.notation.dates) : parse_number(text, DecimalMark::point);
    if (code) codes.push_back(*code);
  }
  return codes;
}

std::vector<std::size_t> children_in_order(const Tree& tree, std::size_t node) {
  std::vector<std::size_t> children = tree.nodes[node].children;
  if (!children.empty())
    std::ranges::stable_partition(
        children, [heaviest = heaviest_child(tree, node)](std::size_t child) { return child != heaviest; });
  return children;
}

std::vector<Parameter> Scale::parameters() {
  return {number("points", {}, "The score at the reference odds; by default 600."),
          number("odds", {}, "The reference odds against the positive class; by default 50.").between(1e-9, 1e9),
          number("pdo", {}, "The points that double the odds; by default 20.")};
}

Scale::Scale(const Parameters& given)
    : factor(given.optional_number("pdo").value_or(20) / std::numbers::ln2),
      offset(given.optional_number("points").value_or(600) -
             factor * std::log(given.optional_number("odds").value_or(50))) {}

}  // namespace deploy
