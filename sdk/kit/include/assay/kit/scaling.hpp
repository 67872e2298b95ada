#pragma once

#include <assay/data/sample.hpp>

namespace assay::kit {

/// A numeric column's weighted mean and standard deviation, with only the digits that matter beside that deviation.
struct Scaling {
  double mean = 0;
  double deviation = 0;  ///< 0 for a column that is constant or empty.

  Scaling(const Column& column, const Sample& sample);
  /// In standard deviations from the mean; 0 for a missing cell.
  double operator()(double cell) const;
};

}  // namespace assay::kit
