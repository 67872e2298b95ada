// A table's stored cells as the model's columns, in SQL.
#pragma once

#include <assay/data/meaning.hpp>

#include "dialect.hpp"

namespace deploy {

/// Expressions that turn the `stored` cell into a double or a category's own text, and a missing cell into NULL. Each
/// but the first reads the one before it under the column's name.
std::vector<std::string> decoding_steps(const std::string& stored, const assay::CellMeaning& meaning,
                                        const Dialect& sql);

}  // namespace deploy
