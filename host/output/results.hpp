#pragma once

#include "evaluation/across.hpp"
#include "output/folder.hpp"

namespace assay::host {

struct Results {
  const Plan& plan;
  std::vector<Standings> tasks;
  std::vector<Contest> contests;

  /// The strongest first.
  std::vector<Dependence> links() const;
};

/// The names, within the results folder, of all the files that the run may write.
std::vector<std::string> planned_files(const Plan& plan);

/// Judges the finished trials one task at a time, and writes every file. `results.json` comes last.
Results write_results(const Plan& plan, const Ledger& ledger, Folder& folder, const Context& context);

Value results_json(const Results& results);
/// The experiment with every default filled in and with absolute paths.
std::string experiment_yaml(const Plan& plan);
/// The comparison tables and verdicts for the terminal.
std::string results_text(const Results& results, bool in_colour);

}  // namespace assay::host
