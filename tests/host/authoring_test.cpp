#include "support/program.hpp"

namespace assay::test {
namespace {

/// Runs the commands that `assay new` prints.
constexpr const char* follow = " | sed -n 's/^  //p' > steps && bash -e steps";

class Authoring : public testing::TestWithParam<std::string> {};

TEST_P(Authoring, ANewPluginBuildsRunsAndPassesItsTests) {
  const std::string said = Scratch().output(" assay new fresh-idea --kind " + GetParam() + follow);
  EXPECT_THAT(said,
              testing::AllOf(HasSubstr("100% tests passed"), HasSubstr("ok      fresh-idea/"), HasSubstr("pipeline")));
}

INSTANTIATE_TEST_SUITE_P(New, Authoring,
                         testing::Values("reader", "transform", "trainer", "pruner", "resampler", "metric", "exporter"),
                         [](const auto& kind) { return kind.param; });

TEST(NewCommand, NeverOverwrites) {
  const Scratch folder;
  folder.write("mine/notes", "");
  EXPECT_THAT(folder.refusal("assay new mine"), HasSubstr("already there"));
  EXPECT_THAT(folder.refusal("assay new cart"), HasSubstr("taken"));
}

TEST(Packaging, TheDebWorksWhereverItIsUnpackedAndServesAClangPlugin) {
  const Scratch folder;
  folder.output("cpack --config " + build_path("CPackConfig.cmake") +
                " -B packages && dpkg-deb -x packages/*.deb moved && tar tf packages/*.tar.gz | grep -q man1/assay.1");
  EXPECT_THAT(folder.output("dpkg-deb -f packages/*.deb Depends"),
              testing::AllOf(HasSubstr("libyaml-cpp"), HasSubstr("libtbb")));
  EXPECT_EQ(folder
                .shell("grep -rl -e " + source_path("") +
                       " moved/usr/lib/cmake; ldd moved/usr/bin/assay moved/usr/lib/assay/* | grep " + build_path(""))
                .out,
            "");
  EXPECT_THAT(folder.output(std::string("export PATH=$PWD/moved/usr/bin:$PATH CXX=" ASSAY_AUTHORS_COMPILER
                                        "; assay new fresh-idea") +
                            follow),
              testing::AllOf(HasSubstr(ASSAY_AUTHORS_COMPILER), HasSubstr("  fresh-idea  ")));
  EXPECT_EQ(folder.output("source moved/usr/share/bash-completion/completions/assay; COMP_WORDS=(assay export --as "
                          "if); COMP_CWORD=3; _assay; echo $COMPREPLY"),
            "if-then\n");
}

}  // namespace
}  // namespace assay::test
