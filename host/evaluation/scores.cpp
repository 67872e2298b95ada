#include "evaluation/scores.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <assay/text.hpp>
#include <cmath>

#include "base/bytes.hpp"
#include "base/child.hpp"
#include "evaluation/jackknife.hpp"

namespace assay::host {
namespace {

/// A row that is left out shifts the training rows' shares away from its own class. An answer that only repeats those
/// shares would then seem to rank the rows backwards, so it gets the shares of all rows.
Pooled with_common_prior(const Pooled& tested, const std::vector<std::vector<Row>>& units,
                         std::span<const TrialResult> trials) {
  constexpr double rounding = 1e-9;
  const Pooled copy = tested.take(RowSet::all_but({}, tested.rows.size()));
  const Outcome all = outcome_of(tested.test);
  for (std::size_t split = 0; split < units.size(); ++split) {
    for (const Row row : units[split]) {
      const std::span<double> answer = copy.predictions.probabilities_of(row);
      if (!std::ranges::equal(answer, trials[split].prior,
                              [](double a, double b) { return std::abs(a - b) < rounding; }))
        continue;
      std::ranges::transform(all.classes, answer.begin(), [&](double weight) { return weight / all.weight; });
    }
  }
  return copy;
}

/// Each split's test rows, as positions among the pooled ones.
std::vector<std::vector<Row>> positions_of(std::span<const Split> splits, const Pooled& tested) {
  std::vector<Row> position(tested.rows.back() + 1);
  for (Row i = 0; i < tested.rows.size(); ++i) position[tested.rows[i]] = i;
  std::vector<std::vector<Row>> units;
  for (const Split& split : splits) {
    for (Row& row : units.emplace_back(split.test)) row = position[row];
  }
  return units;
}

std::vector<Scored> score_passes(const PlannedTask& task, const std::vector<TrialResult>& trials,
                                 const Context& context) {
  std::vector<Scored> scores(task.pooled_metrics.size());
  std::vector<Outcome> means(scores.size());
  for (const Pass& pass : task.passes) {
    const auto splits = std::span(*task.splits).subspan(pass.begin, pass.end - pass.begin);
    const auto results = std::span(trials).subspan(pass.begin);
    const Pooled tested = pool(task.frame, splits, results);
    const std::vector<std::vector<Row>> units = positions_of(splits, tested);
    for (std::size_t i = 0; i < scores.size(); ++i) {
      const Step& metric = task.metrics[task.pooled_metrics[i]];
      const Pooled rows = metric.entry->description.of_ranks ? with_common_prior(tested, units, results) : tested;
      const Scorer score = [&](const Pooled& part) { return std::vector{pooled_score(metric, part)}; };
      const std::vector<double> estimate = score(rows);
      if (!std::isnan(estimate[0])) add(means[i], {.weight = outcome_of(rows.test).weight, .mean = estimate[0]});
      std::ranges::copy(splits.size() == 1 ? estimate : jackknife(rows, units, estimate, score, context)[0],
                        std::back_inserter(scores[i].replicates));
    }
  }
  for (std::size_t i = 0; i < scores.size(); ++i)
    scores[i].estimate = means[i].weight > 0 ? means[i].mean : missing_number;
  return scores;
}

std::string names_of_pooled(const PlannedTask& task) {
  std::vector<std::string> names;
  names.reserve(task.pooled_metrics.size());
  for (const std::size_t metric : task.pooled_metrics) names.push_back(task.metrics[metric].entry->with_plugin());
  return join(names, " or ");
}

}  // namespace

Scored mean_of_splits(const Sample& frame, std::span<const Split> splits, std::span<const TrialResult> trials,
                      std::size_t metric, bool of_model) {
  std::vector<double> weights;
  Outcome all;
  for (std::size_t split = 0; split < splits.size(); ++split) {
    weights.push_back(of_model ? 1 : outcome_of(frame, splits[split].test).weight);
    const double score = trials[split].scores[metric];
    if (!std::isnan(score)) add(all, {.rows = 1, .weight = weights.back(), .mean = score});
  }
  Scored scored{all.rows > 0 ? all.mean : missing_number};
  const double usual_weight = all.weight / static_cast<double>(all.rows);
  for (std::size_t split = 0; split < splits.size(); ++split)
    scored.replicates.push_back(all.mean + (trials[split].scores[metric] - all.mean) * weights[split] / usual_weight);
  return scored;
}

double pooled_score(const Step& metric, const Pooled& tested) {
  const double score =
      metric.create<PooledMetric>()->score_rows(tested.test, tested.predictions).value_or(missing_number);
  return std::isfinite(score) ? score : missing_number;
}

std::vector<std::vector<PooledScores>> score_pooled(const Plan& plan, const Ledger& ledger) {
  const std::size_t pipelines = plan.experiment.pipelines.size();
  std::vector all(plan.tasks.size(), std::vector<PooledScores>(pipelines));
  if (std::ranges::all_of(plan.tasks, [](const PlannedTask& task) { return task.pooled_metrics.empty(); })) return all;
  const auto work = [&](std::size_t i) {
    const PlannedTask& task = plan.tasks[i / pipelines];
    if (task.pooled_metrics.empty()) return std::string();
    const std::vector<TrialResult> trials = ledger.results(task, i % pipelines);
    if (trials[0].status != Status::ok) return std::string();
    const PoolServices services;
    return serialized(score_passes(task, trials, Context(services, 1)));
  };
  const Isolation isolation{plan.experiment.timeout.value_or(infinity), plan.in_process};
  run_in_subprocess(all.size() * pipelines, work, isolation, [&](std::size_t i, const Attempt& attempt) {
    PooledScores& result = all[i / pipelines][i % pipelines];
    if (!attempt.output.empty()) deserialize(attempt.output, result.scores);
    if (attempt.failure.empty()) return;
    result.failure = fmt::format("{}{} {}", names_of_pooled(plan.tasks[i / pipelines]), attempt.is_fatal ? "" : ":",
                                 attempt.failure);
  });
  return all;
}

}  // namespace assay::host
