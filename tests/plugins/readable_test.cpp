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
  EXPECT_GE(mean(scores_on_folds("[small-tree]")), 0.892);
  EXPECT_GE(mean(scores_on_folds("[small-rules]")), 0.899);
}

TEST(Readable, TheForestAndTheAdditiveModelLearnAnInteraction) {
  const Sample training = random_sample({.rows = 1500}, 1);
  const Sample test = random_sample({.rows = 1500}, 2);  // Its class is an exclusive or, which is right on 85%.
  for (const char* steps : {"[random-forest]", "[additive]"})
    EXPECT_GT(count_right(fit(steps, training), test), 0.8 * 1500) << steps;
  EXPECT_LT(count_right(fit("[{additive: {pairs: 0}}]", training), test), 0.6 * 1500);
}

}  // namespace
}  // namespace assay::test
