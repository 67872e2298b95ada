// Running the program as a user does.
#pragma once

#include <gmock/gmock.h>

#include <assay/util/value.hpp>
#include <filesystem>
#include <string>
#include <vector>

namespace assay::test {

using testing::HasSubstr;
using testing::Not;

std::string source_path(const std::string& relative);
std::string build_path(const std::string& relative);
/// A file of the public data that the project does not ship. Skips the test when ../shared is absent.
std::string shared_path(const std::string& relative);
/// A table from pipelines/data, or else from the shared data.
std::string data_path(const std::string& name);
/// A file in tests/reference.
Value reference(const std::string& name);
/// The table that an answer in such a file is about.
std::string input_of(const Value& answer);

/// The cells of each line, for CSV without quotes.
std::vector<std::vector<std::string>> cells_of(const std::string& csv);

struct Ending {
  int status = 0;
  std::string out;
  std::string err;
};

/// An empty folder that lasts as long as this object.
class Scratch {
 public:
  Scratch();
  ~Scratch();
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;

  std::string path(const std::string& name) const { return root_ / name; }
  void write(const std::string& name, const std::string& content) const;
  std::string read(const std::string& name) const;
  bool has(const std::string& name) const { return std::filesystem::exists(root_ / name); }

  /// Runs a command in the folder, with the built `assay` on the path.
  Ending shell(const std::string& command) const;
  /// The standard output of a command that must succeed.
  std::string output(const std::string& command) const;
  /// The standard error of a command that must end with status 2.
  std::string refusal(const std::string& command) const;
  /// Runs an experiment that must succeed into the folder `out`, and returns its results.
  Value run(const std::string& experiment, const std::string& flags = "") const;

 private:
  std::filesystem::path root_;
};

/// A pipeline's mean score on the first task.
double mean_of(const Value& results, const std::string& pipeline, const std::string& metric);
const Value& pipeline_of(const Value& results, const std::string& name);

}  // namespace assay::test
