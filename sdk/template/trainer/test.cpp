#include <gtest/gtest.h>

#include <assay/testing.hpp>

using namespace assay::testing;

TEST(MyPlugin, FindsAnObviousCut) {
  const assay::Sample sample = sample_of("x,y\n1,low\n2,low\n8,high\n9,high");
  const assay::Model model = train(*create<assay::Trainer>("my-plugin"), sample);
  EXPECT_EQ(size_of(model), 2);
  EXPECT_EQ(predict(model, sample.inputs).values[3], sample.target[3]);
}
