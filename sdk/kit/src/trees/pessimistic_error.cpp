#include <algorithm>
#include <assay/kit/pruning.hpp>
#include <assay/util/statistics.hpp>
#include <cmath>

namespace assay::kit {

std::vector<double> class_importances(const Outcome& all, const Costs& costs) {
  const std::size_t classes = all.classes.size();
  std::vector<double> importances(classes, costs.empty() ? 1 : 0);
  double total = 0;
  for (std::size_t actual = 0; actual < classes && !costs.empty(); ++actual) {
    for (std::size_t answer = 0; answer < classes; ++answer)
      importances[actual] +=
          std::max(0.0, price(costs, classes, actual, answer) - price(costs, classes, actual, actual));
    total += importances[actual] * all.classes[actual];
  }
  for (double& importance : importances) importance = total > 0 ? importance * all.weight / total : 1;
  return importances;
}

PessimisticError::PessimisticError(double confidence)
    : confidence_(confidence), z_(std::sqrt(chi_square_threshold(2 * confidence, 1))) {}

double PessimisticError::operator()(double errors, double rows) const {
  if (rows <= 0) return 0;
  if (errors < 1) return std::lerp(rows * (1 - std::pow(confidence_, 1 / rows)), (*this)(1, rows), errors);
  if (errors + 0.5 >= rows) return std::max(rows, errors);
  const double rate = (errors + 0.5) / rows;
  const double spread = z_ * z_ / rows;
  return rows * (rate + spread / 2 + z_ * std::sqrt((rate * (1 - rate) + spread / 4) / rows)) / (1 + spread);
}

}  // namespace assay::kit
