#include <fmt/format.h>

#include <assay/util/statistics.hpp>

#include "support/fitting.hpp"

namespace assay::test {
namespace {

Sample complete_rows(const Sample& sample) {
  std::vector<Row> rows;
  for (Row row = 0; row < sample.rows(); ++row) {
    if (std::ranges::none_of(sample.inputs.columns, [&](const Column& column) { return std::isnan(column[row]); }))
      rows.push_back(row);
  }
  return sample.take(RowSet(rows), Context());
}

std::vector<Inference> inferences(const Model& model, std::size_t output = 0) {
  const auto& sum = std::get<SumOfTerms>(model.form);
  std::vector<Inference> found;
  for (const auto& [name, term] : named_terms(sum, model.columns)) {
    if (!term->is_baseline) found.push_back(infer(sum, *term, output));
  }
  return found;
}

TEST(LinearRegression, AgreesWithR) {
  for (const Value all = reference("ols"); const auto& [name, known] : all["cases"].map()) {
    SCOPED_TRACE(name);
    const Model model = fit("[linear-regression]", complete_rows(load(input_of(known))));
    const std::vector<Inference> found = inferences(model);
    ASSERT_EQ(found.size(), known["terms"].list().size());
    for (std::size_t i = 0; i < found.size(); ++i) {
      EXPECT_THAT(found[i].coefficient, Agrees(known["coefficients"].list()[i].number()));
      EXPECT_THAT(found[i].error, Agrees(known["standard_errors"].list()[i].number()));
      EXPECT_THAT(found[i].p, Agrees(known["p"].list()[i].number()));
    }
    for (const auto& [key, column] : std::map<std::string, int>{
             {"r_squared", 0}, {"adjusted_r_squared", 1}, {"residual_sd", 2}, {"f", 3}, {"f_p", 6}}) {
      EXPECT_THAT(summary_of(model, "Fit").rows[0][column].number(), Agrees(known[key].number())) << key;
    }
    for (const std::string& dropped : known["aliased"].texts())
      EXPECT_THAT(to_text(model), HasSubstr("earlier columns: " + dropped));
  }
}

TEST(LinearRegression, IsWithinADigitOfROnTheNistSets) {
  const Value r = reference("ols");
  for (const Value all = reference("nist"); const auto& [name, set] : all["sets"].map()) {
    const std::int64_t degree = set["polynomial_degree"].is_null() ? 1 : set["polynomial_degree"].integer();
    const std::string steps = fmt::format("[{{polynomial: {{degree: {}}}}}, {{linear-regression: {{intercept: {}}}}}]",
                                          degree, set["intercept"].flag());
    const std::vector<Inference> found = inferences(fit(steps, load(input_of(set), "target: y, task: regression")));
    ASSERT_EQ(found.size(), set["coefficients"].list().size()) << name;
    double worst = 1e-15;
    for (std::size_t i = 0; i < found.size(); ++i)
      worst = std::max(worst, std::abs(found[i].coefficient / set["coefficients"].list()[i].number() - 1));
    EXPECT_GE(-std::log10(worst), r["nist_digits"][name]["tol_1e_12"].number() - 1) << name;
    std::cout << name << " " << -std::log10(worst) << " digits\n";
  }
}

TEST(LinearRegression, RidgeShrinksByTheKnownFactorAndSelectionFindsTheSignal) {
  const Sample line = sample_from("x,y\n1,2.5\n2,4.5\n3,6.5\n4,8.5\n");
  EXPECT_THAT(inferences(fit("[{linear-regression: {ridge: 4}}]", line))[1].coefficient, Agrees(1));
  const Sample sample = random_sample({.rows = 400, .numeric = 8, .nominal = 0, .classes = 0, .values = 32}, 3);
  for (const std::string way : {"forward, p-enter: 0.001", "backward, f-remove: 11"}) {
    const Model model = fit("[{linear-regression: {selection: " + way + "}}]", sample);
    ASSERT_EQ(model.columns.size(), 2);
    EXPECT_EQ(model.columns[0]->name + model.columns[1]->name, "x0x7");
    EXPECT_THAT(to_text(model), HasSubstr("optimistic"));
  }
}

/// With no input but one indicator, the sandwich can be worked out by hand: the groups' residuals sum to -2, 2, -4
/// and 4.
TEST(LinearRegression, AnInterceptAloneHasNoTest) {
  Sample noise = random_sample({.rows = 50, .classes = 0}, 1);
  for (std::uint64_t seed = 2; seed < 12; ++seed) {
    noise.target = random_sample({.rows = 50, .classes = 0}, seed).target;
    EXPECT_THAT(to_text(fit("[screen, linear-regression]", noise)), Not(HasSubstr("1e-300")));
  }
}

TEST(LinearRegression, GroupsGiveClusterRobustErrors) {
  const Model model =
      fit("[linear-regression]",
          sample_from("g,x,y\na,0,1.5\na,0,1.5\nb,0,3.5\nb,0,3.5\nc,1,4.5\nc,1,4.5\nd,1,8.5\nd,1,8.5\n", "group: g"));
  EXPECT_THAT(inferences(model)[1].error, Agrees(std::sqrt(4.0 / 3 * 7 / 6 * (8 + 32) / 16)));
  EXPECT_EQ(std::get<SumOfTerms>(model.form).degrees_of_freedom, 3);
}

TEST(Lda, AgreesWithMass) {
  for (const Value all = reference("lda"); const auto& [name, known] : all["cases"].map()) {
    SCOPED_TRACE(name);
    const Sample sample = load(data_path(name));
    const Model model = fit("[lda]", sample);
    const auto& sum = std::get<SumOfTerms>(model.form);
    const std::vector<double> scores = outputs_of(sum, align(model, sample.inputs));
    const Predictions predictions = predict(model, sample.inputs);
    for (std::size_t function = 0; function < known["coefficients"].list().size(); ++function) {
      const Value::List& theirs = known["coefficients"].list()[function].list();
      const std::vector<Inference> ours = inferences(model, function);
      const double sign = ours[1].coefficient * theirs[0].number() > 0 ? 1 : -1;
      for (std::size_t j = 0; j < theirs.size(); ++j)
        EXPECT_THAT(sign * ours[j + 1].coefficient, Agrees(theirs[j].number()));
      for (std::size_t i = 0; i < known["rows"].list().size(); ++i) {
        const std::size_t row = known["rows"].list()[i].integer() - 1;
        EXPECT_THAT(sign * scores[row * sum.outputs.size() + function],
                    Agrees(known["scores"].list()[i].list()[function].number()));
        EXPECT_THAT(predictions.probabilities_of(row)[function],
                    Agrees(known["posteriors"].list()[i].list()[function].number()));
      }
    }
    EXPECT_THAT(summary_of(model, "Discriminant").rows[0][4].number(), Agrees(known["wilks_lambda"].number()));
    EXPECT_EQ(sample.rows() - count_right(model, sample), known["training_errors"].integer());
  }
}

TEST(Lda, SelectsForwardAsKlarDoes) {
  for (const Value all = reference("stepwise"); const auto& [name, known] : all["cases"].map()) {
    const Model model = fit("[{lda: {selection: forward}}]", load(data_path(name)));
    const auto& steps = summary_of(model, "Steps").rows;
    ASSERT_EQ(steps.size(), known["order"].list().size()) << name;
    for (std::size_t i = 0; i < steps.size(); ++i) {
      EXPECT_EQ(steps[i][0].text(), known["order"].list()[i].text());
      for (const auto& [key, column] :
           std::map<std::string, int>{{"f_to_enter", 1}, {"p_to_enter", 2}, {"wilks_lambda", 3}})
        EXPECT_THAT(steps[i][column].number(), Agrees(known[key].list()[i].number()));
    }
  }
}

TEST(Lda, SelectsBackwardOnFacesAsTheTextbookDoes) {
  const Sample sample = load(data_path("faces"));
  const Model model = fit("[{lda: {selection: backward}}]", sample);
  const Value known = reference("faces")["discriminant"];
  EXPECT_THAT(to_text(model), HasSubstr("within the classes: x9, x14, x15, x16."));
  const auto& steps = summary_of(model, "Steps").rows;
  ASSERT_EQ(steps.size(), 2);
  EXPECT_EQ(steps[0][0].text() + steps[1][0].text(), "x10x3");
  EXPECT_THAT(steps[1][1].number(), Agrees(known["backward_steps"].list()[1]["f_to_remove"].number()));
  EXPECT_EQ(count_right(model, sample), 16);
  const std::vector<Inference> found = inferences(model);
  const double sign = found[0].coefficient < 0 ? 1 : -1;
  EXPECT_THAT(sign * found[0].coefficient, Agrees(known["constant"].number()));
  for (std::size_t j = 0; j < model.columns.size(); ++j)
    EXPECT_THAT(sign * found[j + 1].coefficient, Agrees(known["coefficients"][model.columns[j]->name].number()));
}

TEST(Lda, KeepsAColumnThatAloneSeparatesTheClasses) {
  const Sample sample = sample_from("z,x,copy,y\n3,0,0,a\n1,0,0,a\n2,1,1,b\n2.5,1,1,b\n7,0,0,a\n");
  const Model model = fit("[lda]", sample);
  EXPECT_EQ(count_right(model, sample), 5);
  EXPECT_THAT(to_text(model), testing::AllOf(HasSubstr("floor on the variance: x."), HasSubstr("classes: copy.")));
}

TEST(Logistic, GivesTheOddsRatioAndWoolfsErrorOfATwoByTwoTable) {
  const Model model =
      fit("[logistic]", sample_from("x,w,y\nlow,30,no\nlow,10,yes\nhigh,15,no\nhigh,45,yes\n", "frequency: w"));
  const Inference found = inferences(model)[1];
  EXPECT_THAT(found.coefficient, Agrees(std::log(9)));
  EXPECT_THAT(found.error, Agrees(std::sqrt(1.0 / 30 + 1.0 / 10 + 1.0 / 15 + 1.0 / 45)));
  EXPECT_THAT(to_text(model),
              testing::AllOf(HasSubstr("x = low (baseline)"), HasSubstr("odds ratio"), Not(HasSubstr("separated"))));
}

/// At the maximum of the likelihood, each class's residuals are orthogonal to every input.
TEST(Logistic, ReachesTheMaximumForAnyNumberOfClasses) {
  for (const std::size_t classes : {2, 3, 7}) {
    const Sample sample = random_sample({.rows = 3000, .classes = classes, .weighted = true}, classes);
    const Predictions predictions = predict(fit("[logistic]", sample), sample.inputs);
    for (Code c = 0; c < classes; ++c) {
      double score = 0;
      for (Row row = 0; row < sample.rows(); ++row)
        score += sample.weight(row) * sample.inputs[0][row] *
                 ((sample.target[row] == c ? 1 : 0) - predictions.probabilities_of(row)[c]);
      EXPECT_NEAR(score, 0, 1e-3) << classes;
    }
  }
}

TEST(Logistic, StaysFiniteOnSeparableDataAndSaysSo) {
  const Sample sample = load(data_path("iris"));
  const Model model = fit("[logistic]", sample);
  EXPECT_THAT(to_text(model), HasSubstr("perfectly separated"));
  EXPECT_GE(count_right(model, sample), 146);
  for (const Inference& term : inferences(model)) EXPECT_LT(std::abs(term.coefficient), 30);
}

TEST(LinearModels, CopeWithDependentMissingAndTooManyColumns) {
  for (const std::string trainer : {"linear-regression", "lda", "logistic"}) {
    SCOPED_TRACE(trainer);
    const std::size_t classes = trainer == "linear-regression" ? 0 : 2;
    Sample sample = random_sample({.rows = 3000, .classes = classes}, 1);
    const Predictions before = predict(fit("[" + trainer + "]", sample), sample.inputs);
    std::vector<double> sums(sample.rows());
    for (Row row = 0; row < sample.rows(); ++row) sums[row] = sample.inputs[0][row] + sample.inputs[1][row];
    sample.inputs.columns.push_back(Column::of_numbers("sum", sums));
    const Model model = fit("[" + trainer + "]", sample);
    EXPECT_THAT(to_text(model), HasSubstr(": sum."));
    const Predictions after = predict(model, sample.inputs);
    for (Row row = 0; row < sample.rows(); ++row) ASSERT_NEAR(after.values[row], before.values[row], 1e-9);

    EXPECT_THAT(to_text(fit("[" + trainer + "]", random_sample({.rows = 20, .numeric = 300, .classes = classes}, 1))),
                HasSubstr("more columns than rows"));
    EXPECT_THAT(to_text(fit("[" + trainer + "]", random_sample({.classes = classes, .missing = 0.15}, 1))),
                testing::AllOf(HasSubstr("[impute, "), HasSubstr("on 100 rows")));
  }
}

TEST(LinearModels, SayWhenAnEarlierStepLookedAtTheTarget) {
  const Sample sample = load(data_path("diabetes"));
  EXPECT_THAT(to_text(fit("[mdl, logistic]", sample)), HasSubstr("optimistic"));
  EXPECT_THAT(to_text(fit("[equal-frequency, logistic]", sample)), Not(HasSubstr("optimistic")));
}

}  // namespace
}  // namespace assay::test
