#include <gtest/gtest.h>

#include <assay/testing.hpp>

using namespace assay::testing;

TEST(MyPlugin, TestsOnHalfOfTheRows) {
  assay::Context context;
  const auto splits = create<assay::Resampler>("my-plugin")->split(sample_of("x,y\n1,a\n2,a\n3,b\n4,b"), {}, context);
  ASSERT_EQ(splits.size(), 5);
  EXPECT_EQ(splits[0].test.size(), 2);
}
