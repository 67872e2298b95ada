#pragma once

#include <string>
#include <vector>

namespace assay::host {

/// The end of a message about an unknown name: `; did you mean "x"?`, or the names that there are.
std::string suggestion(const std::string& unknown, const std::vector<std::string>& names);

/// The same for an algorithm or a parameter, which may go by another tool's name.
std::string algorithm_suggestion(const std::string& unknown, const std::vector<std::string>& names);
std::string parameter_suggestion(const std::string& unknown, const std::vector<std::string>& names);

}  // namespace assay::host
