#pragma once

#include "evaluation/standings.hpp"

namespace assay::host {

/// What to watch out for, and last which pipelines are best, as plain sentences.
std::vector<std::string> verdict_of(const Standings& standings, const TaskTrials& trials, const Context& context);

}  // namespace assay::host
