#pragma once

#include <assay/model/recipe.hpp>

namespace assay {

/// The column's cells as the codes of their bins.
Column bin_column(const Column& column, const Bins& bins);

}  // namespace assay
