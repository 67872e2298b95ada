// The terms that the search considers, and their values on the rows.
#pragma once

#include <assay/kit/byte_table.hpp>
#include <assay/kit/term_search.hpp>

#pragma GCC visibility push(hidden)
namespace assay::kit::terms {

struct Input {
  ByteColumn bytes;
  std::span<const double> numbers;  ///< Empty unless it may have slopes.
  std::vector<double> centres;      ///< The mean of each bin.
  std::vector<double> knots;        ///< Where a slope may start or end.
  bool has_missing = false;
  int direction = 0;
};

std::vector<Input> inputs_of(const Sample& sample, bool has_slopes, const Context& context);

/// A step or set, which is 1 or 0, or a slope, which is scaled to rise from 0 to about 1.
struct Factor {
  std::size_t column = 0;
  BinSet passing;
  double from = 0;
  double to = 0;
  double scale = 0;  ///< 0 for a step.

  bool is_slope() const { return scale != 0; }
  bool operator==(const Factor&) const = default;
};

/// A product, in the order of its columns. Empty for the constant.
using Basis = std::vector<Factor>;

/// One coefficient of the sum.
struct Candidate {
  Basis basis;
  std::size_t output = 0;
  double coefficient = 0;
};

/// Empty when the factor cannot join it. Two steps in one column become one.
std::optional<Basis> times(Basis basis, const Factor& factor);
Basis without(Basis basis, std::size_t position);

/// The cuts and categories that it names.
std::size_t length_of(const Basis& basis, const std::vector<Input>& inputs);
/// The sign that its coefficient must have for the model to be monotone: 0 for any, and empty when neither would do.
std::optional<int> sign_for(const Basis& basis, const std::vector<Input>& inputs);

/// Multiplies `values` by the basis, for as many rows from `first` on.
void multiply(const Basis& basis, const std::vector<Input>& inputs, std::size_t first, std::span<double> values);

}  // namespace assay::kit::terms
#pragma GCC visibility pop
