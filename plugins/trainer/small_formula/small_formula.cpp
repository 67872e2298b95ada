#include <assay/kit/distillation.hpp>
#include <assay/kit/screening.hpp>
#include <assay/kit/term_search.hpp>
#include <assay/plugin.hpp>
#include <cmath>

namespace {

using namespace assay;

/// See `kit::DistillationOptions`.
constexpr double teacher_share = 0.8;
constexpr std::size_t distilled_rows = 2000;
/// In log-likelihood, for each coefficient, cut and category.
constexpr double usual_price = 0.45;

Expression expression_of(const kit::Slope& slope, const Variable& variable) {
  const auto knot = [&](double number) {
    return Expression{.number = number, .text = variable.is_date ? date_text(number, variable.calendar) : ""};
  };
  Expression ramp =
      call(slope.to > slope.from ? Operation::above : Operation::below, {column_at(slope.column), knot(slope.from)});
  if (std::isfinite(slope.to)) ramp.arguments.push_back(knot(slope.to));
  return ramp;
}

/// The product of the slopes becomes a column of the model, named by its formula.
std::size_t column_for(const std::vector<kit::Slope>& slopes, Model& model) {
  Expression product = call(Operation::multiply, {});
  for (const kit::Slope& slope : slopes)
    product.arguments.push_back(expression_of(slope, *model.columns[slope.column]));
  return add_derived_column(model, {to_text(product, model.columns), product});
}

class SmallFormula final : public Trainer {
 public:
  static Description describe() {
    return {
        .name = "small-formula",
        .summary =
            "The most accurate sum that fits on a page. Each term is a product of up to three steps, slopes over a "
            "range, or small sets of categories.",
        .inputs = {.monotone = true},
        .gives = Form::terms,
        .parameters = {integer("max-terms", 40, "The most terms, the constant included.").between(1, 500),
                       integer("max-factors", 3, "The most columns in a term; 1 allows no interaction.").between(1, 5),
                       number("length-price", 1, "Higher gives a shorter formula.").at_least(0),
                       kit::screening_parameter()},
        .aliases = {{"MARS", "[small-formula]"}, {"earth", "[small-formula]"}}};
  }
  explicit SmallFormula(const Parameters& parameters)
      : search_{.most_terms = parameters.count("max-terms") - 1,
                .most_factors = parameters.count("max-factors"),
                .has_slopes = true,
                .price = usual_price * parameters.number("length-price")},
        false_columns_(parameters.number("false-columns")) {}

  Model train(const Sample& sample, Context& context) const override {
    return kit::train_on_kept(sample, kit::screen(sample, false_columns_, context), context,
                              [&](const Sample& kept) { return fit(kept, context); });
  }

 private:
  Model fit(const Sample& sample, Context& context) const {
    const kit::Distillation lessons = kit::distil(sample, {teacher_share, distilled_rows}, context);
    const kit::FoundTerms found = kit::search_terms(lessons, search_, context);
    Model model{.summaries = {found.curve}};
    frame(model, sample);
    SumOfTerms sum = found.constant;
    sum.meaning = SumOfTerms::Meaning::formula;
    for (const kit::FoundTerm& term : found.terms) {
      Effect& effect = sum.effects.emplace_back(Effect{{{term.when, term.coefficients}}});
      if (!term.slopes.empty()) effect.times = column_for(term.slopes, model);
    }
    model.form = std::move(sum);
    return model;
  }

  kit::TermSearch search_;
  double false_columns_;
};

}  // namespace

ASSAY_PLUGIN(SmallFormula)
