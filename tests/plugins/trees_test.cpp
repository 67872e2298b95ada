#include <fmt/format.h>

#include <assay/kit/pruning.hpp>
#include <assay/predict.hpp>
#include <regex>
#include <set>

#include "support/fitting.hpp"

namespace assay::test {
namespace {

using testing::AllOf;

/// Each node as its depth, its column, its value and a leaf's class.
std::multiset<std::string> outline(const std::string& text) {
  const std::regex line(R"(((?:\| +)*)(\S+) (?:= (\S+?)|.*?\[(\S+)\])(: \S+)?(?: \(.*)?\n)");
  std::multiset<std::string> nodes;
  for (auto match = std::sregex_iterator(text.begin(), text.end(), line); match != std::sregex_iterator(); ++match) {
    nodes.insert(fmt::format("{} {} {}{}{}", std::ranges::count(match->str(1), '|'), match->str(2), match->str(3),
                             match->str(4), match->str(5)));
  }
  return nodes;
}

TEST(Routing, AgreesWithTheTestsOneByOneAlsoWhileATreeIsBeingPruned) {
  for (const auto& [numeric, nominal] : {std::pair(3U, 0U), {2, 2}, {0, 4}}) {
    const Sample sample = random_sample({.rows = 1000, .numeric = numeric, .nominal = nominal, .missing = 0.1}, 3);
    const Model model = fit("[cart]", sample);
    const Table table = align(model, sample.inputs);
    Tree tree = std::get<Tree>(model.form);
    for (std::size_t node = 5; node < tree.nodes.size(); node += 7) tree.nodes[node].children.clear();
    ASSERT_LT(preorder(tree).size(), tree.nodes.size());
    const Buffer<std::uint32_t> leaves = leaves_of(tree, table, Context());
    for (std::size_t row = 0; row < table.rows; ++row) {
      std::size_t node = 0;
      while (!tree.nodes[node].is_leaf())
        node = child_for(tree, node, table[tree.nodes[tree.nodes[node].children[0]].test.column][row]);
      ASSERT_EQ(leaves[row], node);
    }
  }
}

TEST(Id3, GrowsWekasTrees) {
  for (const Value all = reference("id3"); const auto& [name, known] : all["cases"].map()) {
    const Model model = fit("[id3]", load(data_path(name)));
    const std::multiset<std::string> theirs = outline(join(known["tree"].texts(), "\n") + "\n");
    EXPECT_EQ(theirs.size() + 1, known["nodes"].integer());
    EXPECT_EQ(outline(form_text(std::get<Tree>(model.form), model)), theirs);
  }
}

TEST(Id3, TakesTheFirstColumnThatYouNameAndSaysWhenColumnsTied) {
  const std::string text = to_text(fit("[{id3: {first: x6}}]", load(data_path("faces"))));
  EXPECT_THAT(text, AllOf(HasSubstr("x6 = 0\n|   x10 = 0: 2 (4 rows"),
                          HasSubstr("At the root, x2, x3, x6, x7, x10, x11, x14, x15 tied.")));
}

TEST(C45, WithItsPrunerIsJ48) {
  for (const auto& [name, leaves, errors] :
       std::vector<std::tuple<std::string, int, int>>{{"iris", 5, 3}, {"diabetes", 20, 122}, {"glass", 26, 13}}) {
    const Sample sample = load(data_path(name));
    const Model model = fit("[c45, error-based]", sample);
    EXPECT_EQ(size_of(model), leaves) << name;
    EXPECT_EQ(sample.rows() - count_right(model, sample), errors) << name;
  }
  EXPECT_GE(mean(scores_on_folds("[c45, error-based]")), 0.88);
}

TEST(BayesianTree, IsAccurateWithoutAPruner) { EXPECT_GE(mean(scores_on_folds("[bayesian-tree]")), 0.873); }

/// K2 gives two pure leaves of 3 rows the likelihood (1/4)^2, and their parent 3! 3! / 7!: odds of 8.75 to 1.
TEST(BayesianTree, SplitsExactlyWhenTheOddsBeatThePenalty) {
  const Sample sample = sample_from("x,y\nu,a\nu,a\nu,a\nv,b\nv,b\nv,b\n");
  EXPECT_EQ(size_of(fit("[{bayesian-tree: {score: k2, min-leaf: 1, complexity-penalty: 0.885}}]", sample)), 2);
  EXPECT_EQ(size_of(fit("[{bayesian-tree: {score: k2, min-leaf: 1, complexity-penalty: 0.886}}]", sample)), 1);
}

TEST(Trees, KeepTheirLimits) {
  for (const std::string trainer : {"id3: {", "cart: {", "c45: {subsets: true, ",
                                    "bayesian-tree: {splits: complete, complexity-penalty: 0, prior: 50, "}) {
    const Sample sample = random_sample({.rows = 900, .classes = 3, .levels = 30, .missing = 0.1}, 1);
    const Model model = fit("[equal-frequency, {" + trainer + "min-leaf: 25, max-depth: 2}}]", sample);
    const Tree& tree = std::get<Tree>(model.form);
    const std::vector<std::size_t> parents = parents_of(tree);
    EXPECT_GT(tree.nodes.size(), 3) << trainer;
    for (std::size_t node = 0; node < tree.nodes.size(); ++node) {
      EXPECT_GE(tree.nodes[node].outcome.rows, 25) << trainer;
      EXPECT_EQ(parents[parents[node]], 0) << trainer;
    }
    EXPECT_EQ(size_of(fit("[{" + trainer + "min-gain: 2}}]", sample)), 1) << trainer;
  }
}

TEST(Trees, LearnExclusiveOr) {
  const Sample sample = sample_from(table(
      "a,b,y", 90, [](std::size_t i) { return fmt::format("{},{},c{}", i % 3, i / 3 % 3, (i % 3 + i / 3 % 3) % 3); }));
  for (const char* steps : {"[id3]", "[cart]"}) EXPECT_EQ(count_right(fit(steps, sample), sample), 90) << steps;
}

TEST(Pruners, KeepEveryNodesCountTrueAndNeverGrowATree) {
  for (std::uint64_t seed = 0; seed < 12; ++seed) {
    const Sample sample =
        random_sample({.rows = 300, .classes = 3, .levels = 9, .missing = 0.03, .weighted = seed % 2 == 0}, seed);
    const std::string trainer = std::array{"cart", "c45", "id3"}[seed % 3];
    for (const std::string pruner : {"error-based", "reduced-error", "cost-complexity", "max-leaves", "shrink"}) {
      const Model model = fit("[" + trainer + ", " + pruner + "]", sample);
      const Tree& tree = std::get<Tree>(model.form);
      const auto rows = kit::rows_by_leaf(tree, align(model, sample.inputs), Context());
      for (std::size_t node = 0; node < rows.size(); ++node) {
        if (tree.nodes[node].is_leaf())
          ASSERT_EQ(tree.nodes[node].outcome.classes, outcome_of(sample, rows[node]).classes)
              << trainer << " " << pruner;
      }
      const Value::List& sizes = summary_of(model, "Pruning").rows.at(0);
      EXPECT_EQ(sizes[1].integer(), size_of(fit("[" + trainer + "]", sample)));
      EXPECT_LE(sizes[2].integer(), sizes[1].integer());
    }
  }
}

/// The leaves and errors of every subtree of a node.
std::set<std::pair<std::size_t, double>> all_subtrees(const Tree& tree, std::size_t node) {
  std::set<std::pair<std::size_t, double>> found;
  if (!tree.nodes[node].is_leaf()) found.emplace(0, 0);
  for (const std::size_t child : tree.nodes[node].children) {
    for (const auto& [leaves, errors] : std::exchange(found, {})) {
      for (const auto& more : all_subtrees(tree, child)) found.emplace(leaves + more.first, errors + more.second);
    }
  }
  found.emplace(1, risk(tree.nodes[node].outcome, {}));
  return found;
}

TEST(MaxLeaves, KeepsTheBestSubtreeWithinItsBudget) {
  const Sample sample = random_sample({.rows = 150, .numeric = 0, .nominal = 3, .classes = 3, .levels = 3}, 2);
  const auto subtrees = all_subtrees(std::get<Tree>(fit("[id3]", sample).form), 0);
  for (std::size_t budget = 1; budget < 20; ++budget) {
    double least = infinity;
    for (const auto& [leaves, errors] : subtrees) least = leaves <= budget ? std::min(least, errors) : least;
    const Model model = fit(fmt::format("[id3, {{max-leaves: {{leaves: {}}}}}]", budget), sample);
    EXPECT_LE(size_of(model), budget);
    EXPECT_EQ(sample.rows() - count_right(model, sample), least);
  }
}

TEST(Shrink, HalvesTheEffectOfASplitAsLargeAsItsStrength) {
  const Sample sample = sample_from("x,y\n0,0.5\n0,0.5\n1,8.5\n1,8.5\n");
  EXPECT_EQ(predict(fit("[cart, {shrink: {strength: 4}}]", sample), sample.inputs).values[0], 2.5);
}

TEST(Pruners, KeepTheSplitsThatFindACostlyRareClass) {
  Random random(1);
  const Sample sample =
      sample_from(table("x,z,y", 6000,
                        [&](std::size_t) {
                          const std::size_t x = random.below(10);
                          return fmt::format("{},{},{}", x, random.below(4),
                                             random.uniform() < (x == 9 ? 0.25 : 0.005) ? "bad" : "good");
                        }),
                  "costs: {bad: {good: 20}}");
  for (const std::string steps : {"[cart, cost-complexity]", "[c45, error-based]", "[cart, reduced-error]",
                                  "[cart, {max-leaves: {leaves: 2}}]"}) {
    const Model model = fit(steps, sample);
    EXPECT_THAT(exported(model, "if-then"), HasSubstr("x > 8.5 then y = bad")) << steps;
    const Predictions predictions = predict(model, sample.inputs);
    double expected = 0;
    for (std::size_t row = 0; row < sample.rows(); ++row)
      expected += predictions.probabilities_of(row)[sample.positive];
    EXPECT_NEAR(expected / model.outcome.classes[sample.positive], 1, 0.03) << steps;  // But for the smoothing.
  }
}

TEST(ModelTree, FindsTwoJoinedLines) {
  const Model model = fit("[model-tree, m5]", load(source_path("pipelines/data/two-lines.csv")));
  ASSERT_EQ(size_of(model), 2);
  EXPECT_NEAR(std::get<Tree>(model.form).nodes[1].test.high, 3, 0.1);
  EXPECT_LT(predict(model, {{Column::of_numbers("x", std::vector{1000.0})}, 1}).values[0], 5);
}

TEST(ModelTree, WithoutDepthIsLinearRegression) {
  const Sample sample = load(data_path("auto-mpg"));
  const Predictions tree = predict(fit("[{model-tree: {max-depth: 0}}]", sample), sample.inputs);
  const Predictions line = predict(fit("[linear-regression]", sample), sample.inputs);
  for (std::size_t row = 0; row < sample.rows(); ++row) EXPECT_THAT(tree.values[row], Agrees(line.values[row], 12));
}

TEST(ModelTree, IsNoWorseThanM5P) {
  const std::vector<std::string> sets{"cpu", "auto-mpg", "abalone"};
  const std::vector<double> ours = scores_on_folds("[model-tree, m5]", "rmse", sets);
  double ratio = 1;
  for (std::size_t i = 0; i < sets.size(); ++i)
    ratio *= ours[i] / reference("accuracy")[sets[i]]["weka_m5p"]["score"].number();
  EXPECT_LE(ratio, 1);
}

TEST(Exports, MergeTheBoundsOfAPath) {
  const Model model = fit("[cart]", sample_from("x,y\n1,a\n3,b\n3,b\n5,a\n"));
  EXPECT_THAT(exported(model, "if-then"),
              HasSubstr("If 2 < x <= 4 then y = b  (2 rows, precision 100%, completeness 100%, lift 2"));
  EXPECT_THAT(exported(model, "rules"), HasSubstr("2 < x <= 4,b,2,2,1,1,2,0.16666666666666"));
}

TEST(Exports, DrawUsersTextAsText) {
  const std::string svg = exported(fit("[cart]", sample_from("<b>,y\n1,</script>\n2,a&\\N\n")), "svg");
  EXPECT_THAT(svg, AllOf(HasSubstr("&lt;b&gt; = 1"), HasSubstr("&lt;/script&gt;"), HasSubstr("a&amp;\\N"),
                         Not(HasSubstr("</script>"))));
}

TEST(Baskets, BothLayoutsGiveOneTable) {
  for (const char* text :
       {"milk,bread\nbread\ntea,milk\n", "transaction,item\n1,milk\n1,bread\n2,bread\n3,tea\n3,milk\n",
        "1;milk\n1;bread\n2;bread\n3;tea\n3;milk\n"}) {
    const Sample sample = sample_from(text, "reader: baskets, target: tea");
    EXPECT_EQ(exported(fit("[cart]", sample), "if-then").substr(0, 45), "If bread = yes then tea = no  (2 rows, precis")
        << text;
  }
}

TEST(Baskets, ThePlantedPairsAreTheStrongestLinks) {
  const Scratch folder;
  folder.output("assay run --out out " + source_path("pipelines/baskets.yaml"));
  const Value results = parse_json(folder.read("out/results.json"));
  std::set<std::string> items;
  for (const Value& link : std::span(results["links"].list()).first(6))
    items.insert(std::min(link["from"].text(), link["to"].text()) + "+" +
                 std::max(link["from"].text(), link["to"].text()));
  EXPECT_THAT(items, testing::ElementsAre("beer+crisps", "bread+butter", "pasta+tomato sauce"));
}

}  // namespace
}  // namespace assay::test
