#pragma once

// Under mpirun or srun, every rank reads the experiment and its tables. Rank 0 keeps the ledger and
// writes the results; all ranks run trials in their own workers.

#include <memory>

#include "mpi/link.hpp"
#include "run/ledger.hpp"

namespace assay::host {

/// Empty unless the program was launched as one of several ranks.
std::unique_ptr<Link> join_cluster();

/// The ranks of this job on this machine, among which its cores are shared.
std::size_t ranks_on_this_machine();

/// `fingerprint` must agree on all ranks, or they did not read the same files.
void lead_cluster(Link& link, const Plan& plan, Ledger& ledger, std::uint64_t fingerprint, std::size_t threads);
void follow_cluster(Link& link, const Plan& plan, std::uint64_t fingerprint, std::size_t threads);

}  // namespace assay::host
