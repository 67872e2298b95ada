#pragma once

#include <assay/sample.hpp>

// Random divisions of a sample that keep its groups whole and its target evenly spread.
namespace assay::kit {

/// The sample's groups or, without groups, its rows: the most folds that it can have.
std::size_t count_units(const Sample& sample);
/// Throws an Error when no rows can be held out.
void require_two_units(const Sample& sample);

/// The ascending rows of each fold. There are fewer folds than asked for only when there are fewer units.
std::vector<std::vector<Row>> make_folds(const Sample& sample, std::size_t folds, Random& random);

/// About that share of the rows, in ascending order: at least one unit, and never all. Needs two units.
std::vector<Row> hold_out(const Sample& sample, double share, Random& random);

}  // namespace assay::kit
