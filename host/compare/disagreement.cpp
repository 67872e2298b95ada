#include "compare/disagreement.hpp"

#include <algorithm>
#include <assay/predict.hpp>
#include <assay/print.hpp>
#include <cmath>

#include "experiment/steps.hpp"
#include "run/fit.hpp"

namespace assay::host {
namespace {

bool differ(const Rivalry& rivalry, std::size_t row) {
  return std::abs(rivalry.first[row] - rivalry.second[row]) > rivalry.spread / 4;
}

void count(const Rivalry& rivalry, std::size_t row, Quarrel& quarrel) {
  const double weight = rivalry.sample.weight(row);
  quarrel.rows += weight;
  if (!differ(rivalry, row)) return;
  quarrel.differing += weight;
  const double first = std::abs(rivalry.first[row] - rivalry.sample.target[row]);
  const double second = std::abs(rivalry.second[row] - rivalry.sample.target[row]);
  const bool numeric = rivalry.sample.task() == Task::regression;
  quarrel.first_right += (numeric ? first < second : first == 0) ? weight : 0;
  quarrel.second_right += (numeric ? second < first : second == 0) ? weight : 0;
}

}  // namespace

Quarrel overall(const Rivalry& rivalry) {
  Quarrel quarrel;
  for (std::size_t row = 0; row < rivalry.sample.rows(); ++row) count(rivalry, row, quarrel);
  return quarrel;
}

std::vector<Quarrel> hot_spots(const Rivalry& rivalry, const Catalog& catalog) {
  const Quarrel all = overall(rivalry);
  if (all.differing == 0 || all.differing == all.rows || catalog.find("cart") == nullptr) return {};
  std::vector<Code> labels(rivalry.sample.rows());
  for (std::size_t row = 0; row < labels.size(); ++row) labels[row] = differ(rivalry, row) ? 1 : 0;
  const Sample sample{rivalry.sample.inputs, Column::of_codes({"", Type::nominal, {"agree", "differ"}}, labels),
                      rivalry.sample.weights};
  const Step cart =
      make_step(catalog.get(Kind::trainer, "cart"),
                {{"max-depth", 3}, {"min-leaf", static_cast<std::int64_t>(std::max(5.0, all.differing / 12))}});
  const Model model = fit({cart}, sample, {catalog, TrialServices()});
  const Table table = align(model, sample.inputs);
  std::vector<Quarrel> spots;
  for (const auto& [rule, answer] : rules_of(model)) {
    Quarrel spot{to_text(rule.when, model.columns)};
    for (const Row row : rows_where(rule.when, table, 0, table.rows)) count(rivalry, row, spot);
    if (spot.differing / spot.rows > std::min(1.3 * all.differing / all.rows, (1 + all.differing / all.rows) / 2))
      spots.push_back(std::move(spot));
  }
  std::ranges::stable_sort(spots, std::greater(),
                           [](const Quarrel& spot) { return spot.differing * spot.differing / spot.rows; });
  spots.resize(std::min<std::size_t>(spots.size(), 3));
  return spots;
}

}  // namespace assay::host
