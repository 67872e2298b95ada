#include <gtest/gtest.h>

#include <assay/kit/grower.hpp>
#include <assay/testing.hpp>

using namespace assay;

TEST(MyPlugin, CutsOnlyTheSmallNodes) {
  const Sample sample = assay::testing::sample_of("x,y\n1,a\n2,a\n3,b\n4,c");
  Context context;
  const Model full{kit::grow(sample, kit::BinarySplits(kit::gini(), 1), {}, context)};
  const auto pruner = assay::testing::create<Pruner>("my-plugin", {{"min-rows", 3}});
  EXPECT_EQ(size_of(pruner->prune(full, sample, {}, context)), 2);
}
