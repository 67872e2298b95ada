#pragma once

#include <assay/kit/criterion.hpp>

// The grower's vector code.
#pragma GCC visibility push(hidden)
namespace assay::kit {

/// One bit for each row of the sample: whether it goes right.
using SideBits = std::uint32_t;

/// Moves the entries whose rows go left to the front, keeping the order on both sides. Returns how many.
std::size_t partition_entries(std::span<Row> entries, const SideBits* sides);

/// What the general sweep finds under Gini's index, for two classes without weights.
Cut two_class_gini_cut(const Sweep& sweep, const SortedRows& rows);

}  // namespace assay::kit
#pragma GCC visibility pop
