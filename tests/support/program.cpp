#include "support/program.hpp"

#include <fmt/format.h>
#include <sys/wait.h>

#include <assay/files.hpp>
#include <cstdlib>
#include <fstream>
#include <sstream>

#include "loader/library.hpp"

namespace assay::test {

std::string source_path(const std::string& relative) { return ASSAY_SOURCE "/" + relative; }
std::string build_path(const std::string& relative) { return host::installation() / relative; }

std::string shared_path(const std::string& relative) {
  if (std::filesystem::exists(source_path("../shared"))) return source_path("../shared/" + relative);
  [&] { GTEST_SKIP() << "needs ../shared/" << relative; }();
  // GoogleTest ends the test on this exception and reports nothing further.
  throw testing::AssertionException({testing::TestPartResult::kSkip, __FILE__, __LINE__, "skipped"});
}

std::string data_path(const std::string& name) {
  const std::string shipped = source_path("pipelines/data/" + name + ".csv");
  return std::filesystem::exists(shipped) ? shipped : shared_path("data/" + name + ".csv");
}

std::string input_of(const Value& answer) {
  const std::string shipped = source_path("tests/reference/" + answer["data"].text());
  return std::filesystem::exists(shipped) ? shipped : shared_path("reference/" + answer["data"].text());
}

Value reference(const std::string& name) {
  return parse_json(read_file(source_path("tests/reference/" + name + ".json")).bytes);
}

std::vector<std::vector<std::string>> cells_of(const std::string& csv) {
  std::vector<std::vector<std::string>> rows;
  std::istringstream lines(csv);
  for (std::string line; std::getline(lines, line);) {
    std::istringstream cells(line + ",");
    rows.emplace_back();
    for (std::string cell; std::getline(cells, cell, ',');) rows.back().push_back(cell);
  }
  return rows;
}

Scratch::Scratch() {
  std::string name = std::filesystem::temp_directory_path() / "assay-test-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) throw std::runtime_error("cannot make " + name);
  root_ = name;
}

Scratch::~Scratch() { std::filesystem::remove_all(root_); }

void Scratch::write(const std::string& name, const std::string& content) const {
  std::filesystem::create_directories((root_ / name).parent_path());
  std::ofstream(root_ / name, std::ios::binary) << content;
}

std::string Scratch::read(const std::string& name) const { return std::string(read_file(root_ / name).bytes); }

Ending Scratch::shell(const std::string& command) const {
  write(".command", fmt::format("export PATH='{}':$PATH HOME=$PWD\n{}\n", build_path("bin"), command));
  const int status =
      std::system(fmt::format("cd '{}' && bash .command >.out 2>.err </dev/null", root_.string()).c_str());
  return {WEXITSTATUS(status), read(".out"), read(".err")};
}

std::string Scratch::output(const std::string& command) const {
  const Ending ending = shell(command);
  EXPECT_EQ(ending.status, 0) << command << "\n" << ending.out << ending.err;
  return ending.out;
}

std::string Scratch::refusal(const std::string& command) const {
  const Ending ending = shell(command);
  EXPECT_EQ(ending.status, 2) << command << "\n" << ending.err;
  return ending.err;
}

Value Scratch::run(const std::string& experiment, const std::string& flags) const {
  write("e.yaml", experiment);
  output("assay run e.yaml --out out " + flags);
  return parse_json(read("out/results.json"));
}

const Value& pipeline_of(const Value& results, const std::string& name) {
  for (const Value& pipeline : results["tasks"].list().at(0)["pipelines"].list()) {
    if (pipeline["name"].text() == name) return pipeline;
  }
  throw std::runtime_error("no pipeline " + name);
}

double mean_of(const Value& results, const std::string& pipeline, const std::string& metric) {
  return pipeline_of(results, pipeline)["metrics"][metric]["mean"].number();
}

}  // namespace assay::test
