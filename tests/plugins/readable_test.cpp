#include <fmt/format.h>

#include <numeric>

#include "support/fitting.hpp"

namespace assay::test {
namespace {

/// The least errors plus price of any tree, by trying every test at every node.
double least_cost(const Sample& sample, const std::vector<Row>& rows, std::size_t depth, double price,
                  double min_leaf) {
  double least = risk(outcome_of(sample, rows), {}) + price;
  for (std::size_t column = 0; column < sample.inputs.width() && depth > 0; ++column) {
    const Column& cells = sample.inputs[column];
    for (const Row pivot : rows) {
      for (const bool missing_left : {false, true}) {
        std::array<std::vector<Row>, 2> sides;
        for (const Row row : rows)
          sides[(std::isnan(cells[row]) ? missing_left : cells[row] <= cells[pivot]) ? 0 : 1].push_back(row);
        if (std::min(outcome_of(sample, sides[0]).weight, outcome_of(sample, sides[1]).weight) < min_leaf) continue;
        least = std::min(least, least_cost(sample, sides[0], depth - 1, price, min_leaf) +
                                    least_cost(sample, sides[1], depth - 1, price, min_leaf));
      }
    }
  }
  return least;
}

TEST(OptimalTree, CostsWhatBruteForceFinds) {
  for (std::uint64_t seed = 0; seed < 24; ++seed) {
    const std::size_t depth = seed % 4 == 0 ? 3 : 2;
    const Sample sample = random_sample({.rows = depth == 3 ? 16U : 36U,
                                         .numeric = 2,
                                         .nominal = 0,
                                         .classes = 2 + seed % 2,
                                         .values = 40,
                                         .missing = seed % 3 == 0 ? 0.15 : 0,
                                         .weighted = seed % 5 < 2},
                                        seed);
    const double price = 0.7 * (seed % 3);
    const std::size_t min_leaf = seed % 7 == 0 ? 3 : 1;
    const Model model =
        fit(fmt::format("[{{optimal-tree: {{max-depth: {}, leaf-price: {}, min-leaf: {}}}}}]", depth, price, min_leaf),
            sample);
    const Predictions answers = predict(model, sample.inputs);
    double cost = price * size_of(model);
    for (Row row = 0; row < sample.rows(); ++row)
      cost += answers.values[row] == sample.target[row] ? 0 : sample.weight(row);
    EXPECT_NEAR(cost, least_cost(sample, rows_where({}, sample.inputs, 0, sample.rows()), depth, price, min_leaf), 1e-9)
        << seed;
    EXPECT_THAT(to_text(model), HasSubstr("It is proved"));
  }
}

TEST(OptimalTree, OutOfTimeIsNoWorseThanGreedyAndSaysSo) {
  const Sample sample = load(data_path("diabetes"));
  const Model model = fit("[{optimal-tree: {max-depth: 5, time-limit: 0}}]", sample);
  EXPECT_THAT(to_text(model), HasSubstr("not proved"));
  EXPECT_GE(count_right(model, sample), count_right(fit("[{cart: {max-depth: 5}}]", sample), sample));
}

TEST(Readable, SmallModelsAreAsAccurateAsC50) {
  const std::vector<std::string> sets{"iris",     "wine",     "glass",       "heart-c", "vote",
                                      "breast-w", "diabetes", "tic-tac-toe", "credit-g"};
  for (const auto& [steps, peer] : {std::pair("[small-tree]", "c50_tree"), std::pair("[small-rules]", "c50_rules")}) {
    std::vector<double> theirs;
    for (const std::string& set : sets) theirs.push_back(reference("accuracy")[set][peer]["score"].number());
    EXPECT_GE(mean(scores_on_folds(steps, "accuracy", sets)), mean(theirs)) << steps;
  }
}

TEST(Readable, TheForestAndTheAdditiveModelLearnAnInteraction) {
  const Sample training = random_sample({.rows = 1500}, 1);
  const Sample test = random_sample({.rows = 1500}, 2);  // Its class is an exclusive or, which is right on 85%.
  for (const char* steps : {"[random-forest]", "[additive]"})
    EXPECT_GT(count_right(fit(steps, training), test), 0.8 * 1500) << steps;
  EXPECT_LT(count_right(fit("[{additive: {pairs: 0}}]", training), test), 0.6 * 1500);
}

const std::vector<std::string> flagships{"small-formula", "small-rules", "small-tree", "additive", "boosted-trees"};

TEST(Flagships, ObeyMonotoneDirectionsAgainstTheData) {
  for (const std::size_t classes : {0, 2}) {
    Sample sample = random_sample({.rows = 400, .classes = classes, .missing = 0.05}, 1);
    sample.positive = classes == 2 ? 1 : 0;
    sample.monotone = {{"x0", classes == 2 ? 1 : -1}};
    for (const std::string& name : flagships) {
      const Model model = fit("[" + name + "]", sample);
      std::vector<double> last(sample.rows(), -infinity);
      for (int x = -10; x < 140; x += 3) {
        Table table = sample.inputs;
        table.columns[0] = Column::of_numbers("x0", std::vector<double>(sample.rows(), x));
        const Predictions answers = predict(model, table);
        for (std::size_t row = 0; row < sample.rows(); ++row) {
          const double now = classes == 2 ? answers.probabilities_of(row)[1] : -answers.values[row];
          ASSERT_GE(now, last[row] - 1e-12) << name << " at " << x;
          last[row] = now;
        }
      }
    }
  }
}

TEST(Flagships, KeepToTheirLimitsAndShowTheirCurves) {
  const Sample sample = load(data_path("credit-g"));
  for (const char* steps : {"[{small-formula: {max-terms: 6}}]", "[{small-rules: {max-rules: 6}}]",
                            "[{small-tree: {max-leaves: 6}}]", "[{additive: {max-terms: 6}}]"}) {
    const Model model = fit(steps, sample);
    EXPECT_THAT(size_of(model), testing::AllOf(testing::Gt(1), testing::Le(6))) << steps;
    const Summary& curve = summary_of(model, "Score against length, on the training rows");
    EXPECT_NEAR(curve.rows.back()[0].number(), length_of(model), 1) << steps;
  }
}

TEST(SmallFormula, FindsAPlantedSlopeAndInteraction) {
  Random random(1);
  const Sample sample = sample_from(table("age,noise,region,y", 3000, [&](std::size_t) {
    const std::size_t age = 20 + random.below(40);
    const std::size_t region = random.below(5);
    const double y = 0.1 * std::max(0.0, age - 40.0) + (region == 2 && age <= 30 ? 2 : 0) + random.uniform();
    return fmt::format("{},{},r{},{}", age, random.uniform(), region, y);
  }));
  const std::string text = to_text(fit("[small-formula]", sample));
  EXPECT_THAT(text, testing::AllOf(HasSubstr("times above(age, 40)"), HasSubstr("age <= 30.5"),
                                   HasSubstr("region = r2"), Not(HasSubstr("noise"))));
}

TEST(SmallTree, RanksARareClassThatNoLeafPredicts) {
  Random random(1);
  const Sample sample = sample_from(table("x,y", 4000, [&](std::size_t row) {
    return fmt::format("{},{}", row % 100, random.uniform() < (row % 100 < 30 ? 0.15 : 0.02) ? "yes" : "no");
  }));
  EXPECT_THAT(to_text(fit("[{small-tree: {max-leaves: 2}}]", sample)), HasSubstr("x <= 29.5"));
}

TEST(PrunedTrees, AreNeverCertain) {
  const Sample sample = load(data_path("iris"));
  for (const std::string pruner : {"cost-complexity", "error-based", "reduced-error", "max-leaves"})
    EXPECT_GT(std::ranges::min(predict(fit("[cart, " + pruner + "]", sample), sample.inputs).probabilities), 0)
        << pruner;
}

}  // namespace
}  // namespace assay::test
