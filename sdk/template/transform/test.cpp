#include <gtest/gtest.h>

#include <assay/testing.hpp>

using namespace assay::testing;

TEST(MyPlugin, CutsAtTheMean) {
  assay::Context context;
  const assay::Recipe recipe = create<assay::Transform>("my-plugin")->fit(sample_of("x,y\n1,a\n2,a\n9,b"), context);
  EXPECT_EQ(std::get<assay::Bins>(recipe.columns[0]).cuts, std::vector{4.0});
}
