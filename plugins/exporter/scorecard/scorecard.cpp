#include <assay/csv_writer.hpp>
#include <assay/kit/exports.hpp>
#include <assay/plugin.hpp>
#include <assay/print.hpp>
#include <cmath>

namespace deploy {
namespace {

using namespace assay;

class Scorecard final : public Exporter {
 public:
  static Description describe() {
    return {.name = "scorecard",
            .summary = "Points and weights of evidence for a two-class sum of binned terms, as CSV.",
            .takes = {Form::terms},
            .parameters = kit::PointsScale::parameters({raw_parameter()})};
  }
  explicit Scorecard(const Parameters& parameters) : scale_(parameters), raw_(parameters.flag("raw")) {}

  void write(const Model& model, std::ostream& out) const override {
    const auto& sum = std::get<SumOfTerms>(model.form);
    if (model.target->levels.size() != 2) throw Error("a scorecard is for two classes");
    const auto points_of = [&](const std::vector<double>& coefficients) {
      double points = 0;
      for (std::size_t i = 0; i < coefficients.size(); ++i)
        points += sum.outputs[i].scores
                      ? (sum.outputs[i].scores == model.positive ? -1 : 1) * scale_.factor * coefficients[i]
                      : 0;
      if (!std::isfinite(points))
        throw Error("the model rules a class out, which no number of points can say; use some smoothing");
      return points;
    };
    std::vector<Value::List> rows{{"column", "condition", "rows", "event_rate", "woe", "points"},
                                  line("(base)", "always", model.outcome, model)};
    rows.back().emplace_back(scale_.offset + points_of(sum.intercept.coefficients));
    for (const Effect& effect : sum.effects) {
      const std::string column = effect_name(effect, model.columns);
      if (effect.times)
        throw Error("a scorecard needs bins, and " + column +
                    " is a plain number; put a discretizer such as `mdl` before the trainer");
      for (const Term& term : effect.terms)
        rows.emplace_back(line(column, to_text(term.when, model.columns), term.outcome, model))
            .emplace_back(points_of(term.coefficients));
      rows.emplace_back(line(column, "(anything else)", {}, model)).emplace_back(points_of(effect.otherwise));
    }
    CsvWriter csv(out, raw_);
    for (const Value::List& row : rows) csv.row(row);
  }

 private:
  /// The weight of evidence is positive where the event is rarer than overall.
  static Value::List line(const std::string& column, const std::string& condition, const Outcome& outcome,
                          const Model& model) {
    if (outcome.weight == 0) return {column, condition, {}, {}, {}};
    const auto log_odds = [&](const Outcome& some) {
      return std::log(some.classes[1 - model.positive] / some.classes[model.positive]);
    };
    const double evidence = log_odds(outcome) - log_odds(model.outcome);
    return {column, condition, outcome.weight, outcome.classes[model.positive] / outcome.weight,
            std::isfinite(evidence) ? evidence : missing_number};
  }

  kit::PointsScale scale_;
  bool raw_;
};

}  // namespace
}  // namespace deploy

ASSAY_PLUGIN(deploy::Scorecard)
