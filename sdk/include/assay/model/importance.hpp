#pragma once

#include <assay/model/model.hpp>
#include <vector>

namespace assay {

/// How much the model leans on each of its columns, as shares that sum to one, or all 0 when it is opaque
/// or reads none. Trees count the impurity that their splits remove, rules how far they move their rows
/// from the class shares, and sums how much each input's contribution varies over the table's rows.
std::vector<double> importance(const Model& model, const Table& table);

}  // namespace assay
