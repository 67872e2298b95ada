// Crashes, signals, limits and files that change.
#include <fmt/format.h>

#include <assay/model_file.hpp>
#include <assay/predict.hpp>
#include <assay/util/memory.hpp>

#include "support/fitting.hpp"

namespace assay::test {
namespace {

using testing::AllOf;

class Machines : public testing::Test, public Scratch {
 protected:
  Machines() {
    write("t.csv", table("x,y", 60, [](std::size_t i) { return fmt::format("{},{}.5", i, i % 7); }));
  }
  Ending run_with(const std::string& data, const std::string& steps, const std::string& evaluate = "") const {
    write("e.yaml",
          fmt::format("{{data: {{file: t.csv, target: y, {}}}, pipelines: {{p: {}}}, evaluate: {{timeout: 20, {}}}}}",
                      data, steps, evaluate));
    return shell("assay run e.yaml --out out" + hazards());
  }
  static std::string hazards() { return " --plugins " + build_path("test-plugins/hazards"); }
};

TEST_F(Machines, ACrashOutsideATrialIsBlamedOnItsPlugin) {
  EXPECT_THAT(run_with("reader: crashing-reader", "[cart]").err,
              AllOf(HasSubstr("crashing-reader"), HasSubstr("SIGABRT")));
  EXPECT_THAT(run_with("", "[cart]", "split: crashing-split").err,
              AllOf(HasSubstr("crashing-split"), HasSubstr("SIGABRT")));
  const Ending ending = run_with("", "[cart]", "metrics: [crashing-metric]");
  EXPECT_EQ(ending.status, 1);
  EXPECT_THAT(read("out/results.json"), AllOf(HasSubstr("crashing-metric"), HasSubstr("SIGSEGV")));
}

TEST_F(Machines, AFileThatIsCutShortGivesStatusTwoAndNoOutput) {
  run_with("", "[cart]");
  write("long.csv", "x\n" + std::string(3'000'000, '1'));
  EXPECT_THAT(
      refusal("assay predict out/t/p.model.json long.csv --out answers.csv --reader cutting-reader" + hazards()),
      HasSubstr("changed"));
  EXPECT_THAT(output("ls -A"), Not(HasSubstr("answers")));
}

TEST_F(Machines, APluginsOwnThreadsAreThereWhenItRuns) {
  EXPECT_EQ(run_with("", "[threaded]").status, 0);
  const Ending ending = run_with("reader: threaded-reader", "[threaded]");
  EXPECT_EQ(ending.status, 0);
  EXPECT_THAT(ending.err, HasSubstr("run in one process"));
}

TEST_F(Machines, APrunersOpaqueModelLoadsOrIsNotSaved) {
  run_with("", "[cart, veil]");
  EXPECT_THAT(output("assay predict out/t/p.model.json t.csv" + hazards()), HasSubstr("prediction\n7\n"));
  EXPECT_THAT(run_with("", "[cart, forgetful-veil]").err, HasSubstr("the model is not saved"));
  EXPECT_FALSE(has("out/t/p.model.json"));
}

TEST_F(Machines, OtherVectorsOrAnotherLinkedLibraryAreFittedAgain) {
  write("e.yaml", "{data: {file: t.csv, target: y}, pipelines: {p: [cart]}}");
  output("mkdir p && cp " + build_path("lib/assay/cart.so") +
         " p && echo 'int v = 1;' | cc -shared -xc - -o libv.so && patchelf --add-needed $PWD/libv.so p/cart.so");
  const std::string command = "assay run e.yaml --plugins p";
  output(command);
  EXPECT_THAT(shell(command).err, HasSubstr("are saved"));
  EXPECT_THAT(shell("ASSAY_VECTORS=none " + command).err, Not(HasSubstr("are saved")));
  EXPECT_THAT(shell("echo 'int v = 2;' | cc -shared -xc - -o libv.so; " + command).err, Not(HasSubstr("are saved")));
}

TEST_F(Machines, APluginFindsTheKitWithoutItsBuildFolder) {
  output("mkdir p && cp " + build_path("lib/assay/cart.so") + " p && patchelf --remove-rpath p/cart.so");
  EXPECT_THAT(shell("assay plugins cart --plugins p").err, HasSubstr("p/cart.so is used"));
}

TEST_F(Machines, ARunGoesOnWithoutLocksAndStopsAtAFailedSync) {
  write("e.yaml", "{data: {file: t.csv, target: y}, pipelines: {p: [cart]}}");
  const auto failing = [](const std::string& call, const std::string& error) {
    return fmt::format(
        "echo 'int {}() {{ errno = {}; return -1; }}' | cc -include errno.h -shared -fPIC -xc - -o shim.so\n"
        "ASAN_OPTIONS=verify_asan_link_order=0 LD_PRELOAD=$PWD/shim.so assay run e.yaml --out {}",
        call, error, call);
  };
  output(failing("lockf", "ENOLCK"));
  EXPECT_THAT(refusal(failing("fdatasync", "EDQUOT")), HasSubstr("quota"));
  EXPECT_FALSE(has("fdatasync/results.json"));
}

TEST_F(Machines, AContainersLimitAndALauncherWithoutMpiAreNoticed) {
  write("proc/self/cgroup", "0::/job\n");
  write("sys/fs/cgroup/job/cpu.max", "100000 100000\n");
  EXPECT_EQ(available_cores(path("")), 1);
  EXPECT_THAT(refusal("SLURM_STEP_NUM_TASKS=2 assay compare t.csv --target y"), HasSubstr("--mpi=pmix"));
}

TEST_F(Machines, AnInterruptLeavesNoPartOfAFileAndAPauseNoTimeout) {
  run_with("", "[cart]");
  shell(
      "(echo x; seq 3000000) > long.csv; set -m; assay predict out/t/p.model.json long.csv --explain --out answers.csv "
      "&\n"
      "until ls -A | grep -q answers; do :; done; kill -INT $!; wait");
  EXPECT_THAT(output("ls -A"), Not(HasSubstr("partial")));
  write("e.yaml",
        "{data: {file: t.csv, target: y}, pipelines: {p: [{unruly: {way: dawdle}}]}, evaluate: {timeout: 2, split: "
        "leave-one-out}}");
  output("set -m; assay run e.yaml --out paused --plugins " + build_path("test-plugins/unruly") +
         " &\nuntil [ -s paused/.assay/journal ]; do :; done; kill -STOP -- -$!; sleep 2.5; kill -CONT -- -$!; wait -f "
         "$!");
}

TEST_F(Machines, AModelsSizeFollowsWhatItNeeds) {
  Random random(1);
  write("t.csv", table("kind,x,y", 6000, [&](std::size_t i) {
          return fmt::format("k{},{},c{}", i / 2, i % 2 + random.uniform(), i % 2);
        }));
  run_with("", "[{cart: {max-depth: 1}}]", "split: none");
  EXPECT_LT(read("out/t/p.model.json").size(), 2000);
  const Sample many =
      sample_from(table("x,y", 2000, [&](std::size_t i) { return fmt::format("{},c{}", random.uniform(), i % 500); }));
  const Model forest = fit("[{random-forest: {trees: 3}}]", many);
  const std::string file = model_to_json(forest);
  EXPECT_LT(file.size(), 300 * size_of(forest));
  EXPECT_TRUE(std::ranges::equal(predict(model_from_json(file), many.inputs).probabilities,
                                 predict(forest, many.inputs).probabilities));
}

TEST_F(Machines, OneLongLinePadsNoOther) {
  EXPECT_LT(grid_text({{std::string(5000, 'a'), 1}, {"b", 2}, {"c", 3}}).size(), 5200);
}

}  // namespace
}  // namespace assay::test
