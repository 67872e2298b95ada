#pragma once

#include <assay/model/model.hpp>

#include "stages.hpp"

namespace deploy {

/// What a model answers, in SQL.
struct Answer {
  std::string value;  ///< The number, or the class's label.
  std::vector<std::string> probabilities;
  std::vector<std::string> scores;  ///< Their logarithms but for a constant, where the model has those.
  std::size_t stage = 0;            ///< The first that can use all these.
};

/// Defines in the stages what it needs. `labels` are the classes as SQL.
Answer answer_of(const assay::Model& model, const std::vector<std::string>& labels, const Dialect& sql, Stages& stages);

}  // namespace deploy
