#include <algorithm>
#include <assay/model/terms.hpp>
#include <cmath>

namespace assay {

void add_effect(const Effect& effect, const Table& table, std::size_t row, std::span<double> sums) {
  const double factor = effect.times ? table[*effect.times].numbers()[row] : 1.0;
  const auto term = std::ranges::find_if(effect.terms, [&](const Term& t) { return holds(t.when, table, row); });
  if (term == effect.terms.end() || std::isnan(factor)) {
    for (std::size_t i = 0; i < effect.otherwise.size(); ++i) sums[i] += effect.otherwise[i];
  } else {
    for (std::size_t i = 0; i < sums.size(); ++i) sums[i] += factor * term->coefficients[i];
  }
}

double evaluate(const SumOfTerms& formula, const Table& table, std::size_t row) {
  double sum = formula.intercept.coefficients[0];
  for (const Effect& effect : formula.effects) add_effect(effect, table, row, {&sum, 1});
  return inverse_link(formula.link, sum);
}

double inverse_link(Link link, double sum) {
  if (link == Link::identity) return sum;
  const double odds = std::exp(std::clamp(sum, -widest_score, widest_score));
  return link == Link::log ? odds : odds / (1 + odds);
}

std::size_t count_terms(const SumOfTerms& sum) {
  std::size_t count = sum.intercept.is_baseline ? 0 : 1;
  for (const Effect& effect : sum.effects) count += std::ranges::count(effect.terms, false, &Term::is_baseline);
  return count;
}

}  // namespace assay
