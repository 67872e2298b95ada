#pragma once

// The CSV files of the results folder.

#include <ostream>

#include "evaluation/standings.hpp"

namespace assay::host {

void write_summary(const std::vector<Standings>& tasks, std::ostream& out);
void write_scores(const std::vector<Standings>& tasks, std::ostream& out);
void write_predictions(const Standings& standings, const TaskTrials& trials, std::ostream& out, const Context& context);

}  // namespace assay::host
