#include <fmt/format.h>

#include <set>

#include "support/fitting.hpp"

namespace assay::test {
namespace {

std::string on(const std::string& set, const std::string& rest) {
  return "data: {file: " + data_path(set) + ", target: class}\n" + rest;
}
std::string verdict_of(const Value& results) { return join(results["tasks"].list()[0]["verdict"].texts(), " "); }

/// The test rows of each split.
std::map<int, std::vector<int>> splits_of(const Scratch& folder, const std::string& data, const std::string& split) {
  folder.run("{data: {file: t.csv, target: y" + data + "}, pipelines: {p: [baseline]}, evaluate: {split: " + split +
             "}}");
  std::map<int, std::vector<int>> splits;
  for (const auto& line : cells_of(folder.output("tail -n +2 out/t/predictions.csv")))
    splits[std::stoi(line[1])].push_back(std::stoi(line[0]) - 1);
  return splits;
}

TEST(Splits, AreStratifiedAndKeepGroupsWhole) {
  const Scratch folder;
  folder.write("t.csv", table("g,day,y", 120, [](std::size_t i) {
                 return fmt::format("{},2024-01-{:02},{}", i / 4, 1 + i / 4, i % 4 == 0 ? "rare" : "common");
               }));
  for (const auto& [number, rows] : splits_of(folder, "", "cross-validation"))
    EXPECT_EQ(std::ranges::count_if(rows, [](int row) { return row % 4 == 0; }), 3);
  for (const std::string split : {"cross-validation", "holdout", "bootstrap", "leave-one-out", "time-series"}) {
    for (const auto& [number, rows] : splits_of(folder, ", group: g", split)) {
      std::set<int> groups;
      for (const int row : rows) groups.insert(row / 4);
      EXPECT_EQ(rows.size(), 4 * groups.size()) << split;
    }
  }
  EXPECT_THAT(splits_of(folder, "", "{holdout: {column: day, from: 2024-01-30}}")[1],
              testing::ElementsAre(116, 117, 118, 119));
  EXPECT_THAT(splits_of(folder, "", "{holdout: {test: 0.025, shuffle: false}}")[1],
              testing::ElementsAre(117, 118, 119));
}

TEST(Splits, ATestFileIsReadWithTheTasksTypes) {
  const Scratch folder;
  folder.write("t.csv", "x,y\n007,a\nB,b\n007,a\nB,b\nB,b\n");
  folder.write("later.csv", "y,x\na,007\na,007\n");
  EXPECT_EQ(mean_of(folder.run("{data: {file: t.csv, target: y}, pipelines: {p: [cart]}, evaluate: {split: {test-file: "
                               "{file: later.csv}}}}"),
                    "p", "accuracy"),
            1);
}

TEST(Leakage, SelectingAmongNoiseColumnsGainsNothing) {
  const Scratch folder;
  Random random(1);
  std::string header;
  for (int i = 0; i < 2000; ++i) header += fmt::format("x{},", i);
  folder.write("t.csv", table(header + "y", 100, [&](std::size_t row) {
                 std::string line;
                 for (int i = 0; i < 2000; ++i) line += fmt::format("{},", random.below(1000));
                 return line + (row % 2 == 0 ? "a" : "b");
               }));
  EXPECT_NEAR(mean_of(folder.run("{data: {file: t.csv, target: y}, pipelines: {p: [select, mdl, naive-bayes]}, "
                                 "evaluate: {split: {cross-validation: {repeats: 3}}}}"),
                      "p", "accuracy"),
              0.5, 0.12);
}

TEST(Verdict, SeldomTellsApartCopiesThatDifferOnlyInTheirSeeds) {
  int alarms = 0;
  for (int seed = 1; seed <= 20; ++seed) {
    const Value results = Scratch().run(
        on("diabetes",
           fmt::format("pipelines: {{p: [cart, {{reduced-error: {{seed: {{each: [1, 2, 3, 4, 5, 6]}}}}}}]}}\nseed: {}",
                       seed)));
    const Value::List& pairs = results["tasks"].list()[0]["comparisons"].list();
    ASSERT_TRUE(std::ranges::any_of(pairs, [](const Value& pair) { return pair["difference"].number() != 0; }));
    alarms += std::ranges::any_of(pairs, [](const Value& pair) { return pair["p_adjusted"].number() < 0.05; }) ? 1 : 0;
  }
  EXPECT_LE(alarms, 2);
}

TEST(Verdict, PointsOutOverfittingBlindnessAndLeakage) {
  const std::string said = verdict_of(Scratch().run(
      on("credit-g", "pipelines: {deep: [cart], stump: [{cart: {max-depth: 1}}], bayes: [naive-bayes]}")));
  EXPECT_THAT(said, testing::AllOf(HasSubstr("deep fits its training rows far better"),
                                   HasSubstr("stump never predicts bad"), HasSubstr("The best is bayes")));
  const Scratch folder;
  folder.write("t.csv", table("x,refund,y", 200,
                              [](std::size_t i) { return fmt::format("{},{},c{}", i % 7, i % 2 * (i + 1), i % 2); }));
  EXPECT_THAT(verdict_of(folder.run("{data: {file: t.csv, target: y}, pipelines: {p: [cart]}}")),
              HasSubstr("refund alone gives y away"));
}

TEST(Verdict, OnOneSplitHasTheBinomialIntervalOfItsRows) {
  const Value results =
      Scratch().run(on("diabetes", "pipelines: {a: [lda], b: [baseline]}\nevaluate: {split: holdout}"));
  const Value& accuracy = pipeline_of(results, "a")["metrics"]["accuracy"];
  const double share = accuracy["mean"].number();
  EXPECT_NEAR(accuracy["interval"].list()[1].number() - share, 1.97 * std::sqrt(share * (1 - share) / 229), 1e-4);
  EXPECT_LT(results["tasks"].list()[0]["comparisons"].list()[0]["p"].number(), 0.05);
}

TEST(Verdict, RanksAcrossTasksAndForEachPosition) {
  const Value results = Scratch().run(
      "data: {file: '" + shared_path("data/") +
      "[dimsw]???*[smte].csv', target: class}\npipelines: {p: [{each: [skip, mdl]}, {each: [baseline, cart]}]}");
  const Value& positions = results["across_tasks"]["each"];
  ASSERT_EQ(positions.list().size(), 2);
  EXPECT_EQ(positions.list()[1]["comparisons"].list()[0]["losses"].integer(), results["tasks"].list().size());
}

TEST(PredictionsFile, IsScoredLikeThePipelineThatMadeItAndWrongRowsAreAnError) {
  const Scratch folder;
  folder.run(on("diabetes", "pipelines: {lda: [lda]}"));
  folder.output(
      "(echo 'row,split,prediction,p(tested_positive)'; tail -n +2 out/diabetes/predictions.csv | cut -d, -f1,2,4,5) > "
      "theirs.csv");
  const Value results =
      folder.run(on("diabetes", "pipelines: {lda: [lda], theirs: [{predictions-file: {file: theirs.csv}}]}"));
  for (const char* metric : {"accuracy", "auc"})
    EXPECT_EQ(mean_of(results, "theirs", metric), mean_of(results, "lda", metric));
  for (const auto& [edit, message] :
       std::map<std::string, std::string>{{"2d", "lacks row"}, {"2s/,1,/,2,/", "split"}, {"2p", "listed twice"}}) {
    const Ending ending =
        folder.shell("cp theirs.csv good.csv; sed -i '" + edit +
                     "' theirs.csv; assay run e.yaml --out out; status=$?; mv good.csv theirs.csv; exit $status");
    EXPECT_EQ(ending.status, 1);
    EXPECT_THAT(ending.err, HasSubstr(message));
  }
}

TEST(Compare, RunsALineUpAndSavesItsExperiment) {
  for (const auto& [set, target] : std::map<std::string, std::string>{{"iris", "class"}, {"auto-mpg", "mpg"}}) {
    const Scratch folder;
    EXPECT_THAT(folder.output("assay compare " + data_path(set) + " --target " + target + " --out a"),
                testing::AllOf(HasSubstr("baseline"), HasSubstr("The best is")));
    folder.output("assay run a/experiment.yaml --out b && cmp a/scores.csv b/scores.csv");
  }
}

TEST(Schema, NamesEveryAlgorithmAndParameter) {
  const Value schema = parse_json(Scratch().output("assay schema"));
  const Value& steps = schema["definitions"]["steps"]["anyOf"].list()[1]["properties"];
  EXPECT_EQ(steps["cart"]["anyOf"].list()[0]["properties"]["min-leaf"]["default"].integer(), 1);
}

}  // namespace
}  // namespace assay::test
