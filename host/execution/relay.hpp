#pragma once

#include <memory>

#include "execution/mpi/link.hpp"

namespace assay::host {

/// Empty unless the program was launched as one of several ranks. MPI runs in a child that passes the messages on,
/// since a process that has started it cannot safely fork workers.
std::unique_ptr<Link> join_cluster();

}  // namespace assay::host
