#pragma once

#include <assay/data/sample.hpp>
#include <assay/model/condition.hpp>
#include <bitset>

namespace assay::kit {

inline constexpr std::size_t most_bins = 255;
/// Some of a column's bins, the one for missing cells among them.
using BinSet = std::bitset<most_bins + 1>;

struct ByteColumn {
  std::vector<std::uint8_t> codes;
  std::size_t bins = 0;  ///< Also the code of a missing cell.
  bool is_ordered = false;
  std::vector<double> cuts;  ///< Between an ordered column's bins.
  std::vector<Code> levels;  ///< A nominal column's category in each bin. Any others share one further bin.

  /// The cells in those bins. Of an ordered column they must be neighbours.
  Condition condition(std::size_t column, const BinSet& passing) const;
  /// The bins outside the set.
  BinSet complement(const BinSet& set) const;
};

/// The bins from `first` to just before `end`.
BinSet bin_run(std::size_t first, std::size_t end);

/// A sample's inputs at one byte a cell, for trainers that count in histograms. Numbers are cut near their quantiles,
/// where the cuts are round.
std::vector<ByteColumn> byte_columns(const Sample& sample, std::size_t bins, const Context& context);

}  // namespace assay::kit
