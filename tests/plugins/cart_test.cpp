#include <fmt/format.h>

#include <assay/model_file.hpp>
#include <numeric>
#include <set>

#include "base/threads.hpp"
#include "support/fitting.hpp"

namespace assay::test {
namespace {

double impurity(const Sample& sample, const std::vector<Row>& rows) {
  const Outcome outcome = outcome_of(sample, rows);
  double cost = outcome.classes.empty() ? outcome.squares : outcome.weight;
  for (const double weight : outcome.classes) cost -= weight * weight / outcome.weight;
  return cost;
}

/// Every cut or subset of the column, with the missing cells on either side.
std::vector<Condition> all_tests(const Column& column, std::size_t index, const std::vector<Row>& rows) {
  std::vector<Condition> tests;
  std::set<double> values;
  for (const Row row : rows) {
    if (column.is_numeric() && !std::isnan(column[row]) && values.insert(column[row]).second)
      tests.push_back(Condition::at_most(index, column[row]));
  }
  for (unsigned subset = 1; subset < 1U << column.level_count(); ++subset) {
    tests.push_back(Condition::among(index, {}));
    for (Code level = 0; level < column.level_count(); ++level) {
      if ((subset >> level & 1U) != 0) tests.back().levels.push_back(level);
    }
  }
  for (std::size_t i = 0, count = tests.size(); i < count; ++i) tests.emplace_back(Condition(tests[i])).missing = true;
  return tests;
}

/// The least impurity that any split of the rows leaves; infinite when there is none.
double naive_best(const Sample& sample, const std::vector<Row>& rows, double min_leaf) {
  double best = infinity;
  for (std::size_t column = 0; column < sample.inputs.width(); ++column) {
    for (const Condition& test : all_tests(sample.inputs[column], column, rows)) {
      std::array<std::vector<Row>, 2> sides;
      for (const Row row : rows) sides[test.holds(sample.inputs, row) ? 0 : 1].push_back(row);
      if (outcome_of(sample, sides[0]).weight < min_leaf || outcome_of(sample, sides[1]).weight < min_leaf) continue;
      best = std::min(best, impurity(sample, sides[0]) + impurity(sample, sides[1]));
    }
  }
  return best;
}

void expect_naive_splits(const Sample& sample, std::size_t min_leaf, std::size_t depth) {
  const Model model = fit(fmt::format("[{{cart: {{min-leaf: {}, max-depth: {}}}}}]", min_leaf, depth), sample);
  const Tree& tree = std::get<Tree>(model.form);
  const Table inputs = align(model, sample.inputs);
  std::vector<std::vector<Row>> rows(tree.nodes.size());
  std::vector<std::size_t> depths(tree.nodes.size());
  rows[0].resize(sample.rows());
  std::iota(rows[0].begin(), rows[0].end(), 0);
  for (std::size_t i = 0; i < tree.nodes.size(); ++i) {
    ASSERT_EQ(tree.nodes[i].outcome.rows, rows[i].size());
    double found = tree.nodes[i].is_leaf() ? infinity : 0;
    for (const std::size_t child : tree.nodes[i].children) {
      std::ranges::copy_if(rows[i], std::back_inserter(rows[child]),
                           [&](Row row) { return tree.nodes[child].test.holds(inputs, row); });
      found += impurity(sample, rows[child]);
      depths[child] = depths[i] + 1;
    }
    const bool stops = depths[i] == depth || is_pure(outcome_of(sample, rows[i]));
    ASSERT_THAT(found, testing::DoubleNear(stops ? infinity : naive_best(sample, rows[i], min_leaf), 1e-7))
        << "node " << i;
  }
}

TEST(Cart, SplitsEveryNodeAsWellAsANaiveSearch) {
  for (std::uint64_t seed = 0; seed < 48; ++seed) {
    SCOPED_TRACE(seed);
    const Shape shape{.rows = 40 + 5 * seed,
                      .classes = std::array<std::size_t, 3>{0, 2, 3}[seed % 3],
                      .values = seed % 2 == 0 ? 1000U : 6U,
                      .levels = 3,
                      .missing = seed % 4 < 2 ? 0 : 0.15,
                      .weighted = seed % 8 < 4};
    expect_naive_splits(random_sample(shape, seed), 5 + seed % 5, 4);
  }
}

TEST(Cart, GrowsOneTreeOnAnyThreadsAndVectors) {
  const Scratch folder;
  Random random(1);
  folder.write("t.csv", table("a,b,c,y", 30000, [&](std::size_t) {
                 const double a = random.uniform();
                 return fmt::format("{},{},v{},{}", a, random.below(300), random.below(7),
                                    a + random.uniform() > 1 ? "p" : "n");
               }));
  folder.write("e.yaml", "{data: {file: t.csv, target: y}, pipelines: {p: [cart]}, evaluate: {split: none}}");
  folder.output(
      "assay run e.yaml --out a --threads 1 && assay run e.yaml --out b --threads 3 && ASSAY_VECTORS=avx2 assay run "
      "e.yaml --out c && ASSAY_VECTORS=none assay run e.yaml --out d");
  for (const std::string other : {"b", "c", "d"})
    EXPECT_TRUE(folder.read("a/t/p.model.json") == folder.read(other + "/t/p.model.json")) << other;
}

/// The reference outline has each inner node as "|--- name <= cut", in the order of ours.
void expect_same_splits(const Model& model, const Value& outline, const Sample& sample) {
  const Tree& tree = std::get<Tree>(model.form);
  const Table inputs = align(model, sample.inputs);
  const std::vector<std::size_t> parents = parents_of(tree);
  std::vector<std::string> lines = outline.texts();
  std::erase_if(lines, [](const std::string& line) { return line.find(" <= ") == std::string::npos; });
  ASSERT_EQ(count_leaves(tree), lines.size() + 1);
  auto line = lines.begin();
  for (const std::size_t node : preorder(tree)) {
    if (tree.nodes[node].is_leaf()) continue;
    const Condition& test = tree.nodes[tree.nodes[node].children[0]].test;
    ASSERT_THAT(*line, HasSubstr("- " + inputs[test.column].name() + " <= "));
    const double cut = std::stod(line->substr(line->find("<=") + 2));
    for (const Row row : rows_where(path_to(tree, parents, node), inputs, 0, inputs.rows))
      ASSERT_EQ(test.holds(inputs, row), inputs[test.column][row] <= cut) << *line;
    ++line;
  }
}

TEST(Cart, HasScikitLearnsTreesAndRpartsPruningPaths) {
  for (const Value all = reference("cart"); const auto& [name, known] : all["cases"].map()) {
    SCOPED_TRACE(name);
    const Sample sample = load(input_of(known));
    const std::string cart = fmt::format("{{cart: {{min-leaf: {}}}}}", known["min_leaf"].integer());
    expect_same_splits(fit("[" + cart + "]", sample), known["full_tree"], sample);
    const Model pruned = fit("[" + cart + ", {cost-complexity: {alpha: 0}}]", sample);
    const auto& path = summary_of(pruned, "Cost-complexity").rows;
    ASSERT_EQ(path.size(), known["rpart"]["alpha"].list().size());
    for (std::size_t i = 0; i < path.size(); ++i) {
      const Value::List& row = path[path.size() - 1 - i];
      EXPECT_EQ(row[0].number(), known["rpart"]["leaves"].list()[i].number());
      EXPECT_THAT(row[1].number(), Agrees(known["rpart"]["alpha"].list()[i].number()));
      EXPECT_THAT(row[2].number(), Agrees(known["rpart"]["risk"].list()[i].number()));
    }
  }
}

TEST(Cart, PrunedIsAsAccurateAsRpart) { EXPECT_GE(mean(scores_on_folds("[cart, cost-complexity]")), 0.873); }

TEST(Cart, SeparatesValuesThatAFloatWouldNot) {
  EXPECT_THAT(to_text(fit("[cart]", sample_from("day,y\n20240103,a\n20240104,b\n20240103,a\n"))),
              HasSubstr("day = 20240104: b"));
  EXPECT_THAT(to_text(fit("[cart]", sample_from("x,y\n0.1234561,a\n0.1234564,b\n0,a\n"))),
              HasSubstr("x <= 0.1234562: a"));
}

TEST(Cart, LearnsFromWhetherACellIsMissing) {
  EXPECT_THAT(to_text(fit("[cart]", sample_from("x,y\n1,a\n2,a\n3,a\nNA,b\nNA,b\n"))), HasSubstr("x is missing: b"));
}

TEST(Cart, UsesTheEarlierOfTwoEqualColumns) {
  EXPECT_EQ(fit("[cart]", sample_from("a,b,y\n1,1,p\n2,2,p\n3,3,q\n")).columns.at(0)->name, "a");
}

TEST(Cart, ListsNoCategoryThatCannotReachANode) {
  const std::string text = to_text(fit("[cart]", sample_from("x,y\na,p\na,p\na,p\na,p\nb,q\nb,q\nc,r\n")));
  EXPECT_THAT(text, HasSubstr("|   x = c: r"));
  EXPECT_THAT(text, HasSubstr("|   x != c: q"));
}

TEST(Cart, ASubsetSearchPaysForTheSubsetsThatItTried) {
  Random random(1);
  const Sample sample = sample_from(table("noise,hint,y", 20000, [&](std::size_t) {
    const std::size_t y = random.below(5);
    return fmt::format("n{},h{},c{}", random.below(5000), random.uniform() < 0.45 ? y : (y + 1 + random.below(4)) % 5,
                       y);
  }));
  EXPECT_EQ(fit("[{cart: {max-depth: 1}}]", sample).columns.at(0)->name, "hint");
}

}  // namespace
}  // namespace assay::test
