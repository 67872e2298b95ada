#include <fmt/core.h>

#include <algorithm>
#include <assay/print.hpp>
#include <assay/text.hpp>
#include <cmath>

namespace assay {
namespace {

constexpr int answer_digits = 6;

std::string number_text(double number, const Model& model) {
  return rounded_text(number, answer_digits + extra_digits(number, model));
}

/// A formula's limits, and what it does with unknown cells.
std::string small_print(const Formula& formula, const Model& model) {
  std::string text;
  if (std::isfinite(formula.least))
    text = fmt::format(", kept from {} to {}", number_text(formula.least, model), number_text(formula.most, model));
  std::vector<std::string> parts;
  for (const Effect& effect : formula.sum.effects) {
    if (effect.otherwise.empty() || effect.otherwise[0] == 0) continue;
    parts.push_back(effect_name(effect, model.columns) + " adds " +
                    rounded_text(effect.otherwise[0], answer_digits + extra_digits(formula.sum, model)));
  }
  return parts.empty() ? text : text + "; if missing or new, " + join(parts, ", ");
}

std::string support_text(const Node& node, const Model& model) {
  const Outcome& outcome = node.outcome;
  std::string rows = rounded_text(outcome.weight) + (outcome.weight == 1 ? " row" : " rows");
  if (node.formula) return rows;
  if (outcome.classes.empty()) return rows + ", sd " + rounded_text(std::sqrt(outcome.squares / outcome.weight));
  const double right = outcome.classes[cheapest_class(estimate_of(node), model.costs)];
  return fmt::format("{}, {}% right", rows, rounded_text(100 * right / outcome.weight, 3));
}

}  // namespace

std::string answer_text(const Node& node, const Model& model) {
  if (node.formula)
    return formula_text(node.formula->sum, model.columns, answer_digits + extra_digits(node.formula->sum, model));
  const std::vector<double> estimate = estimate_of(node);
  if (model.task() == Task::regression) return number_text(estimate[0], model);
  return model.target->levels[cheapest_class(estimate, model.costs)];
}

std::string form_text(const Tree& tree, const Model& model) {
  std::vector<std::size_t> depths(tree.nodes.size());
  std::string text;
  for (const std::size_t index : preorder(tree)) {
    const Node& node = tree.nodes[index];
    for (const std::size_t child : node.children) depths[child] = depths[index] + 1;
    if (index == 0 && !node.is_leaf()) continue;
    std::string line;
    for (std::size_t level = 1; level < depths[index]; ++level) line += "|   ";
    line += index == 0 ? "always" : to_text(node.test, *model.columns[node.test.column]);
    if (node.is_leaf()) line += fmt::format(": {} ({})", answer_text(node, model), support_text(node, model));
    if (node.is_leaf() && node.formula) line += small_print(*node.formula, model);
    text += printable(line) + "\n";
  }
  if (tree.nodes.size() > 1) {
    text +=
        "\nA cell that passes no test, such as a missing one, takes the first branch with the most training rows.\n";
  }
  return text;
}

}  // namespace assay
