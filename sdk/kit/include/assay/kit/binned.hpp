#pragma once

#include <assay/data/sample.hpp>
#include <assay/model/condition.hpp>

namespace assay::kit {

/// A sample's inputs as codes, for a trainer that counts in histograms and still answers in the columns' own units.
struct Binned {
  /// A numeric column is cut at quantiles into at most so many bins.
  Binned(const Sample& sample, std::size_t bins, const Context& context);

  Table codes;
  std::vector<std::vector<double>> cuts;  ///< By column.

  bool is_ordered(std::size_t column) const { return codes[column].variable().type == Type::ordered; }
  /// The cells of an ordered or numeric column whose codes are from `first` to `last`.
  Condition run(std::size_t column, Code first, Code last) const;
};

}  // namespace assay::kit
