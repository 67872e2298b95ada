// The steps that derive columns, change the training rows, or wrap another trainer.
#include <fmt/format.h>

#include <assay/predict.hpp>
#include <assay/print.hpp>
#include <cmath>

#include "config/steps.hpp"
#include "support/fitting.hpp"

namespace assay::test {
namespace {

using testing::AllOf;

/// One row in ten is positive, and more often where x is high.
Sample rare_events(std::uint64_t seed) {
  Random random(seed);
  return sample_from(table("x,k,y", 3000, [&](std::size_t) {
    const double x = random.uniform();
    return fmt::format("{},k{},{}", x, random.below(600), random.uniform() < 0.2 * x ? "yes" : "no");
  }));
}

double mean_probability(const Model& model, const Sample& sample) {
  const Predictions predictions = predict(model, sample.inputs);
  double sum = 0;
  for (std::size_t row = 0; row < sample.rows(); ++row) sum += predictions.probabilities_of(row)[model.positive];
  return sum / static_cast<double>(sample.rows());
}

double log_loss(const Model& model, const Sample& sample) {
  const auto metric = host::make_step(catalog().get(Kind::metric, "log-loss")).create<Metric>();
  return metric->score(model, sample, predict(model, sample.inputs)).value();
}

TEST(Derive, TheContractsExampleScoresTheRawTable) {
  const Scratch folder;
  Random random(1);
  folder.write("births.csv", table("age,weight,smoke,race,low", 200, [&](std::size_t i) {
                 return fmt::format("{},{},{},{},{}", 14 + i % 20, i == 7 ? 0 : 80 + random.below(90),
                                    i % 3 == 0 ? "yes" : "no", std::array{"black", "white", "other"}[random.below(3)],
                                    random.below(2));
               }));
  const Value results = folder.run(R"yaml(
data: {file: births.csv, target: low, reference: {race: white}, where: age >= 16}
pipelines:
  paper:
    - derive: {columns: {log_weight: ln(weight), smoke_age: "if(smoke = 'yes', age, 0)"}}
    - select: {columns: [log_weight, smoke, age, smoke_age, race]}
    - logistic
  bagged:
    - undersample
    - bagging: {base: [mdl, naive-bayes], models: 25}
)yaml");
  const Value& task = results["tasks"].list()[0];
  EXPECT_EQ(task["rows"].integer(), 180);
  EXPECT_THAT(join(task["notices"].texts(), " "),
              HasSubstr("log_weight is undefined, and so missing, on 1 training row"));
  EXPECT_THAT(folder.output("assay export out/births/paper.model.json"),
              AllOf(HasSubstr("log_weight = ln(weight)"), HasSubstr("race = white (baseline)")));
  EXPECT_THAT(folder.shell("assay predict out/births/paper.model.json births.csv").err,
              HasSubstr("1 derived value is undefined"));
  folder.output("assay run out/experiment.yaml --out again && cmp out/scores.csv again/scores.csv");
  EXPECT_THAT(folder.refusal("sed -i 's/ln(weight)/ln(wieght)/' e.yaml; assay validate e.yaml"),
              AllOf(HasSubstr("e.yaml:5"), HasSubstr("did you mean \"weight\"")));
}

TEST(Derive, ALaterStepsTypoAndALeakOfTheTargetAreErrors) {
  const Sample sample = sample_from("x,y\n1,a\n2,b\n3,a\n");
  EXPECT_THROW(fit("[{derive: {columns: {z: x * 2}}}, {select: {columns: [zz]}}, cart]", sample), Error);
  EXPECT_THROW(fit("[{derive: {columns: {z: y = 'a'}}}, cart]", sample), Error);
}

TEST(Where, LeavesOnlyTheClassesThatItKeeps) {
  const Sample sample = load(data_path("iris"), "where: class != 'Iris-setosa' and sepallength > 5");
  EXPECT_EQ(sample.class_count(), 2);
  EXPECT_EQ(sample.rows(), 96);
}

TEST(Pca, HasTheEigenvaluesOfIrisAsItsVariances) {
  const Sample sample = load(data_path("iris"));
  Context context;
  const Table scores =
      apply(host::make_step(catalog().get(Kind::transform, "pca")).create<Transform>()->fit(sample, context),
            sample.inputs, context);
  ASSERT_EQ(scores.width(), 2);
  EXPECT_NEAR(outcome_of(Sample{{}, scores[0]}).squares / 149, 2.91, 0.011);
  EXPECT_NEAR(outcome_of(Sample{{}, scores[1]}).squares / 149, 0.92, 0.011);
}

TEST(DateParts, FindTheWeekend) {
  const Sample sample = sample_from(table(
      "at,y", 28, [](std::size_t i) { return fmt::format("2024-01-{:02},{}", i + 1, i % 7 < 5 ? "work" : "rest"); }));
  EXPECT_THAT(to_text(fit("[date-parts, cart]", sample)), HasSubstr("weekday(at) > 5.5: rest"));
}

TEST(Resampling, KeepsProbabilitiesTrue) {
  const Sample sample = rare_events(1);
  const double share = outcome_of(sample).classes[sample.positive] / 3000;
  for (const std::string steps :
       {"undersample, logistic", "smote, logistic", "undersample, {cart: {max-depth: 2}}", "smote, naive-bayes"})
    EXPECT_NEAR(mean_probability(fit("[{select: {columns: [x]}}, " + steps + "]", sample), sample), share, 0.02)
        << steps;
}

TEST(Woe, LetsNoRowSeeItsOwnTarget) {
  const Sample sample = rare_events(1);
  const auto sum = std::get<SumOfTerms>(fit("[{select: {columns: [k]}}, woe, logistic]", sample).form);
  EXPECT_LT(std::abs(sum.effects.at(0).terms[0].coefficients[0]), 0.3);  // With its own target, about 2.
  EXPECT_THAT(to_text(fit("[{woe: {smoothing: 0.001}}, cart]",
                          sample_from(table("k,y", 400,
                                            [](std::size_t i) {
                                              return fmt::format("{},{}", i < 200 ? "a" : "b",
                                                                 (i % 4 == 0) == (i < 200) ? "yes" : "no");
                                            })))),
              HasSubstr("k = 'a', 1.0986"));
}

TEST(Wrappers, BaggingAndCalibrationMendADeepTreesProbabilities) {
  const Sample training = rare_events(1);
  Sample test = rare_events(2);
  if (test.target.variable().levels != training.target.variable().levels)
    test.target = test.target.with_levels(std::vector<Code>{1, 0});
  const auto loss = [&](const std::string& steps) {
    return log_loss(fit("[{select: {columns: [x]}}, " + steps + "]", training), test);
  };
  EXPECT_LT(loss("bagging"), 0.6 * loss("cart"));
  for (const std::string steps : {"cart", "{random-forest: {trees: 10}}", "naive-bayes"})
    EXPECT_LT(loss(steps + ", calibrate"), 1.01 * loss("baseline")) << steps;
}

TEST(OpaqueTransform, IsSavedAndRestoredAlsoInAnEnsemble) {
  const Scratch folder;
  const std::string plugins = " --plugins " + build_path("test-plugins/hazards");
  folder.write("t.csv", table("x,y", 30, [](std::size_t i) { return fmt::format("{},{}", i, 2 * std::sin(i)); }));
  folder.run("{data: {file: t.csv, target: y}, pipelines: {p: [sine, {bagging: {base: [linear-regression]}}]}}",
             plugins);
  EXPECT_THAT(std::stod(cells_of(folder.output("assay predict out/t/p.model.json t.csv" + plugins))[2][0]),
              Agrees(2 * std::sin(1)));
  EXPECT_THAT(folder.refusal("assay export out/t/p.model.json --as sql"), HasSubstr("opaque transform"));
}

}  // namespace
}  // namespace assay::test
