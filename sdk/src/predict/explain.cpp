#include <fmt/format.h>

#include <algorithm>
#include <assay/error.hpp>
#include <assay/model/explain.hpp>
#include <assay/print.hpp>
#include <assay/text.hpp>
#include <cmath>
#include <unordered_map>

#include "scores.hpp"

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
        if (!ordered && model.task() == Task::classification && rule.then != predictions.values[row]) continue;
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

  struct Cause {
    const Effect* effect;
    const Term* term;
    double weight = 0;
  };

  /// What the term adds for this row beyond what an unknown cell would, which stands for a typical one.
  double weight_of(const Effect& effect, const Term& term, std::size_t row, const std::vector<double>& signs) const {
    const double factor = effect.times ? table[*effect.times][row] : 1;
    double weight = 0;
    for (std::size_t i = 0; i < signs.size(); ++i) {
      if (signs[i] != 0)
        weight += signs[i] * (factor * term.coefficients[i] - (effect.otherwise.empty() ? 0 : effect.otherwise[i]));
    }
    return std::isnan(weight) ? 0 : weight;
  }

  std::string text_of(const Cause& cause, std::size_t row) const {
    const auto amount = [&](const Column& column) {
      return column.name() + " = " + cell_text(column[row], column.variable());
    };
    return fmt::format(
        "{} ({}{})",
        cause.effect->times ? amount(table[*cause.effect->times]) : to_text(cause.term->when, model.columns),
        cause.weight > 0 ? "+" : "", rounded_text(cause.weight, 3));
  }

  void operator()(const SumOfTerms& sum) const {
    const Scorer scorer(sum, table);
    std::vector<Cause> causes;
    for (std::size_t row = 0; row < table.rows; ++row) {
      const std::vector<double> signs = signs_for(sum, row);
      causes.clear();
      for (std::size_t i = 0; i < sum.effects.size(); ++i) {
        const Term* term = scorer.term_for(i, row);
        const double weight = term == nullptr ? 0 : weight_of(sum.effects[i], *term, row, signs);
        if (weight != 0) causes.push_back({&sum.effects[i], term, weight});
      }
      const auto end = causes.begin() + std::min<std::ptrdiff_t>(std::ssize(causes), most_reasons);
      std::ranges::partial_sort(causes, end, {},
                                [](const Cause& cause) { return std::pair(-std::abs(cause.weight), cause.effect); });
      for (auto cause = causes.begin(); cause != end; ++cause)
        reasons[row] += (cause == causes.begin() ? "" : "; ") + text_of(*cause, row);
      if (causes.empty()) reasons[row] = "no input weighs in";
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
