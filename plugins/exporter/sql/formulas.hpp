#pragma once

#include <assay/model/model.hpp>

#include "stages.hpp"

namespace deploy {

/// A value in SQL, and the first stage that can use it.
struct Staged {
  std::string sql;
  std::size_t stage = 0;
};

/// Each of the model's columns. The derived ones are defined in the stages.
std::vector<Staged> define_columns(const assay::Model& model, const Dialect& sql, Stages& stages);

}  // namespace deploy
