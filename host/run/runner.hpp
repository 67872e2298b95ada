#pragma once

#include "run/plan.hpp"
#include "run/queue.hpp"

namespace assay::host {

/// Runs the queue's trials, of which there are at most `trials`, on this machine. Many small trials
/// spread over workers; a large one gets several threads.
void run_in_workers(const Plan& plan, Queue& queue, std::size_t trials, std::size_t threads);

/// One at a time and with no guard against a crash, for a debugger.
void run_in_process(const Plan& plan, Queue& queue);

}  // namespace assay::host
