#include <fmt/format.h>

#include "support/fitting.hpp"

namespace assay::test {
namespace {

std::string iris() { return "data: {file: " + data_path("iris") + ", target: class}\n"; }

std::string refusal(const std::string& experiment) {
  const Scratch folder;
  folder.write("e.yaml", experiment);
  return folder.refusal("assay validate e.yaml");
}

TEST(Experiment, AMistakeGetsItsLineAndTheWayOut) {
  for (const auto& [pipelines, message] : std::vector<std::pair<std::string, std::string>>{
           {"{p: [carts]}", "e.yaml:2: there is no algorithm \"carts\"; did you mean \"cart\"?"},
           {"{p: [{cart: {min-lef: 2}}]}", "did you mean \"min-leaf\"?"},
           {"{p: [{cart: {min-leaf: 0}}]}", "must be a whole number of at least 1"},
           {"{p: [cart], p: [cart]}", "the key \"p\" is repeated"},
           {"{p: [J48]}", "[c45, error-based]"},
           {"{p: [{cart: {min_samples_leaf: 2}}]}", "in assay that is \"min-leaf\""},
           {"\n  p:\n  - cart:\n    min-leaf: 2", "e.yaml:5: \"min-leaf\" is level with its step"},
           {"{p: [cart, mdl]}", "must come before the trainer"},
           {"{p: [naive-bayes, cost-complexity]}", "prunes a tree"},
           {"{p: [{mdl: {columns: [petallenth]}}, cart]}", "did you mean \"petallength\"?"},
           {"{p: [\"cart]}", "a quote is not closed"},
           {"{p:\u00A0[cart] q: [cart]}", "no-break spaces"},
           {"&a {p: [*a]}", "cycle"}}) {
    EXPECT_THAT(refusal(iris() + "pipelines: " + pipelines), HasSubstr(message));
  }
}

TEST(Experiment, AllMistakesComeAtOnce) {
  const std::string said = refusal("data: {file: " + data_path("cpu") +
                                   ", target: PRP}\npipelines:\n  a: [naive-bayes]\n  b: [kart]\nsede: 1\n");
  for (const char* part : {"e.yaml:3: \"naive-bayes\" is for classes", "e.yaml:4:", "e.yaml:5:"})
    EXPECT_THAT(said, HasSubstr(part));
}

TEST(Experiment, BombsAndHugeGridsAreRefused) {
  std::string bomb = "anchors:\n- &a0 [x, x]\n";
  for (int i = 1; i < 30; ++i) bomb += fmt::format("- &a{0} [*a{1}, *a{1}, *a{1}]\n", i, i - 1);
  EXPECT_THAT(refusal(bomb), HasSubstr("limit"));
  std::string grid = iris() + "pipelines:\n  p:\n";
  for (int i = 0; i < 30; ++i) grid += "  - each: [skip, impute]\n";
  EXPECT_THAT(refusal(grid + "  - cart\n"), HasSubstr("1073741824 combinations"));
}

TEST(Experiment, EachMakesNamedPipelinesAndBestOfChoosesInside) {
  const Value results = Scratch().run(iris() + R"(
anchors: [&shallow {max-depth: 3}]
pipelines:
  grid: [{each: [skip, mdl]}, {cart: {<<: *shallow, min-leaf: {each: [1, 5]}}}]
  tuned: [{cart: {max-depth: {best-of: [0, 2]}}}]
)");
  EXPECT_EQ(pipeline_of(results, "grid[mdl, min-leaf=5]")["steps"].list()[1]["cart"]["max-depth"].integer(), 3);
  EXPECT_THAT(pipeline_of(results, "tuned")["chosen"].texts(), testing::Each("max-depth=2"));
}

TEST(Experiment, TheSavedOneRepeatsTheRun) {
  const Scratch folder;
  folder.output("assay run " + source_path("pipelines/credit.yaml") +
                " --out a && assay run a/experiment.yaml --out b");
  EXPECT_EQ(folder.read("a/scores.csv"), folder.read("b/scores.csv"));
  EXPECT_EQ(folder.read("a/experiment.yaml"), folder.read("b/experiment.yaml"));
}

TEST(Experiment, EveryExampleRuns) {
  const Scratch folder;
  for (const auto& file : std::filesystem::directory_iterator(source_path("pipelines"))) {
    if (file.path().extension() == ".yaml")
      EXPECT_THAT(folder.output("assay run " + file.path().string()), HasSubstr("pipeline")) << file.path();
  }
}

}  // namespace
}  // namespace assay::test
