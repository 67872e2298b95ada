#pragma once

#include <assay/kit/objective.hpp>

namespace assay::kit {

/// What a small model learns from in place of the bare targets, since a black box's answers have less noise.
struct Distillation {
  Sample sample;  ///< At most 100,000 of the real rows, and then any made-up ones.
  Objective objective;
  Objective
      real;  ///< Of the same rows: the real ones with their own targets and weights, and the others with no weight.
};

struct DistillationOptions {
  double share = 0;  ///< Real rows' targets move so much of the way to the teacher's answers.
  /// A smaller table gets made-up rows near the real ones, with those answers as their targets (Breiman and Shang,
  /// 1996).
  std::size_t rows = 0;
  double rate = 0.1;  ///< The teacher is a sum of boosted trees.
};

Distillation distil(const Sample& sample, const DistillationOptions& options, Context& context);

}  // namespace assay::kit
