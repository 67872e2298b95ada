// Divisions of a sample that keep its groups and its copies whole, and its target evenly spread. Where it has times,
// they follow those instead of chance.
#pragma once

#include <assay/plugin/stages.hpp>
#include <functional>

namespace assay::kit {

/// The sample's groups, or else its distinct rows: the most folds that it can have.
std::size_t count_units(const Sample& sample);
/// Throws an Error when no rows can be held out.
void require_two_units(const Sample& sample);
/// The ascending rows of each unit.
std::vector<std::vector<Row>> units_of(const Sample& sample);

/// The splits of a cross-validation. With times, each tests on a stretch and trains on the rows before it. There are
/// fewer than asked for, or none, only when the sample has too few units or times.
std::vector<Split> cross_validation(const Sample& sample, std::size_t folds, Random& random);
/// The distinct rows that a split trains on.
RowSet training_rows(const Split& split, std::size_t rows);

/// The ascending rows of each fold; with times, of each stretch. To validate, use `cross_validation`.
std::vector<std::vector<Row>> make_folds(const Sample& sample, std::size_t folds, Random& random);
/// About that share of the rows, in ascending order: at least one unit, and never all. With times, the latest. Needs
/// two units.
std::vector<Row> hold_out(const Sample& sample, double share, Random& random);

/// Tests on the times from `start` to just before `end`, and trains on earlier ones. A group that has a test row is not
/// trained on.
Split split_in_time(const Sample& sample, double start, double end);

}  // namespace assay::kit
