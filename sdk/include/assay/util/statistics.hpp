#pragma once

#include <assay/model/terms.hpp>

// The distributions behind p-values and intervals.
namespace assay {

/// The two-sided p of Student's t; with infinite degrees of freedom, of the normal distribution.
double t_test_p(double t, double degrees_of_freedom);
/// How many standard errors a 95% interval reaches to each side.
double t_critical(double degrees_of_freedom);
double f_test_p(double f, double numerator_df, double denominator_df);
double chi_square_p(double statistic, double degrees_of_freedom);
/// The statistic whose p is `p`.
double chi_square_threshold(double p, double degrees_of_freedom);

/// The logarithm of Fisher's one-sided p: the chance of at least `hits` when `drawn` of `rows` are drawn and `marked`
/// of them are hits.
double log_fisher_p(double hits, double drawn, double marked, double rows);

/// A coefficient's test and 95% interval. All but the coefficient are NaN without a standard error.
struct Inference {
  double coefficient = 0;
  double error = missing_number;
  double t = missing_number;
  double p = missing_number;
  double low = missing_number;
  double high = missing_number;
};

Inference infer(const SumOfTerms& sum, const Term& term, std::size_t output);

}  // namespace assay
