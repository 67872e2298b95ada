#include "support/program.hpp"

namespace assay::test {
namespace {

void expect_left_out(const Scratch& folder, const std::string& cause) {
  const Ending ending = folder.shell("assay plugins --plugins p");
  EXPECT_EQ(ending.status, 0);
  EXPECT_THAT(ending.err, testing::AllOf(HasSubstr("p/odd.so"), HasSubstr(cause)));
  EXPECT_THAT(ending.out, HasSubstr("naive-bayes"));
}

TEST(Loader, NamesALibraryThatCannotBeLoadedAndGoesOn) {
  // The last three would crash if any of their code ran.
  for (const auto& [name, cause] :
       std::vector<std::pair<std::string, std::string>>{{"crashes_on_load", "SIGABRT"},
                                                        {"lacks_symbol", "defined_nowhere"},
                                                        {"no_plugin", "no assay plugin"},
                                                        {"other_abi", "another version of assay's ABI"},
                                                        {"debug_containers", "_GLIBCXX_DEBUG"},
                                                        {"old_strings", "string ABI"}}) {
    const Scratch folder;
    folder.output("mkdir p && cp " + build_path("test-plugins/" + name) + "/*.so p/odd.so");
    expect_left_out(folder, cause);
    folder.output("strip p/odd.so");
    expect_left_out(folder, cause);
  }
}

TEST(Loader, NamesAFileThatIsCutShortOrRepeatsAName) {
  const Scratch folder;
  folder.output("mkdir p && head -c 9000 " + build_path("lib/assay/cart.so") + " > p/odd.so");
  expect_left_out(folder, "cut short");
  folder.output("cp " + build_path("lib/assay/cart.so") + " p/odd.so");
  expect_left_out(folder, "two plugins provide \"cart\"");
}

TEST(Loader, NeverLoadsFromTheCurrentFolder) {
  const Scratch folder;
  folder.output("cp " + build_path("test-plugins/unruly") + "/*.so .");
  EXPECT_THAT(folder.output("ASSAY_PLUGIN_PATH=: assay plugins"), Not(HasSubstr("unruly")));
  EXPECT_THAT(folder.output("ASSAY_PLUGIN_PATH=$PWD assay plugins"), HasSubstr("unruly"));
}

}  // namespace
}  // namespace assay::test
