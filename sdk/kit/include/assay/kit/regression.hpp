#pragma once

#include <assay/kit/linear.hpp>

namespace assay::kit {

struct Regression {
  bool intercept = true;
  double ridge = 0;
  std::optional<Stepwise> stepwise;
};

/// A linear regression as a sum of terms, with its tests and notes. The sample has no missing cells.
Model regress(const Sample& sample, const Regression& options, const Context& context);

}  // namespace assay::kit
