// The end of a message about an unknown algorithm or parameter, which may go by another tool's name.
#pragma once

#include "loader/catalog.hpp"

namespace assay::host {

std::string algorithm_suggestion(const std::string& unknown, const Catalog& catalog, const std::vector<Kind>& kinds);
std::string parameter_suggestion(const std::string& unknown, const std::vector<Parameter>& parameters);

}  // namespace assay::host
