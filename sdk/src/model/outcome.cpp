#include <algorithm>
#include <assay/data/outcome.hpp>

namespace assay {

void add(Outcome& outcome, const Outcome& other) {
  const double weight = outcome.weight + other.weight;
  if (other.weight > 0) {
    const double shift = other.mean - outcome.mean;
    outcome.squares += other.squares + shift * shift * outcome.weight * other.weight / weight;
    outcome.mean += shift * (other.weight / weight);
  }
  outcome.rows += other.rows;
  outcome.weight = weight;
  outcome.classes.resize(std::max(outcome.classes.size(), other.classes.size()));
  for (std::size_t i = 0; i < other.classes.size(); ++i) outcome.classes[i] += other.classes[i];
}

bool is_pure(const Outcome& outcome) {
  if (outcome.classes.empty()) return outcome.squares <= 0;
  return std::ranges::count_if(outcome.classes, [](double weight) { return weight > 0; }) <= 1;
}

double cost_of(std::span<const double> classes, Code predicted, const Costs& costs) {
  double total = 0;
  for (std::size_t actual = 0; actual < classes.size(); ++actual) {
    total += classes[actual] * price(costs, classes.size(), actual, predicted);
  }
  return total;
}

Code cheapest_class(std::span<const double> classes, const Costs& costs) {
  // Rounding must not decide a tie, or weights and their shares would give different classes, as would SQL.
  constexpr double rounding = 1e-12;
  Code best = 0;
  if (costs.empty()) {
    for (Code candidate = 1; candidate < classes.size(); ++candidate) {
      if (classes[candidate] - classes[best] > rounding * std::abs(classes[candidate])) best = candidate;
    }
    return best;
  }
  double least = cost_of(classes, 0, costs);
  for (Code candidate = 1; candidate < classes.size(); ++candidate) {
    if (const double cost = cost_of(classes, candidate, costs); cost < least * (1 - rounding)) {
      least = cost;
      best = candidate;
    }
  }
  return best;
}

double risk(const Outcome& outcome, const Costs& costs) {
  if (outcome.classes.empty()) return outcome.squares;
  return cost_of(outcome.classes, cheapest_class(outcome.classes, costs), costs);
}

}  // namespace assay
