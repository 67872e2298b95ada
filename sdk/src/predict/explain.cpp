#include <fmt/format.h>

#include <algorithm>
#include <assay/error.hpp>
#include <assay/explain.hpp>
#include <assay/print.hpp>
#include <assay/text.hpp>
#include <cmath>
#include <unordered_map>

namespace assay {
namespace {

constexpr std::size_t most_reasons = 3;

struct Explainer {
  const Model& model;
  const Table& table;
  const Predictions& predictions;
  std::vector<std::string>& reasons;

  void operator()(const Tree& tree) const {
    const std::vector<std::size_t> parents = parents_of(tree);
    const Buffer<std::uint32_t> leaves = leaves_of(tree, table, Context());
    std::unordered_map<std::size_t, std::pair<Conjunction, std::string>> paths;
    for (std::size_t row = 0; row < table.rows; ++row) {
      auto& [path, text] = paths[leaves[row]];
      if (text.empty()) text = to_text(path = path_to(tree, parents, leaves[row]), model.columns);
      reasons[row] = text;
      for (const Condition& condition : path) {
        if (!condition.holds(table, row))
          reasons[row] +=
              fmt::format("; {} is missing or new, and took the heavier branch", model.columns[condition.column]->name);
      }
    }
  }

  void operator()(const RuleSet& set) const {
    const bool ordered = set.way == RuleSet::Way::ordered;
    std::vector<std::size_t> counts(table.rows);
    for (const Rule& rule : set.rules) {
      const std::string text = to_text(rule.when, model.columns);
      for (const Row row : rows_where(rule.when, table, 0, table.rows)) {
        if (!ordered && rule.then != predictions.values[row]) continue;
        if (counts[row]++ < (ordered ? 1 : most_reasons)) reasons[row] += (reasons[row].empty() ? "" : "; ") + text;
      }
    }
    for (std::size_t row = 0; row < table.rows; ++row) {
      if (counts[row] == 0) reasons[row] = ordered ? "no rule holds" : "no rule holds for it, and it is the default";
      if (!ordered && counts[row] > most_reasons)
        reasons[row] += "; and " + counted(counts[row] - most_reasons, "more rule");
    }
  }

  /// The sign of each output in the predicted number, or in the predicted class's lead over the runner-up.
  std::vector<double> signs_for(const SumOfTerms& sum, std::size_t row) const {
    if (model.task() == Task::regression) return {1};
    const auto winner = static_cast<Code>(predictions.values[row]);
    std::vector<double> others(predictions.probabilities_of(row).begin(), predictions.probabilities_of(row).end());
    others[winner] = -1;
    const Code second = cheapest_class(others, {});
    std::vector<double> signs;
    signs.reserve(sum.outputs.size());
    for (const Output& output : sum.outputs)
      signs.push_back((output.scores == winner ? 1 : 0) - (output.scores == second ? 1 : 0));
    return signs;
  }

  /// What the effect adds for this row beyond what it would for an unknown cell, which stands for a typical one.
  double weight_of(const Effect& effect, std::size_t row, const std::vector<double>& signs) const {
    std::vector<double> added(signs.size());
    add_effect(effect, table, row, added);
    double weight = 0;
    for (std::size_t i = 0; i < signs.size(); ++i)
      weight += signs[i] == 0 ? 0 : signs[i] * (added[i] - (effect.otherwise.empty() ? 0 : effect.otherwise[i]));
    return std::isnan(weight) ? 0 : weight;
  }

  std::string cause_of(const Effect& effect, std::size_t row) const {
    if (effect.times) {
      const Column& column = table[*effect.times];
      return column.name() +
             (std::isnan(column[row]) ? " is missing" : " = " + cell_text(column[row], column.variable()));
    }
    const auto term =
        std::ranges::find_if(effect.terms, [&](const Term& candidate) { return holds(candidate.when, table, row); });
    return term == effect.terms.end() ? "" : to_text(term->when, model.columns);
  }

  void operator()(const SumOfTerms& sum) const {
    for (std::size_t row = 0; row < table.rows; ++row) {
      const std::vector<double> signs = signs_for(sum, row);
      std::vector<std::pair<double, const Effect*>> weights;
      for (const Effect& effect : sum.effects) {
        if (const double weight = weight_of(effect, row, signs); weight != 0) weights.emplace_back(weight, &effect);
      }
      std::ranges::stable_sort(weights, std::greater(), [](const auto& entry) { return std::abs(entry.first); });
      weights.resize(std::min(weights.size(), most_reasons));
      std::vector<std::string> parts;
      parts.reserve(weights.size());
      for (const auto& [weight, effect] : weights)
        parts.push_back(
            fmt::format("{} ({}{})", cause_of(*effect, row), weight > 0 ? "+" : "", rounded_text(weight, 3)));
      reasons[row] = parts.empty() ? "no input weighs in" : join(parts, "; ");
    }
  }

  template <class Unreadable>
  void operator()(const Unreadable& /*form*/) const {
    throw Error(fmt::format("this kind of model ({}) gives no reasons", name_of(form_of(model))));
  }
};

}  // namespace

std::vector<std::string> explain(const Model& model, const Table& table, const Predictions& predictions) {
  std::vector<std::string> reasons(table.rows);
  std::visit(Explainer{model, align(model, table), predictions, reasons}, model.form);
  return reasons;
}

}  // namespace assay
