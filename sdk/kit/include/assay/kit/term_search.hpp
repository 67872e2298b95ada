// The best few terms for a sum, each a product of steps, slopes over a range, and small sets of categories.
#pragma once

#include <assay/kit/distillation.hpp>

namespace assay::kit {

struct TermSearch {
  std::size_t most_terms = 0;
  std::size_t most_factors = 0;
  bool has_slopes = false;
  /// Each term is for one class and, among more than two, speaks only for it.
  bool are_rules = false;
  double price = 0;  ///< In log-likelihood, for each coefficient, cut and category.
};

/// How far a number has gone from `from` towards `to`, which may be infinite. 0 for a missing one.
struct Slope {
  std::size_t column = 0;
  double from = 0;
  double to = 0;
};

struct FoundTerm {
  Conjunction when;
  std::vector<Slope> slopes;
  std::vector<double> coefficients;  ///< By output, in the columns' and the target's own units.
};

struct FoundTerms {
  SumOfTerms constant;           ///< The outputs and the intercept.
  std::vector<FoundTerm> terms;  ///< Grouped by their most important column, the most important first.
  Summary curve;
};

/// It obeys the sample's monotone directions. Where a few terms are the plain truth, it gives only those.
FoundTerms search_terms(const Distillation& lessons, const TermSearch& search, Context& context);

}  // namespace assay::kit
