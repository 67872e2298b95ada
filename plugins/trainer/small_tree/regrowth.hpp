#pragma once

#include <assay/data/sample.hpp>
#include <assay/model/tree.hpp>

namespace small_tree {

/// Copies a tree's splits as far as real rows bear them out, and counts those rows.
assay::Tree regrown(const assay::Tree& student, const assay::Sample& sample, double min_leaf);

}  // namespace small_tree
