#include "evaluation/standings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "evaluation/firmness.hpp"
#include "evaluation/verdict.hpp"

namespace assay::host {
namespace {

/// One split's replicates come from parts of its test rows, which share no training rows but all.
double overlap_of(const PlannedTask& task) {
  if (task.splits->size() == 1) return 0;
  double test = 0;
  double training = 0;
  for (const Split& split : *task.splits) {
    test += static_cast<double>(split.test.size());
    training += static_cast<double>(split.train ? split.train->size() : task.frame.rows() - split.test.size());
  }
  return test / training;
}

/// The replicates' interval and test, about an estimate that need not be their mean.
Interval interval_about(double estimate, std::vector<double> replicates, double overlap) {
  const double shift = estimate - corrected_t(replicates, overlap).mean;
  for (double& replicate : replicates) replicate += shift;
  Interval interval = corrected_t(replicates, overlap);
  interval.mean = estimate;
  if (estimate == 0 && !std::isnan(interval.p)) interval.p = 1;
  return interval;
}

Score score_of(const PlannedTask& task, std::size_t metric, const std::vector<TrialResult>& trials,
               const PooledScores& pooled) {
  const Description& about = task.metrics[metric].entry->description;
  const auto place = std::ranges::find(task.pooled_metrics, metric);
  Score score{.is_pooled = place != task.pooled_metrics.end()};
  Scored scored = score.is_pooled ? pooled.scores[place - task.pooled_metrics.begin()]
                                  : mean_of_splits(task.frame, *task.splits, trials, metric, about.of_model);
  if (!trials[0].replicates.empty()) scored.replicates = trials[0].replicates[metric];
  for (std::size_t split = 0; split < task.splits->size(); ++split)
    score.splits.push_back(trials[split].scores[metric]);
  score.interval = interval_about(scored.estimate, scored.replicates, overlap_of(task));
  score.interval.sd = corrected_t(score.splits, 0).sd;
  for (double* end : {&score.interval.low, &score.interval.high}) *end = std::clamp(*end, about.least, about.most);
  score.replicates = std::move(scored.replicates);
  return score;
}

Standing standing_of(const Pipeline& pipeline, const PlannedTask& task, const std::vector<TrialResult>& trials,
                     const PooledScores& pooled) {
  Standing standing{&pipeline, trials[0].status, trials[0].error};
  if (!pooled.failure.empty()) standing = {&pipeline, Status::failed, pooled.failure};
  Value::List declared;
  for (const Step& step : pipeline.variants[0].chain) declared.push_back(step.to_value());
  const std::string& fitted = trials.back().steps.empty() ? trials[0].steps : trials.back().steps;
  standing.steps = fitted.empty() ? Value(declared) : parse_json(fitted);
  if (!standing.is_ok()) return standing;
  standing.size = 0;
  for (const TrialResult& trial : std::span(trials).first(task.splits->size())) {
    standing.fit_seconds += trial.fit_seconds;
    standing.predict_seconds += trial.predict_seconds;
    if (pipeline.variants.size() > 1) standing.chosen.push_back(trial.chosen);
    standing.size += trial.size / static_cast<double>(task.splits->size());
  }
  for (std::size_t metric = 0; metric < task.metrics.size(); ++metric)
    standing.scores.push_back(score_of(task, metric, trials, pooled));
  return standing;
}

Comparison compare(const Standings& standings, std::size_t a, std::size_t b, double overlap) {
  const Score& first = standings.pipelines[a].scores[0];
  const Score& second = standings.pipelines[b].scores[0];
  std::vector<double> differences(first.replicates.size());
  std::ranges::transform(first.replicates, second.replicates, differences.begin(), std::minus());
  const double difference = standings.are_tied(a, b) ? 0 : first.interval.mean - second.interval.mean;
  return {a, b, interval_about(difference, differences, overlap)};
}

void compare_pairs(Standings& standings) {
  std::vector<std::size_t> scored = standings.ranking();
  std::erase_if(scored, [&](std::size_t pipeline) { return std::isnan(standings.loss(pipeline)); });
  if (scored.empty()) return;
  const std::size_t best = scored[0];
  standings.best = best;
  std::ranges::sort(scored);

  const double overlap = overlap_of(*standings.task);
  const bool all_pairs = scored.size() <= most_for_all_pairs;
  std::vector<double> p_values;
  for (const std::size_t a : all_pairs ? scored : std::vector{best}) {
    for (const std::size_t b : scored) {
      if (all_pairs ? b <= a : b == a) continue;
      p_values.push_back(standings.comparisons.emplace_back(compare(standings, a, b, overlap)).difference.p);
    }
  }
  // The best was picked from all pairs, so all of them count even when they are not listed.
  p_values.resize(
      all_pairs ? p_values.size() : std::min<std::size_t>(scored.size() * (scored.size() - 1) / 2, 1'000'000), 1);
  p_values = holm(p_values);
  for (std::size_t i = 0; i < standings.comparisons.size(); ++i) {
    Comparison& pair = standings.comparisons[i];
    pair.p_adjusted = p_values[i];
    if ((pair.a == best || pair.b == best) && !(pair.p_adjusted < significance_level))
      standings.rivals.push_back(pair.a + pair.b - best);
  }
}

void collect_notices(Standings& standings, const TaskTrials& trials) {
  const PlannedTask& task = *standings.task;
  standings.notices = task.data->notices;
  std::ranges::copy(task.notices, std::back_inserter(standings.notices));
  for (std::size_t i = 0; i < trials.size(); ++i) {
    // Each split would say much the same, so the first to say anything speaks for all, unless the saved model does.
    const auto speaks = [](const TrialResult& trial) { return !trial.notices.empty(); };
    const auto trial = speaks(trials[i].back()) ? trials[i].end() - 1 : std::ranges::find_if(trials[i], speaks);
    if (trial == trials[i].end()) continue;
    for (const std::string& notice : trial->notices)
      standings.notices.push_back(fmt::format("{}, {}: {}", task.name, standings.pipelines[i].pipeline->name, notice));
  }
}

void collect_links(Standings& standings, const TaskTrials& trials) {
  for (std::size_t i = 0; i < trials.size(); ++i) {
    if (!standings.pipelines[i].is_ok()) continue;
    const TrialResult& trial = trials[i][standings.task->saved_trial().value_or(0)];
    for (const auto& [column, share] : trial.importance) {
      if (trial.explained > 0)
        standings.links.push_back({standings.pipelines[i].pipeline->name, column, standings.task->frame.target.name(),
                                   share * trial.explained});
    }
  }
}

}  // namespace

double Standings::loss(std::size_t pipeline) const {
  if (!pipelines[pipeline].is_ok()) return missing_number;
  return pipelines[pipeline].scores[0].interval.mean * (task->metrics[0].entry->description.lower_is_better ? 1 : -1);
}

std::vector<std::size_t> Standings::ranking() const {
  std::vector<std::size_t> order(pipelines.size());
  std::iota(order.begin(), order.end(), 0);
  std::vector<double> losses(order.size());
  std::ranges::transform(order, losses.begin(), [&](std::size_t pipeline) { return loss(pipeline); });
  const std::vector<double> ranks = ranks_of(losses);
  const auto or_last = [](double number) { return std::isnan(number) ? infinity : number; };
  std::ranges::stable_sort(order, {},
                           [&](std::size_t i) { return std::pair(or_last(ranks[i]), or_last(pipelines[i].size)); });
  return order;
}

bool Standings::are_tied(std::size_t a, std::size_t b) const {
  const std::vector<double> ranks = ranks_of(std::vector{loss(a), loss(b)});
  return ranks[0] == ranks[1];
}

Standings judge(const Plan& plan, const PlannedTask& task, const TaskTrials& trials,
                const std::vector<PooledScores>& pooled, const Context& context) {
  Standings standings{&task};
  for (std::size_t i = 0; i < trials.size(); ++i)
    standings.pipelines.push_back(standing_of(plan.experiment.pipelines[i], task, trials[i], pooled[i]));
  compare_pairs(standings);
  collect_notices(standings, trials);
  collect_links(standings, trials);
  add_firmness(standings, trials, context);
  standings.verdict = verdict_of(standings, trials, context);
  return standings;
}

}  // namespace assay::host
