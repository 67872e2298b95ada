#pragma once

#include <assay/model.hpp>

namespace assay {

struct Predictions {
  Buffer<double> values;         ///< Each row's number, or the code of its class.
  Buffer<double> probabilities;  ///< At `row * class_count + class`.
  std::size_t class_count = 0;

  std::span<double> probabilities_of(std::size_t row) const {
    return probabilities.span().subspan(row * class_count, class_count);
  }
};

/// The table as the model's form reads it: columns matched by name, categories matched by text, and
/// products computed. All categories that the model does not know share one further code.
Table align(const Model& model, const Table& table);

/// Matches the table's columns by name. The class is the one of least expected cost.
Predictions predict(const Model& model, const Table& table, const Context& context = Context());

}  // namespace assay
