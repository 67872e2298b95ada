#pragma once

// Under mpirun or srun, every rank reads the experiment and its tables. Rank 0 keeps the ledger and
// writes the results; all ranks run trials in their own workers.

#include <memory>

#include "execution/ledger.hpp"
#include "execution/mpi/link.hpp"
#include "execution/runner.hpp"

namespace assay::host {

/// `fingerprint` must agree on all ranks, or they did not read the same files.
void lead_cluster(Link& link, const Plan& plan, Ledger& ledger, std::uint64_t fingerprint, const Allowance& allowance);
void follow_cluster(Link& link, const Plan& plan, std::uint64_t fingerprint, const Allowance& allowance);

}  // namespace assay::host
