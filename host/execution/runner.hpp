#pragma once

#include "execution/plan.hpp"
#include "execution/queue.hpp"

namespace assay::host {

/// What this process may use of its machine.
struct Allowance {
  std::size_t threads = 1;
  std::size_t ranks = 1;  ///< The processes of the job that share the machine's memory.
};

/// Runs the queue's trials, of which there are at most `trials`, on this machine. Many small trials
/// spread over workers; a large one gets several threads.
void run_trials(const Plan& plan, Queue& queue, std::size_t trials, const Allowance& allowance);

}  // namespace assay::host
