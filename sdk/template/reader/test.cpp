#include <gtest/gtest.h>

#include <assay/testing.hpp>
#include <fstream>

TEST(MyPlugin, SkipsComments) {
  const std::string path = testing::TempDir() + "my-plugin.txt";
  std::ofstream(path) << "# a comment\nx,y\n1,a\n";
  assay::Context context;
  EXPECT_EQ(assay::testing::create<assay::Reader>("my-plugin")->open(path, context)->header(),
            (std::vector<std::string>{"x", "y"}));
}
