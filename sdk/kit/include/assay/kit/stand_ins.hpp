// Columns that say the same, such as one quantity in two units, or a category and its code.
#pragma once

#include <assay/data/table.hpp>

namespace assay::kit {

/// The sets of columns that could stand in for one another, each in ascending order. Two can when their ranks correlate
/// by 0.99 or more, either way, or when they divide the rows into the same categories. Only the sets that have one of
/// the `wanted` columns are found.
std::vector<std::vector<std::size_t>> stand_ins(const Table& table, std::span<const std::size_t> wanted,
                                                const Context& context);

/// How far each row's rank in one column is from that in its stand-in: all that the two tell beyond either.
Column rank_difference(const Column& a, const Column& b);

}  // namespace assay::kit
