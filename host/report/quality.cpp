#include "report/quality.hpp"

#include <assay/util/grid.hpp>

#include "report/brief.hpp"

namespace assay::host {
namespace {

Value curves_of(const Pooled& tested, Code positive, const Outcome& all) {
  std::vector<double> scores(tested.rows.size());
  for (std::size_t row = 0; row < scores.size(); ++row)
    scores[row] = -tested.predictions.probabilities_of(row)[positive];
  const Column sortable = Column::of_numbers("", scores);
  const std::span<const Row> order = sortable.order();
  Value::List roc{brief({0, 0})};
  Value::List calibration;
  std::array<double, 2> rates{};
  std::array<double, 3> part{};  // The weight, the expected positives and the real ones.
  double drawn = 0;
  for (std::size_t i = 0; i < order.size(); ++i) {
    const double weight = tested.test.weight(order[i]);
    const bool is_positive = tested.test.target.codes()[order[i]] == positive;
    rates[is_positive ? 1 : 0] += weight / (is_positive ? all.classes[positive] : all.weight - all.classes[positive]);
    part = {part[0] + weight, part[1] - weight * scores[order[i]], part[2] + (is_positive ? weight : 0)};
    const bool is_last = i + 1 == order.size();
    if (!is_last && scores[order[i + 1]] == scores[order[i]]) continue;
    if (is_last || rates[0] + rates[1] >= drawn + 0.025) {
      roc.push_back(brief({rates[0], rates[1]}));
      drawn = rates[0] + rates[1];
    }
    // A rare class has all its likely rows in the first tenth, so a wide fall in the probability ends a part too.
    const bool falls = !is_last && part[0] >= 8 && part[1] / part[0] + scores[order[i + 1]] > 0.15;
    if (!is_last && !falls && part[0] < all.weight / 10) continue;
    calibration.push_back(brief({part[1] / part[0], part[2] / part[0]}));
    part = {};
  }
  return Value::Map{{"class", positive},
                    {"share", brief(all.classes[positive] / all.weight)},
                    {"roc", std::move(roc)},
                    {"calibration", std::move(calibration)}};
}

}  // namespace

Value confusion_table(const Pooled& tested) {
  std::vector table(tested.test.class_count(), std::vector<double>(tested.test.class_count()));
  for (std::size_t row = 0; row < tested.rows.size(); ++row)
    table[tested.test.target.codes()[row]][static_cast<std::size_t>(tested.predictions.values[row])] +=
        tested.test.weight(row);
  return table;
}

Value class_curves(const Pooled& tested, const std::vector<Code>& classes) {
  const Outcome all = outcome_of(tested.test);
  Value::List curves;
  for (const Code c : classes) {
    if (all.classes[c] > 0 && all.classes[c] < all.weight) curves.push_back(curves_of(tested, c, all));
  }
  return curves;
}

Value histogram(const Column& numbers, const Sample& sample) {
  const std::span<const Row> order = numbers.order();
  if (order.empty()) return {};
  const double low = numbers[order[order.size() / 200]];
  const double high = numbers[order[order.size() - 1 - order.size() / 200]];
  const Grid grid(low, high, 30);
  std::vector<double> weights(grid.size());
  for (const Row row : order) weights[grid(numbers[row])] += sample.weight(row);
  return Value::Map{{"low", low}, {"high", high}, {"rows", brief(weights)}};
}

}  // namespace assay::host
