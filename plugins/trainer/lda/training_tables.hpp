#pragma once

#include <assay/data/sample.hpp>
#include <assay/model/model.hpp>

/// Adds the classification table, and each class's histogram of the first discriminant function.
void add_training_tables(assay::Model& model, const assay::Sample& sample);
