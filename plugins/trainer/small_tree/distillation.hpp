#pragma once

#include <assay/data/sample.hpp>

/// The sample's rows, and made-up rows near them that a random forest has labelled. A tree that learns from these
/// places its splits far more steadily than from a few rows alone (Breiman and Shang, 1996).
assay::Sample lessons_from(const assay::Sample& sample, assay::Context& context);
