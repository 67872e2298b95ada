// The HTML report. page/types.d.ts describes the data that the page gets.
#pragma once

#include <ostream>

#include "evaluation/standings.hpp"

namespace assay::host {

/// What the page shows of one task beyond its scores; null for a task that is past the report's limits.
Value report_details(const Plan& plan, const Standings& standings, const TaskTrials& trials, const Context& context);

void write_report(const Value& results, const Value::List& details, const std::string& experiment, std::ostream& out);

}  // namespace assay::host
