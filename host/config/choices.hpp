#pragma once

// `each` and `best-of`.

#include "config/experiment.hpp"

namespace assay::host {

struct Expansion {
  Yaml steps;
  std::vector<Choice> choices;
};

/// The alternatives of an `each` or a `best-of`; null for any other node.
const Yaml* alternatives_of(const Yaml& node);

/// How many lists of steps remain when all choices are made.
double count_combinations(const Yaml& steps);

/// One list of steps for each combination of the choices that are written with `keyword`.
std::vector<Expansion> expand(const Yaml& steps, const std::string& keyword, const Catalog& catalog);

/// "mdl, min-leaf=5"
std::string label_of(const std::vector<Choice>& choices);

}  // namespace assay::host
