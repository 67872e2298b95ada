#include "evaluation/significance.hpp"

#include <algorithm>
#include <assay/data/outcome.hpp>
#include <assay/util/statistics.hpp>
#include <cmath>
#include <numbers>
#include <numeric>

namespace assay::host {
namespace {

std::vector<std::size_t> ascending_order(std::span<const double> values) {
  std::vector<std::size_t> order;
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (!std::isnan(values[i])) order.push_back(i);
  }
  std::ranges::stable_sort(order, {}, [&](std::size_t i) { return values[i]; });
  return order;
}

double normal_below(double z) { return std::erfc(-z / std::numbers::sqrt2) / 2; }

/// The chance that the range of so many standard normal draws is at most `width`.
double range_below(double width, double draws) {
  constexpr double step = 0.02;
  double sum = 0;
  for (int i = -450; i <= 450; ++i) {
    const double z = i * step;
    sum += std::exp(-z * z / 2) * std::pow(normal_below(z + width) - normal_below(z), draws - 1);
  }
  return draws * sum * step / std::sqrt(2 * std::numbers::pi);
}

double nemenyi_q(double contenders) {
  double low = 0;
  double high = 20;
  while (high - low > 1e-12) (range_below((low + high) / 2, contenders) < 0.95 ? low : high) = (low + high) / 2;
  return low / std::numbers::sqrt2;
}

}  // namespace

Interval corrected_t(std::span<const double> values, double overlap) {
  Outcome moments;
  for (const double value : values) {
    if (!std::isnan(value)) add(moments, {.weight = 1, .mean = value});
  }
  if (moments.weight < 2) return {moments.weight == 1 ? moments.mean : missing_number};
  const double degrees_of_freedom = moments.weight - 1;
  const double sd = std::sqrt(moments.squares / degrees_of_freedom);
  const double error = sd * std::sqrt(1 / moments.weight + overlap);
  const double reach = t_critical(degrees_of_freedom) * error;
  return {moments.mean, sd, moments.mean - reach, moments.mean + reach,
          std::abs(moments.mean) < 1e-300 ? 1 : t_test_p(moments.mean / error, degrees_of_freedom)};
}

std::vector<double> holm(const std::vector<double>& p_values) {
  const std::vector<std::size_t> order = ascending_order(p_values);
  std::vector<double> adjusted = p_values;
  double highest = 0;
  for (std::size_t i = 0; i < order.size(); ++i) {
    adjusted[order[i]] = highest = std::clamp(static_cast<double>(order.size() - i) * p_values[order[i]], highest, 1.0);
  }
  return adjusted;
}

std::vector<double> ranks_of(std::span<const double> values) {
  const std::vector<std::size_t> order = ascending_order(values);
  std::vector<double> ranks(values.size(), missing_number);
  for (std::size_t first = 0, end = 0; first < order.size(); first = end) {
    // Means that are equal can differ in their last bits.
    const double bound = values[order[first]] + 1e-12 * std::abs(values[order[first]]);
    for (end = first + 1; end < order.size() && values[order[end]] <= bound;) ++end;
    for (std::size_t i = first; i < end; ++i) ranks[order[i]] = static_cast<double>(first + end + 1) / 2;
  }
  return ranks;
}

double wilcoxon_p(std::span<const double> differences) {
  std::vector<double> sizes;
  for (const double difference : differences) sizes.push_back(difference == 0 ? missing_number : std::abs(difference));
  std::vector<double> ranks = ranks_of(sizes);
  double positive = 0;
  for (std::size_t i = 0; i < ranks.size(); ++i) positive += differences[i] > 0 ? ranks[i] : 0;
  std::erase_if(ranks, [](double rank) { return std::isnan(rank); });
  const double total = std::reduce(ranks.begin(), ranks.end());
  if (ranks.size() > 200)
    return t_test_p(
        (2 * positive - total) / std::sqrt(std::inner_product(ranks.begin(), ranks.end(), ranks.begin(), 0.0)),
        infinity);
  // The chance of each sum of doubled ranks, up to the smaller of the two that were found.
  std::vector<double> chances(static_cast<std::size_t>(2 * std::min(positive, total - positive)) + 1);
  chances[0] = 1;
  for (const double rank : ranks) {
    const auto doubled = static_cast<std::size_t>(2 * rank);
    for (std::size_t sum = chances.size(); sum-- > 0;)
      chances[sum] = (chances[sum] + (sum >= doubled ? chances[sum - doubled] : 0)) / 2;
  }
  return std::min(1.0, 2 * std::reduce(chances.begin(), chances.end()));
}

Friedman friedman(const std::vector<std::vector<double>>& losses) {
  const auto tasks = static_cast<double>(losses.size());
  const auto contenders = static_cast<double>(losses.at(0).size());
  const double middle = (contenders + 1) / 2;
  Friedman result{std::vector<double>(losses[0].size())};
  double spread = 0;
  for (const std::vector<double>& row : losses) {
    const std::vector<double> ranks = ranks_of(row);
    for (std::size_t i = 0; i < ranks.size(); ++i) {
      result.mean_ranks[i] += ranks[i];
      spread += std::pow(ranks[i] - middle, 2);
    }
  }
  double between = 0;
  for (double& rank : result.mean_ranks) between += std::pow(tasks * ((rank /= tasks) - middle), 2);
  if (contenders < 2) return result;
  result.chi_square = spread > 0 ? (contenders - 1) * between / spread : 0;
  result.p = chi_square_p(result.chi_square, contenders - 1);
  result.critical_difference = nemenyi_q(contenders) * std::sqrt(contenders * (contenders + 1) / (6 * tasks));
  return result;
}

}  // namespace assay::host
