#include <regex>

#include "support/fitting.hpp"

namespace assay::test {
namespace {

std::vector<std::string> bundled_libraries() {
  std::vector<std::string> names;
  for (const auto& file : std::filesystem::directory_iterator(build_path("lib/assay")))
    names.push_back(file.path().stem());
  return names;
}

class Bundled : public testing::TestWithParam<std::string> {};

TEST_P(Bundled, PassesEveryCheck) {
  EXPECT_THAT(Scratch().output("assay check " + build_path("lib/assay/" + GetParam() + ".so")),
              Not(HasSubstr("FAILED")));
}

INSTANTIATE_TEST_SUITE_P(Check, Bundled, testing::ValuesIn(bundled_libraries()),
                         [](const auto& library) { return library.param; });

TEST(Check, CatchesEveryFaultyAlgorithmAndSaysHowToRepeatIt) {
  const Scratch folder;
  const std::string library = build_path("test-plugins/faulty/test_faulty.so");
  const std::vector<std::string> names = host::Catalog({library}).names(host::all_kinds());
  ASSERT_EQ(names.size(), 18);
  for (const std::string& name : names) {
    if (name == "opaque-mean") continue;
    const std::string title = name + "/" + name.substr(name.find('-') + 1);
    const Ending ending = folder.shell("assay check " + library + " --only " + title);
    EXPECT_EQ(ending.status, 1) << name << ending.err;
    EXPECT_THAT(ending.out,
                testing::AllOf(HasSubstr("FAILED  " + title), HasSubstr("--only " + title + " --in-process")));
  }
}

TEST(Opaque, IsCheckedEvaluatedSavedAndPredictsWithItsPlugin) {
  const Scratch folder;
  const std::string plugins = build_path("test-plugins/faulty");
  folder.output("assay check " + plugins + "/test_faulty.so --only opaque-mean");
  folder.write("t.csv", "x,y\n1,0.5\n2,1.5\n3,4\n");
  folder.run("{data: {file: t.csv, target: y}, pipelines: {p: [equal-width, opaque-mean]}}", "--plugins " + plugins);
  EXPECT_EQ(folder.output("assay predict out/t/p.model.json t.csv --plugins " + plugins), "prediction\n2\n2\n2\n");
  EXPECT_THAT(folder.refusal("assay predict out/t/p.model.json t.csv"), HasSubstr("needs the plugin"));
}

}  // namespace
}  // namespace assay::test
