#include <algorithm>
#include <assay/kit/tabulate.hpp>
#include <assay/plugin.hpp>
#include <cmath>

namespace {

using namespace assay;

/// The logarithm of each value's probability within each class, among the rows that have a value.
Effect effect_of(std::size_t column, const std::vector<Outcome>& by_level, double smoothing) {
  Effect effect;
  Outcome present;
  for (Code level = 0; level + 1 < by_level.size(); ++level) {
    if (by_level[level].weight == 0) continue;
    effect.terms.push_back({.when = {Condition::is(column, level)}, .outcome = by_level[level]});
    add(present, by_level[level]);
  }
  const auto values = static_cast<double>(effect.terms.size());
  for (Term& term : effect.terms) {
    for (std::size_t i = 0; i < present.classes.size(); ++i) {
      const double total = present.classes[i] + smoothing * values;
      term.coefficients.push_back(std::log(total > 0 ? (term.outcome.classes[i] + smoothing) / total : 1 / values));
    }
  }
  return effect;
}

class NaiveBayes final : public Trainer {
 public:
  static Description describe() {
    return {.name = "naive-bayes",
            .summary = "Multiplies each input's evidence for each class, as if the inputs were independent.",
            .tasks = {Task::classification},
            .inputs = nominal_by("mdl"),
            .gives = Form::terms,
            .parameters = {number("smoothing", 1, "Added to every count of a value in a class.")
                               .also_called({"laplace", "alpha"})
                               .at_least(0)},
            .roles = {Role::example},
            .aliases = {{"CategoricalNB", "[naive-bayes]"}, {"GaussianNB", "[mdl, naive-bayes]"}}};
  }
  explicit NaiveBayes(const Parameters& parameters) : smoothing_(parameters.number("smoothing")) {}

  Model train(const Sample& sample, Context& context) const override {
    const std::vector<std::vector<Outcome>> tables = kit::tabulate(sample, context);
    SumOfTerms sum{.intercept = {.outcome = outcome_of(sample)}, .meaning = SumOfTerms::Meaning::log_likelihood};
    for (Code i = 0; i < sample.class_count(); ++i) {
      sum.outputs.push_back({sample.target.variable().levels[i], i});
      sum.intercept.coefficients.push_back(std::log(sum.intercept.outcome.classes[i] / sum.intercept.outcome.weight));
    }
    for (std::size_t column = 0; column < tables.size(); ++column) {
      Effect effect = effect_of(column, tables[column], smoothing_);
      if (effect.terms.size() > 1) sum.effects.push_back(std::move(effect));
    }
    return {std::move(sum)};
  }

 private:
  double smoothing_;
};

}  // namespace

ASSAY_PLUGIN(NaiveBayes)
