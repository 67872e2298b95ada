#include <fmt/format.h>

#include <regex>

#include "support/fitting.hpp"

namespace assay::test {
namespace {

std::string on_iris(const std::string& rest) {
  return "data: {file: " + data_path("iris") + ", target: class}\n" + rest;
}
std::string unruly() { return " --plugins " + build_path("test-plugins/unruly"); }

/// Every file of the results that holds no time.
std::string fingerprint(const Scratch& folder, const std::string& out) {
  return folder.output(fmt::format("cd {} && cat *.csv */*.csv */*.json && grep -v _seconds results.json", out));
}

TEST(Run, ABadPluginCostsOnlyItsPipeline) {
  const Scratch folder;
  folder.write("e.yaml", on_iris("pipelines: {good: [cart], bad: [{unruly: {way: {each: [throw, abort, segfault, exit, "
                                 "loop, memory, print, malformed]}}}]}\nevaluate: {timeout: 3, split: holdout}"));
  EXPECT_EQ(folder.shell("assay run e.yaml --out out" + unruly()).status, 1);
  const Value results = parse_json(folder.read("out/results.json"));
  EXPECT_GT(mean_of(results, "good", "accuracy"), 0.85);
  for (const auto& [way, cause] : std::map<std::string, std::string>{{"throw", "out of ideas"},
                                                                     {"abort", "test_unruly.so crashed with signal 6"},
                                                                     {"segfault", "SIGSEGV"},
                                                                     {"exit", "ended its process"},
                                                                     {"loop", "timeout"},
                                                                     {"memory", "memory"},
                                                                     {"print", "chatter"},
                                                                     {"malformed", "malformed"}}) {
    const Value& pipeline = pipeline_of(results, "bad[way=" + way + "]");
    EXPECT_EQ(pipeline["status"].text(), way == "loop" ? "timeout" : "failed");
    EXPECT_THAT(pipeline["error"].text(), testing::AllOf(HasSubstr(cause), HasSubstr("unruly")));
  }
}

TEST(Run, NoScheduleChangesTheResults) {
  const Scratch folder;
  folder.write(
      "e.yaml",
      on_iris("pipelines: {a: [cart, cost-complexity], b: [naive-bayes], c: [{cart: {min-leaf: {best-of: [1, 9]}}}]}"));
  folder.output(
      "assay run e.yaml --out one --threads 1 && assay run e.yaml --out two --threads 2 && assay run e.yaml --out "
      "inside --in-process");
  folder.output(
      "LSAN_OPTIONS=detect_leaks=0 OMPI_ALLOW_RUN_AS_ROOT=1  OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 mpirun --oversubscribe "
      "--bind-to none --mca btl "
      "self,vader -n 3 assay run e.yaml --out ranks");
  for (const char* other : {"two", "inside", "ranks"})
    EXPECT_EQ(fingerprint(folder, "one"), fingerprint(folder, other)) << other;
}

TEST(Run, ResumesAfterKillsAtRandomMoments) {
  const Scratch folder;
  folder.write("e.yaml", on_iris("pipelines: {a: [cart, cost-complexity], b: [{unruly: {way: dawdle}}]}\nevaluate: "
                                 "{split: {cross-validation: {repeats: 15}}}"));
  folder.output("assay run e.yaml --out calm" + unruly());
  Random random(1);
  for (int i = 0; i < 20; ++i) {
    folder.shell(fmt::format("timeout --foreground -s {} {:.3f} assay run $PWD/e.yaml --out out{}",
                             i % 4 == 0 ? "INT" : "KILL", 0.02 + 0.1 * random.uniform(), unruly()));
    if (folder.has("out/results.json")) EXPECT_NO_THROW(parse_json(folder.read("out/results.json")));
  }
  folder.output("assay run e.yaml --out out" + unruly());
  EXPECT_EQ(fingerprint(folder, "calm"), fingerprint(folder, "out"));
  EXPECT_EQ(folder.shell("grep -l \"$PWD/e.yam[l]\" /proc/[0-9]*/cmdline").out, "");
}

TEST(Run, TheJournalAnswersOnlyForWhatIsUnchanged) {
  const Scratch folder;
  const auto saved = [&](const std::string& pipelines) {
    folder.write("e.yaml", "data: {file: t.csv, target: class}\npipelines: " + pipelines);
    const std::string said = folder.shell("assay run e.yaml --plugins p").err;
    std::smatch match;
    return std::regex_search(said, match, std::regex("(\\d+) of \\d+ trials are saved")) ? std::stoi(match[1]) : 0;
  };
  folder.output("mkdir p && cp " + build_path("lib/assay/cart.so") + " p && cat " + data_path("iris") + " > t.csv");
  EXPECT_EQ(saved("{a: [cart]}"), 0);
  EXPECT_EQ(saved("{a: [cart], b: [baseline]}"), 11);
  EXPECT_EQ(saved("{a: [{cart: {min-leaf: 2}}], b: [baseline]}"), 11);
  folder.output("strip p/cart.so");
  EXPECT_EQ(saved("{a: [cart], b: [baseline]}"), 11);
  folder.output("sed -i 2s/5.1/5.2/ t.csv");
  EXPECT_EQ(saved("{a: [cart], b: [baseline]}"), 0);
}

TEST(Run, AFullDiskLeavesNoHalfWrittenResults) {
  const Scratch folder;
  folder.write("e.yaml", on_iris("pipelines: {a: [cart]}"));
  EXPECT_THAT(folder.refusal("ulimit -f 4; assay run e.yaml --out out"), HasSubstr("cannot be written"));
  EXPECT_FALSE(folder.has("out/results.json"));
  folder.output("assay run e.yaml --out out && assay run e.yaml --out calm");
  EXPECT_EQ(fingerprint(folder, "calm"), fingerprint(folder, "out"));
}

TEST(Run, TwoRunsCannotShareAFolder) {
  const Scratch folder;
  folder.write("e.yaml", on_iris("pipelines: {a: [{unruly: {way: loop}}]}"));
  const std::string run = "assay run e.yaml --out out" + unruly();
  EXPECT_THAT(folder.refusal(run + " & until [ -e out/.assay/journal ]; do sleep 0.01; done; " + run +
                             "; status=$?; kill $!; exit $status"),
              HasSubstr("another run"));
}

TEST(Run, NeverChangesTheUsersOwnFiles) {
  const Scratch folder;
  folder.write("out/notes.txt", "mine");
  folder.write("out/summary.csv", "also mine");
  folder.write("e.yaml", on_iris("pipelines: {a: [cart]}"));
  EXPECT_THAT(folder.refusal("assay run e.yaml --out out"), HasSubstr("summary.csv is in the way"));
  EXPECT_EQ(folder.read("out/summary.csv"), "also mine");
  folder.output("rm out/summary.csv && assay run e.yaml --out out --fresh");
  EXPECT_EQ(folder.read("out/notes.txt"), "mine");
}

TEST(Run, NamesCannotLeaveTheResultsFolder) {
  const Scratch folder;
  folder.run("data: {file: " + data_path("iris") +
             ", target: class, name: ../x}\npipelines: {a/b: [cart], ../../c: [cart]}");
  EXPECT_EQ(folder.output("ls"), "e.yaml\nout\n");
  EXPECT_EQ(folder.output("find out -name '*.model.json' | wc -l"), "2\n");
}

}  // namespace
}  // namespace assay::test
