#pragma once

#include <assay/predict.hpp>
#include <string>
#include <vector>

namespace assay {

/// For each row, the reason for its prediction: the path through the tree, the rules that fired, or
/// the terms that weighed most.
std::vector<std::string> explain(const Model& model, const Table& table, const Predictions& predictions);

}  // namespace assay
