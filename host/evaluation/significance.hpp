#pragma once

// The statistical tests behind the verdicts.

#include <assay/data/variable.hpp>
#include <span>
#include <vector>

namespace assay::host {

/// A difference is called clear when its adjusted p is below this.
inline constexpr double significance_level = 0.05;

/// A mean with its 95% interval, and the p of its being 0. NaN where there is too little to tell.
struct Interval {
  double mean = missing_number;
  double sd = missing_number;
  double low = missing_number;
  double high = missing_number;
  double p = missing_number;
};

/// Nadeau and Bengio's (2003) t, which allows for overlapping training rows. `overlap` is the test rows
/// over the training rows; 0 gives Student's plain test. Values that are NaN are left out.
Interval corrected_t(std::span<const double> values, double overlap);

/// Holm's adjustment. A NaN stays, and is not counted.
std::vector<double> holm(const std::vector<double>& p_values);

/// From 1 for the smallest; ties share their mean rank.
std::vector<double> ranks_of(std::span<const double> values);

/// The two-sided p of the signed-rank test, without the zeros. It is exact, ties included, up to 200 pairs.
double wilcoxon_p(std::span<const double> differences);

struct Friedman {
  std::vector<double> mean_ranks;
  double chi_square = missing_number;  ///< Corrected for ties.
  double p = missing_number;
  double critical_difference = missing_number;  ///< Nemenyi's, at 5%.
};

/// `losses` has a row for each task and a column for each contender; lower is better.
Friedman friedman(const std::vector<std::vector<double>>& losses);

}  // namespace assay::host
