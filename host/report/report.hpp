#pragma once

#include <ostream>

#include "compare/standings.hpp"

namespace assay::host {

inline Value report_details(const Plan&, const Standings&, const TaskTrials&, const Context&) { return {}; }
inline void write_report(const Value&, const Value::List&, const std::string&, std::ostream&) {}

}  // namespace assay::host
