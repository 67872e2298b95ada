#include "evaluation/pooled.hpp"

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

Pooled pool(const Sample& frame, std::span<const Split> splits, std::span<const TrialResult> trials) {
  if (splits.size() == 1) return {frame.take(RowSet(splits[0].test), Context()), trials[0].predictions, splits[0].test};
  constexpr Row untested = ~Row{0};
  std::vector<Row> position(frame.rows(), untested);
  for (const Split& split : splits) {
    for (const Row row : split.test) position[row] = 0;
  }
  std::vector<Row> rows;
  for (Row row = 0; row < position.size(); ++row) {
    if (position[row] == untested) continue;
    position[row] = static_cast<Row>(rows.size());
    rows.push_back(row);
  }
  Pooled pooled{frame.take(RowSet(rows), Context()), Predictions(rows.size(), frame.class_count()), rows};
  for (std::size_t split = 0; split < splits.size(); ++split) {
    const std::vector<Row>& test = splits[split].test;
    for (std::size_t i = 0; i < test.size(); ++i) {
      pooled.predictions.values[position[test[i]]] = trials[split].predictions.values[i];
      std::ranges::copy(trials[split].predictions.probabilities_of(i),
                        pooled.predictions.probabilities_of(position[test[i]]).begin());
    }
  }
  return pooled;
}

Pooled pool(const PlannedTask& task, const std::vector<TrialResult>& trials) {
  return pool(task.frame, std::span(*task.splits).first(task.passes[0].end), trials);
}

}  // namespace assay::host
