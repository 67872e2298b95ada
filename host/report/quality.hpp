// How a pipeline did on the test rows, as summaries for charts.
#pragma once

#include <assay/util/value.hpp>

#include "evaluation/pooled.hpp"

namespace assay::host {

/// By actual and then predicted class.
Value confusion_table(const Pooled& tested);
/// For each of the classes against the rest: the ROC curve, and the calibration in about ten parts.
Value class_curves(const Pooled& tested, const std::vector<Code>& classes);
/// The ranges and weights of equal bins of the numbers, but for the outermost hundredth, which joins the first and
/// last.
Value histogram(const Column& numbers, const Sample& sample);

}  // namespace assay::host
