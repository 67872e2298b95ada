#include "compare/pooled.hpp"

#include <algorithm>

namespace assay::host {

Pooled Pooled::take(const RowSet& positions) const {
  Pooled part{test.take(positions, Context()), Predictions(positions.size(), predictions.class_count)};
  part.rows.reserve(positions.size());
  for (const Row position : positions.rows()) {
    part.predictions.values[part.rows.size()] = predictions.values[position];
    std::ranges::copy(predictions.probabilities_of(position),
                      part.predictions.probabilities_of(part.rows.size()).begin());
    part.rows.push_back(rows[position]);
  }
  return part;
}

Pooled pool(const PlannedTask& task, const std::vector<TrialResult>& trials) {
  const std::size_t splits = task.pooled_splits;
  constexpr Row untested = ~Row{0};
  std::vector<Row> position(task.frame.rows(), untested);
  for (std::size_t split = 0; split < splits; ++split) {
    for (const Row row : (*task.splits)[split].test) position[row] = 0;
  }
  std::vector<Row> rows;
  for (Row row = 0; row < position.size(); ++row) {
    if (position[row] == untested) continue;
    position[row] = static_cast<Row>(rows.size());
    rows.push_back(row);
  }
  if (splits == 1) return {task.frame.take(RowSet(rows), Context()), trials[0].predictions, rows};
  Pooled pooled{task.frame.take(RowSet(rows), Context()), Predictions(rows.size(), task.frame.class_count()), rows};
  for (std::size_t split = 0; split < splits; ++split) {
    const std::vector<Row>& test = (*task.splits)[split].test;
    for (std::size_t i = 0; i < test.size(); ++i) {
      pooled.predictions.values[position[test[i]]] = trials[split].predictions.values[i];
      std::ranges::copy(trials[split].predictions.probabilities_of(i),
                        pooled.predictions.probabilities_of(position[test[i]]).begin());
    }
  }
  return pooled;
}

}  // namespace assay::host
