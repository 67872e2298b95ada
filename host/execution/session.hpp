// The host's face: from an experiment to its results.
#pragma once

#include "execution/mpi/link.hpp"
#include "execution/runner.hpp"
#include "output/results.hpp"

namespace assay::host {

struct RunOptions {
  std::size_t threads = 0;  ///< 0 for this process's share of the usable cores.
  bool fresh = false;       ///< Ignore the journal.
  bool in_process = false;  ///< Fork nothing.
};

/// Joins the other ranks, if there are any, and sizes the process's threads. Make it before any table is read.
class Session {
 public:
  Session(const Catalog& catalog, const RunOptions& options);

  /// Reads and checks the experiment and its tables. Throws an Error with all the problems.
  Plan plan(const Yaml& experiment, const Reading& reading) const;
  /// Runs the trials that the folder's journal lacks, and writes the results there. Empty on all ranks but the first.
  std::optional<Results> run(const Plan& plan, const std::filesystem::path& folder) const;

 private:
  const Catalog& catalog_;
  RunOptions options_;
  std::unique_ptr<Link> link_;
  Allowance allowance_;
};

/// Logs what was noticed in reading and splitting the tables.
void announce(const Plan& plan);

}  // namespace assay::host
