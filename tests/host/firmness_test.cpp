// Each line of a saved model says how often the folds found its like, and how that did on their test rows.
#include <fmt/format.h>

#include "support/fitting.hpp"

namespace assay::test {
namespace {

class Firmness : public testing::Test, public Scratch {
 protected:
  Value run_on(const std::string& pipeline, const std::string& evaluate = "") const {
    return run(fmt::format("{{data: {{file: t.csv, target: y}}, pipelines: {{p: {}}}, evaluate: {{{}}}}}", pipeline,
                           evaluate));
  }

  static Value line_of(const Value& results, const std::string& text) {
    for (const Value& line : pipeline_of(results, "p")["lines"].list()) {
      if (line["text"].text() == text) return line;
    }
    throw Error("there is no line " + text);
  }

  Random random_{1};
};

TEST_F(Firmness, ARealSplitIsAlwaysFoundAndNoiseSeldom) {
  double rows = 0;
  double hits = 0;
  write("t.csv", table("x,n1,n2,n3,n4,y", 1000, [&](std::size_t row) {
          const bool is_low = row % 10 < 3;
          const bool is_yes = random_.uniform() < (is_low ? 0.8 : 0.2);
          rows += is_low;
          hits += is_low && is_yes;
          return fmt::format("{},{},{},{},{},{}", row % 10, random_.uniform(), random_.uniform(), random_.uniform(),
                             random_.uniform(), is_yes ? "yes" : "no");
        }));
  const Value results = run_on("[{cart: {max-depth: 3}}]");
  const Value real = line_of(results, "x <= 2.5");
  EXPECT_EQ(real["found"].number(), 1);
  EXPECT_EQ(real["figure"].text(), "share of yes");
  EXPECT_EQ(real["test_rows"].number(), rows);
  EXPECT_NEAR(real["tested"].number(), hits / rows, 1e-12);
  double least = 1;
  for (const Value& line : pipeline_of(results, "p")["lines"].list()) least = std::min(least, line["found"].number());
  EXPECT_LE(least, 0.5);
}

TEST_F(Firmness, ACoefficientIsEstimatedAgainOnTheTestRows) {
  // The slope is 2 in the first half, which is trained on, and 5 in the second.
  write("t.csv", table("x,y", 200,
                       [](std::size_t row) { return fmt::format("{},{}", row % 10, row % 10 * (row < 100 ? 2 : 5)); }));
  const Value line =
      line_of(run_on("[linear-regression]", "split: {holdout: {test: 0.5, shuffle: false}}, refit: false"), "x");
  EXPECT_NEAR(line["trained"].number(), 2, 1e-9);
  EXPECT_NEAR(line["tested"].number(), 5, 1e-9);
  EXPECT_TRUE(line["found"].is_null());
}

TEST_F(Firmness, ACoefficientForEveryClassIsJudgedByItsContrast) {
  // Both classes get a large coefficient for a column that is far from 0, whatever it tells.
  write("t.csv", table("x,noise,y", 400, [&](std::size_t row) {
          return fmt::format("{},{},c{}", row % 2 + 2 * random_.uniform(), 50 + row / 2 % 5, row % 2);
        }));
  const Value results = run_on("[lda]");
  EXPECT_NEAR(line_of(results, "noise")["trained"].number(), 0, 0.3);
  // The gap between the means over the variance.
  EXPECT_NEAR(std::abs(line_of(results, "x")["trained"].number()), 3, 0.7);
}

TEST_F(Firmness, StandInsAreNamedTogetherAndCountAsAlike) {
  write("t.csv", table("cm,inches,other,y", 300, [&](std::size_t) {
          const double cm = 150 + 40 * random_.uniform();
          return fmt::format("{:.0f},{:.1f},{},{}", cm, cm / 2.54, random_.uniform(),
                             cm + 9 * random_.uniform() > 175 ? "a" : "b");
        }));
  const Value results = run_on("[{cart: {max-depth: 1}}]");
  EXPECT_EQ(to_json(results["tasks"].list()[0]["stand_ins"]), R"([["cm","inches"]])");
  EXPECT_EQ(pipeline_of(results, "p")["lines"].list()[0]["found"].number(), 1);
}

TEST_F(Firmness, IsNotClaimedWithoutTestRows) {
  write("t.csv", table("x,y", 40, [](std::size_t row) { return fmt::format("{},c{}", row, row / 20); }));
  EXPECT_THAT(to_json(run_on("[cart]", "split: none")), Not(HasSubstr("\"lines\"")));
}

}  // namespace
}  // namespace assay::test
