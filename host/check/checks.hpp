#pragma once

#include "check/exercise.hpp"

namespace assay::host {

struct Check {
  std::string name;
  std::function<void()> run;  ///< Throws when the algorithm breaks the rule.
};

/// Those that its kind and its declared abilities call for. The subject must outlive them.
std::vector<Check> checks_for(const Subject& subject);

}  // namespace assay::host
