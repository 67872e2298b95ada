#include <gtest/gtest.h>

#include <assay/testing.hpp>
#include <sstream>

using namespace assay::testing;

TEST(MyPlugin, WritesALeafOnALine) {
  const assay::Sample sample = sample_of("x,y\n1,a\n2,a\n3,b");
  assay::Model model{assay::Tree{{{.outcome = outcome_of(sample)}}}};
  frame(model, sample);
  std::ostringstream text;
  create<assay::Exporter>("my-plugin")->write(model, text);
  EXPECT_EQ(text.str(), "always => a\n");
}
