// Every figure and sentence is true of all the test predictions.
#include <fmt/format.h>

#include <assay/kit/folds.hpp>
#include <assay/model_file.hpp>
#include <assay/text.hpp>

#include "cli/lineup.hpp"
#include "support/fitting.hpp"

namespace assay::test {
namespace {

using testing::AllOf;

class Scores : public testing::Test, public Scratch {
 protected:
  Value run_on(const std::string& pipelines, const std::string& evaluate, const std::string& data = "") const {
    return run(fmt::format("{{data: {{file: t.csv, target: y, {}}}, pipelines: {}, evaluate: {{{}}}}}", data, pipelines,
                           evaluate),
               "--plugins " + build_path("test-plugins/hazards"));
  }
  void write_noise(std::size_t rows, std::size_t copies = 1) {
    write("t.csv", table("a,b,y", rows, [&](std::size_t row) {
            const std::string line = fmt::format("{:.4f},{:.4f},c{}", random_.uniform(), random_.uniform(), row % 2);
            return join(std::vector(copies, line), "\n");
          }));
  }
  void write_line(std::size_t rows) {
    write("t.csv", table("x,y", rows, [&](std::size_t row) {
            return fmt::format("{},{}", row, static_cast<double>(row) + 9 * random_.uniform());
          }));
  }
  static std::string said(const Value& results, const char* key) {
    return join(results["tasks"].list()[0][key].texts(), " ");
  }

  Random random_{1};
};

TEST_F(Scores, AMetricGetsTheRealModelAndInputsUnderEverySplit) {
  write_line(40);
  for (const std::string split : {"leave-one-out", "holdout", "cross-validation", "bootstrap"}) {
    const Value results = run_on("{p: [baseline]}", "metrics: [relative-error], split: " + split);
    for (const Value& end : pipeline_of(results, "p")["metrics"]["relative-error"]["interval"].list())
      EXPECT_NEAR(end.number(), 1, 1e-9) << split;
  }
}

TEST_F(Scores, LeavingOneOutGivesTheBaselineHalfAndNoiseNoWin) {
  write_noise(40);
  const Value results =
      run_on("{base: [baseline], tree: [cart], line: [logistic]}", "metrics: [auc], split: leave-one-out");
  EXPECT_EQ(mean_of(results, "base", "auc"), 0.5);
  EXPECT_THAT(said(results, "verdict"),
              AllOf(HasSubstr("No pipeline is clearly ahead of the baseline"), Not(HasSubstr("ahead of the rest"))));
}

TEST_F(Scores, R2AndRmseAreThoseOfAllTestPredictions) {
  write_line(24);
  const Value results = run_on("{p: [linear-regression]}", "");
  Outcome actual;
  double squares = 0;
  for (const auto& line : cells_of(output("tail -n +2 out/t/predictions.csv"))) {
    add(actual, {.weight = 1, .mean = std::stod(line[2])});
    squares += std::pow(std::stod(line[2]) - std::stod(line[3]), 2);
  }
  EXPECT_THAT(mean_of(results, "p", "r2"), Agrees(1 - squares / actual.squares));
  EXPECT_THAT(mean_of(results, "p", "rmse"), Agrees(std::sqrt(squares / 24)));
}

TEST_F(Scores, CopiesStayInOneFoldUnlessChanceExplainsThem) {
  write_noise(100, 2);
  const Value results = run_on("{p: [cart]}", "");
  EXPECT_NEAR(mean_of(results, "p", "accuracy"), 0.5, 0.12);
  EXPECT_THAT(said(results, "notices"), HasSubstr("100 rows are copies"));
  write("t.csv", table("a,b,c,y", 200, [&](std::size_t) {
          return fmt::format("v{},v{},v{},c{}", random_.below(2), random_.below(2), random_.below(2), random_.below(2));
        }));
  EXPECT_THAT(said(run_on("{p: [cart]}", ""), "notices"), Not(HasSubstr("copies")));
}

TEST_F(Scores, ScalingWeightsChangesNothingAndNoiseStaysNoise) {
  write("t.csv", table("x,w,big,y", 400, [&](std::size_t) {
          const std::size_t weight = 1 + random_.below(4);
          return fmt::format("{},{},{},c{}", random_.uniform(), weight, 777 * weight, random_.below(2));
        }));
  const auto models_by = [&](const std::string& data) {
    run_on("{p: [logistic], q: [small-tree]}", "split: none", "use: [x], " + data);
    return output("assay export out/t/p.model.json --as terms; assay export out/t/q.model.json");
  };
  const std::string terms = models_by("weight: big");
  EXPECT_EQ(terms, models_by("weight: w"));
  EXPECT_GT(std::stod(cells_of(terms)[2][5]), 0.01);
  EXPECT_LT(std::stod(cells_of(models_by("frequency: big"))[2][3]), std::stod(cells_of(terms)[2][3]) / 20);
}

TEST_F(Scores, TimeIsNoInputAndReachesInnerSplits) {
  write("t.csv", table("day,x,y", 84, [&](std::size_t i) {
          return fmt::format("2024-{:02}-{:02},{},c{}", 1 + i % 12, 1 + i / 12, random_.uniform(), i % 2);
        }));
  for (const auto& [split, data, seen] :
       std::vector<std::array<std::string, 3>>{{"{holdout: {column: day}}", "", "has times and 1 input"},
                                               {"cross-validation", "time: day", "has times and 1 input"},
                                               {"holdout", "time: day, use: [day, x]", "has times and 2 inputs"},
                                               {"time-series", "", "has times and 2 inputs"},
                                               {"holdout", "", "lacks times"}}) {
    EXPECT_THAT(said(run_on("{p: [witness]}", "split: " + split, data), "notices"), HasSubstr(seen)) << split;
  }
  const Sample sample = load(path("t.csv"), "time: day");
  for (const Split& fold : kit::cross_validation(sample, 5, random_)) {
    for (const Row row : fold.train.value()) EXPECT_LT((*sample.times)[row], (*sample.times)[fold.test.back()]);
  }
  write("e.yaml", "{data: {file: t.csv, target: y, time: day}, pipelines: {p: [cart]}, evaluate: {split: bootstrap}}");
  EXPECT_THAT(refusal("assay validate e.yaml"), HasSubstr("later rows"));
}

TEST_F(Scores, ASweepOfTenTablesIsFoundAmongTenPipelines) {
  for (int i = 0; i < 10; ++i) {
    write_line(30);
    output(fmt::format("mv t.csv t{}.csv", i));
  }
  const std::string rest =
      ", target: y}, pipelines: {line: [linear-regression], p: [{baseline: {seed: {each: [1, 2, 3, 4, 5, 6, 7, 8, "
      "9]}}}]}}";
  EXPECT_THAT(run("{data: {file: 't?.csv'" + rest)["across_tasks"]["verdict"].text(),
              HasSubstr("line has the best mean rank, clearly ahead"));
  EXPECT_THAT(run("{data: {file: 't[123].csv'" + rest)["across_tasks"]["verdict"].text(),
              HasSubstr("it takes 9 tasks"));
}

TEST_F(Scores, ATieIsCalledOneAndGoesToTheSmallest) {
  write("t.csv", table("x,y", 60, [](std::size_t i) { return fmt::format("{},c{}", i + 100 * (i % 2), i % 2); }));
  const Value results = run_on("{forest: [random-forest], tree: [cart]}", "metrics: [accuracy]");
  EXPECT_THAT(said(results, "verdict"), HasSubstr("tie for the best accuracy (1); the smallest is tree"));
  EXPECT_EQ(results["tasks"].list()[0]["best"].text(), "tree");
}

TEST_F(Scores, IntervalsAreNamedAndStayInRangeAndNoPIsZero) {
  write("t.csv",
        table("x,y", 60, [](std::size_t i) { return fmt::format("{},c{}", i == 0 ? 130 : i + 100 * (i % 2), i % 2); }));
  EXPECT_EQ(pipeline_of(run_on("{p: [lda]}", ""), "p")["metrics"]["accuracy"]["interval"].list()[1].number(), 1);
  EXPECT_THAT(output("assay run e.yaml --out out"), HasSubstr("95% interval"));
  write_line(3000);
  EXPECT_THAT(exported(fit("[linear-regression]", load(path("t.csv"))), "text"), HasSubstr("<1e-300"));
}

TEST_F(Scores, BalancedCostsCountOnlyTrainingRows) {
  write("t.csv",
        table("x,y", 40, [](std::size_t i) { return fmt::format("{},{}", i, i >= 20 || i % 4 == 0 ? "b" : "a"); }));
  run_on("{p: [cart]}", "split: {holdout: {test: 0.5, shuffle: false}}", "costs: balanced");
  EXPECT_THAT(load_model(path("out/t/p.model.json")).costs, testing::ElementsAre(0, Agrees(2), Agrees(2.0 / 3), 0));
}

TEST_F(Scores, FilledCellsAndWhatCompareLeavesOutAreNamed) {
  write("t.csv", table("x,y", 300, [&](std::size_t i) {
          return fmt::format("{},c{}", i % 3 == 0 ? "" : std::to_string(i), i % 2);
        }));
  EXPECT_THAT(said(run_on("{p: [logistic]}", ""), "notices"),
              AllOf(HasSubstr("100"), HasSubstr("x"), HasSubstr("150")));
  std::vector<host::TaskData> tasks(1, {.frame = random_sample({.rows = 340'000, .numeric = 1, .nominal = 0}, 1)});
  tasks[0].inputs = {std::vector(30, tasks[0].frame.inputs[0]), tasks[0].frame.rows()};
  const host::Yaml lineup = host::lineup_for(tasks);
  for (const char* name : {"additive", "small-rules"}) EXPECT_FALSE(lineup["pipelines"][name].is_null());
  EXPECT_THAT(join(tasks[0].notices, " "), HasSubstr("logistic is left out"));
}

TEST_F(Scores, AStepThatCouldDoNothingIsRefused) {
  write("t.csv", table("a,b,y", 40, [](std::size_t i) { return fmt::format("v{},w{},c{}", i % 3, i % 5, i % 2); }));
  for (const std::string step : {"{mdl: {columns: [a]}}", "{polynomial: {interactions: true}}"})
    EXPECT_THROW(fit("[" + step + ", logistic]", load(path("t.csv"))), Error) << step;
}

TEST_F(Scores, AnOptimalTreeAtItsLimitRepeats) {
  const Sample sample = random_sample({.rows = 400, .numeric = 8}, 1);
  const std::string steps = "[{optimal-tree: {max-depth: 5, time-limit: 0.02}}]";
  EXPECT_EQ(model_to_json(fit(steps, sample)), model_to_json(fit(steps, sample)));
}

}  // namespace
}  // namespace assay::test
