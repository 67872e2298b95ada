#include <gtest/gtest.h>

#include <assay/testing.hpp>

using namespace assay::testing;

TEST(MyPlugin, AveragesTheProbabilitiesOfTheActualClasses) {
  const assay::Predictions predictions(2, 2);
  std::ranges::copy(std::vector{1.0, 0.0, 0.5, 0.5}, predictions.probabilities.begin());
  EXPECT_EQ(create<assay::Metric>("my-plugin")->score({}, sample_of("x,y\n1,a\n2,b"), predictions), 0.75);
}
