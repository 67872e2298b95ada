#pragma once

#include <assay/model/model.hpp>
#include <assay/model/predictions.hpp>

namespace assay {

/// The table as the model's form reads it: columns matched by name, categories matched by text, and
/// derived ones computed. All categories that the model does not know share one further code.
Table align(const Model& model, const Table& table);

/// Every output of a sum for every row, at `row * outputs + output`. The table has the sum's own columns.
std::vector<double> outputs_of(const SumOfTerms& sum, const Table& table);

/// Matches the table's columns by name. The class is the one of least expected cost.
Predictions predict(const Model& model, const Table& table, const Context& context = Context());

}  // namespace assay
