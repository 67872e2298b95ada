#pragma once

#include <assay/model/model.hpp>

namespace assay::kit {

struct BoostingOptions {
  double rate = 0.05;
  std::size_t most_rounds = 2000;
  std::size_t leaves = 0;      ///< 0 lets the held-out rows choose.
  std::size_t most_folds = 5;  ///< Of five, how many may be held out in turn.
};

/// Gradient boosting of histogram trees (Friedman, 2001). Held-out rows choose the number of rounds, and then all rows
/// are fitted. It obeys the sample's weights, groups, times and monotone directions. The model is framed.
Model boost(const Sample& sample, const BoostingOptions& options, Context& context);

}  // namespace assay::kit
