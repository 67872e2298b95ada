#pragma once

#include <assay/data/column.hpp>

namespace assay {

/// The rows whose number is not missing, by ascending number and then by row.
Buffer<Row> sort_rows(std::span<const double> numbers);

}  // namespace assay
