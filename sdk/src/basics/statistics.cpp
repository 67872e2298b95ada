#include <array>
#include <assay/util/statistics.hpp>
#include <boost/math/distributions/chi_squared.hpp>
#include <boost/math/distributions/fisher_f.hpp>
#include <boost/math/distributions/students_t.hpp>
#include <cmath>

namespace assay {
namespace {

namespace math = boost::math;
// Undefined input, such as no degrees of freedom, gives NaN, which is shown as an empty cell.
using Policy = math::policies::policy<math::policies::domain_error<math::policies::ignore_error>,
                                      math::policies::overflow_error<math::policies::ignore_error>,
                                      math::policies::promote_double<false>>;
using StudentT = math::students_t_distribution<double, Policy>;
using ChiSquare = math::chi_squared_distribution<double, Policy>;

/// A search tests thousands of rules, so small whole numbers are looked up.
double log_factorial(double n) {
  static const auto table = [] {
    std::array<double, 4096> logs{};
    for (std::size_t i = 0; i < logs.size(); ++i) logs[i] = math::lgamma(static_cast<double>(i + 1), Policy());
    return logs;
  }();
  const bool is_listed = n >= 0 && n < static_cast<double>(table.size()) && n == std::floor(n);
  return is_listed ? table[static_cast<std::size_t>(n)] : math::lgamma(n + 1, Policy());
}

}  // namespace

double t_test_p(double t, double degrees_of_freedom) {
  return 2 * math::cdf(StudentT(degrees_of_freedom), -std::abs(t));
}

double t_critical(double degrees_of_freedom) { return math::quantile(StudentT(degrees_of_freedom), 0.975); }

double f_test_p(double f, double numerator_df, double denominator_df) {
  if (f == infinity) return 0;
  const math::fisher_f_distribution<double, Policy> distribution(numerator_df, denominator_df);
  return math::cdf(math::complement(distribution, f));
}

double chi_square_p(double statistic, double degrees_of_freedom) {
  return math::cdf(math::complement(ChiSquare(degrees_of_freedom), statistic));
}

double chi_square_threshold(double p, double degrees_of_freedom) {
  return math::quantile(math::complement(ChiSquare(degrees_of_freedom), p));
}

double log_fisher_p(double hits, double drawn, double marked, double rows) {
  if (hits <= std::max(0.0, drawn + marked - rows)) return 0;
  // The terms fall away from the mean, so the other tail is summed when that is the far one.
  if (hits * rows < drawn * marked)
    return std::log1p(-std::exp(log_fisher_p(drawn - hits + 1, drawn, rows - marked, rows)));
  const auto log_choose = [](double n, double k) { return log_factorial(n) - log_factorial(k) - log_factorial(n - k); };
  double sum = 0;
  for (double term = 1, k = hits; term > 1e-16 * sum; k += 1) {
    sum += term;
    term *= (marked - k) * (drawn - k) / ((k + 1) * (rows - marked - drawn + k + 1));
  }
  return std::min(0.0, log_choose(marked, hits) + log_choose(rows - marked, drawn - hits) - log_choose(rows, drawn) +
                           std::log(sum));
}

Inference infer(const SumOfTerms& sum, const Term& term, std::size_t output) {
  const double coefficient = term.coefficients[output];
  if (term.errors.empty() || std::isnan(term.errors[output])) return {coefficient};
  const double error = term.errors[output];
  const double reach = t_critical(sum.degrees_of_freedom) * error;
  const double t = coefficient / error;
  return {coefficient, error, t, t_test_p(t, sum.degrees_of_freedom), coefficient - reach, coefficient + reach};
}

}  // namespace assay
