#pragma once

// What each command does. All return the exit status, or throw an Error for a bad call or input.

#include <map>
#include <string>
#include <vector>

namespace assay::host {

class Catalog;

/// The `data` settings that were given as flags, by key.
using DataFlags = std::map<std::string, std::vector<std::string>>;

struct Options {
  std::string experiment;
  std::vector<std::string> models;
  std::string data;
  DataFlags data_flags;
  std::string name;  ///< Of an algorithm, a library or a new plugin.
  std::string out;
  std::string lineup;
  std::size_t threads = 0;  ///< 0 for all usable cores.
  bool fresh = false;
  bool in_process = false;
  bool explain = false;
  bool raw = false;
  bool json = false;
  bool markdown = false;
  std::vector<std::string> keep;
  std::string format;
  std::vector<std::string> metrics;
  std::vector<std::string> exporter_flags;
  std::string kind = "trainer";
  std::string only;  ///< One of the checks.
};

int run_command(const Options& options, const Catalog& catalog);
int compare_command(const Options& options, const Catalog& catalog);
int validate_command(const Options& options, const Catalog& catalog);
int describe_command(const Options& options, const Catalog& catalog);
int predict_command(const Options& options, const Catalog& catalog);
int diff_command(const Options& options, const Catalog& catalog);
int export_command(const Options& options, const Catalog& catalog);
int plugins_command(const Options& options, const Catalog& catalog);
int new_command(const Options& options, const Catalog& catalog);
int check_command(const Options& options, const Catalog& catalog);
int schema_command(const Options& options, const Catalog& catalog);

}  // namespace assay::host
