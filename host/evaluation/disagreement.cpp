#include "evaluation/disagreement.hpp"

#include <algorithm>
#include <assay/predict.hpp>
#include <assay/print.hpp>
#include <cmath>

#include "config/steps.hpp"
#include "execution/fit.hpp"

namespace assay::host {
namespace {

bool differ(const AnswerPair& pair, std::size_t row) {
  return std::abs(pair.first[row] - pair.second[row]) > pair.spread / 4;
}

void count(const AnswerPair& pair, std::size_t row, Disagreement& disagreement) {
  const double weight = pair.sample.weight(row);
  disagreement.rows += weight;
  if (!differ(pair, row)) return;
  disagreement.differing += weight;
  const double first = std::abs(pair.first[row] - pair.sample.target[row]);
  const double second = std::abs(pair.second[row] - pair.sample.target[row]);
  const bool numeric = pair.sample.task() == Task::regression;
  disagreement.first_right += (numeric ? first < second : first == 0) ? weight : 0;
  disagreement.second_right += (numeric ? second < first : second == 0) ? weight : 0;
}

}  // namespace

Disagreement overall(const AnswerPair& pair) {
  Disagreement disagreement;
  for (std::size_t row = 0; row < pair.sample.rows(); ++row) count(pair, row, disagreement);
  return disagreement;
}

std::vector<Disagreement> hot_spots(const AnswerPair& pair, const Catalog& catalog) {
  const Disagreement all = overall(pair);
  if (all.differing == 0 || all.differing == all.rows) return {};
  const std::vector<const Entry*> trainers = catalog.of_kind(Kind::trainer);
  const auto describer =
      std::ranges::find_if(trainers, [](const Entry* entry) { return entry->has_role(Role::describer); });
  if (describer == trainers.end()) return {};
  std::vector<Code> labels(pair.sample.rows());
  for (std::size_t row = 0; row < labels.size(); ++row) labels[row] = differ(pair, row) ? 1 : 0;
  const Sample sample{pair.sample.inputs, Column::of_codes({"", Type::nominal, {"agree", "differ"}}, labels),
                      pair.sample.weights};
  const Step tree = make_step(
      **describer, {{"max-depth", 3}, {"min-leaf", static_cast<std::int64_t>(std::max(5.0, all.differing / 12))}});
  const Model model = fit({tree}, sample, {catalog, TrialServices()});
  const Table table = align(model, sample.inputs);
  std::vector<Disagreement> spots;
  for (const auto& [rule, answer] : rules_of(model)) {
    Disagreement spot{to_text(rule.when, model.columns)};
    for (const Row row : rows_where(rule.when, table, 0, table.rows)) count(pair, row, spot);
    if (spot.differing / spot.rows > std::min(1.3 * all.differing / all.rows, (1 + all.differing / all.rows) / 2))
      spots.push_back(std::move(spot));
  }
  std::ranges::stable_sort(spots, std::greater(),
                           [](const Disagreement& spot) { return spot.differing * spot.differing / spot.rows; });
  spots.resize(std::min<std::size_t>(spots.size(), 3));
  return spots;
}

}  // namespace assay::host
