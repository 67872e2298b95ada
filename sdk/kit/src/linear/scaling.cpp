#include <algorithm>
#include <assay/kit/scaling.hpp>
#include <assay/text.hpp>
#include <cmath>

namespace assay::kit {

Scaling::Scaling(const Column& column, const Sample& sample) : mean(mean_of(column, sample)) {
  constexpr int digits = 6;
  constexpr double most_digits = 17;
  double squares = 0;
  double weight = 0;
  for (std::size_t row = 0; row < column.size(); ++row) {
    if (std::isnan(column[row])) continue;
    squares += sample.weight(row) * (column[row] - mean) * (column[row] - mean);
    weight += sample.weight(row);
  }
  if (!(squares > 0) || std::isinf(squares) || !column.few_values(1).empty()) return;
  deviation = rounded(std::sqrt(squares / (weight > 1 ? weight - 1 : weight)), digits);
  mean = rounded(mean, static_cast<int>(std::min(most_digits, digits + std::log10(1 + std::abs(mean) / deviation))));
}

double Scaling::operator()(double cell) const {
  return std::isnan(cell) || deviation == 0 ? 0 : (cell - mean) / deviation;
}

}  // namespace assay::kit
