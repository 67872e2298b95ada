#include "compare/standings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "compare/pooled.hpp"
#include "compare/verdict.hpp"

namespace assay::host {
namespace {

/// One split, or splits of one row each, give no spread of scores to judge by. Their test rows are then
/// scored together, and the spread comes from leaving out parts of those.
bool needs_jackknife(const PlannedTask& task) {
  const auto is_one_row = [](const Split& split) { return split.test.size() == 1; };
  return task.splits->size() == 1 ||
         (std::ranges::all_of(*task.splits, is_one_row) && task.pooled_splits == task.splits->size());
}

double overlap_of(const PlannedTask& task) {
  if (needs_jackknife(task)) return 0;
  double test = 0;
  double training = 0;
  for (const Split& split : *task.splits) {
    test += static_cast<double>(split.test.size());
    training += static_cast<double>(split.train ? split.train->size() : task.frame.rows() - split.test.size());
  }
  return test / training;
}

/// Each row or group is a part of its own, until that would take too long.
std::vector<std::vector<Row>> jackknife_parts(const Sample& test) {
  const auto unit_of = [&](Row row) { return test.groups ? test.groups->codes()[row] : row; };
  std::vector<Row> part_of(test.groups ? test.groups->level_count() + 1 : test.rows());
  for (Row row = 0; row < test.rows(); ++row) part_of[unit_of(row)] = 1;
  std::vector<Row> units;
  for (Row unit = 0; unit < part_of.size(); ++unit) {
    if (part_of[unit] != 0) units.push_back(unit);
  }
  Random(1).shuffle(units);
  std::vector<std::vector<Row>> parts(std::min(units.size(), std::clamp<std::size_t>(100'000 / test.rows(), 20, 300)));
  for (std::size_t i = 0; i < units.size(); ++i) part_of[units[i]] = static_cast<Row>(i % parts.size());
  for (Row row = 0; row < test.rows(); ++row) parts[part_of[unit_of(row)]].push_back(row);
  return parts;
}

void jackknife(const PlannedTask& task, const std::vector<TrialResult>& trials,
               const std::vector<std::vector<Row>>& parts, std::vector<Score>& scores, const Context& context) {
  const Pooled all = pool(task, trials);
  const Model frame{
      .target = task.frame.target.shared_variable(), .positive = task.frame.positive, .costs = task.frame.costs};
  const auto score_on = [&](std::size_t metric, const Pooled& rows) {
    return task.metrics[metric].create<Metric>()->score(frame, rows.test, rows.predictions).value_or(missing_number);
  };
  std::vector<std::size_t> metrics;
  for (std::size_t metric = 0; metric < scores.size(); ++metric) {
    if (task.metrics[metric].entry->description.of_model) continue;
    metrics.push_back(metric);
    scores[metric].interval.mean = task.splits->size() == 1 ? scores[metric].splits[0] : score_on(metric, all);
    scores[metric].replicates.assign(parts.size(), missing_number);
  }
  const auto count = static_cast<double>(parts.size());
  context.parallel_for(parts.size() > 1 ? parts.size() : 0, [&](std::size_t part) {
    const Pooled rest = all.take(RowSet::all_but(parts[part], all.rows.size()));
    for (const std::size_t metric : metrics)
      scores[metric].replicates[part] = count * scores[metric].interval.mean - (count - 1) * score_on(metric, rest);
  });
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

Standing standing_of(const Pipeline& pipeline, const PlannedTask& task, const std::vector<TrialResult>& trials) {
  Standing standing{&pipeline, trials[0].status, trials[0].error};
  Value::List declared;
  for (const Step& step : pipeline.variants[0].chain) declared.push_back(step.to_value());
  const std::string& fitted = trials.back().steps.empty() ? trials[0].steps : trials.back().steps;
  standing.steps = fitted.empty() ? Value(declared) : parse_json(fitted);
  if (!standing.is_ok()) return standing;
  standing.scores.resize(task.metrics.size());
  for (const TrialResult& trial : std::span(trials).first(task.splits->size())) {
    standing.fit_seconds += trial.fit_seconds;
    standing.predict_seconds += trial.predict_seconds;
    if (pipeline.variants.size() > 1) standing.chosen.push_back(trial.chosen);
    for (std::size_t metric = 0; metric < task.metrics.size(); ++metric)
      standing.scores[metric].splits.push_back(trial.scores[metric]);
  }
  for (Score& score : standing.scores) {
    score.replicates = score.splits;
    score.interval = corrected_t(score.splits, overlap_of(task));
  }
  return standing;
}

Comparison compare(const Standings& standings, std::size_t a, std::size_t b, bool by_jackknife, double overlap) {
  const Score& first = standings.pipelines[a].scores[0];
  const Score& second = standings.pipelines[b].scores[0];
  std::vector<double> differences(first.replicates.size());
  std::ranges::transform(first.replicates, second.replicates, differences.begin(), std::minus());
  return {a, b,
          by_jackknife ? interval_about(first.interval.mean - second.interval.mean, differences, 0)
                       : corrected_t(differences, overlap)};
}

void compare_pairs(Standings& standings) {
  std::vector<std::size_t> scored = standings.ranking();
  std::erase_if(scored, [&](std::size_t pipeline) { return std::isnan(standings.loss(pipeline)); });
  if (scored.empty()) return;
  const std::size_t best = scored[0];
  standings.best = best;
  std::ranges::sort(scored);
  const bool by_jackknife = needs_jackknife(*standings.task);
  const double overlap = overlap_of(*standings.task);
  const bool all_pairs = scored.size() <= most_for_all_pairs;
  std::vector<double> p_values;
  for (const std::size_t a : all_pairs ? scored : std::vector{best}) {
    for (const std::size_t b : scored) {
      if (all_pairs ? b <= a : b == a) continue;
      p_values.push_back(
          standings.comparisons.emplace_back(compare(standings, a, b, by_jackknife, overlap)).difference.p);
    }
  }
  // The best was picked from all pairs, so all of them count even when they are not listed.
  p_values.resize(
      all_pairs ? p_values.size() : std::min<std::size_t>(scored.size() * (scored.size() - 1) / 2, 1'000'000), 1);
  p_values = holm(p_values);
  for (std::size_t i = 0; i < standings.comparisons.size(); ++i) {
    Comparison& pair = standings.comparisons[i];
    pair.p_adjusted = p_values[i];
    if ((pair.a == best || pair.b == best) && !(pair.p_adjusted < 0.05))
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
    for (const auto& [column, share] : trial.reliance) {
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
  std::ranges::stable_sort(
      order, {}, [&](std::size_t pipeline) { return std::isnan(loss(pipeline)) ? infinity : loss(pipeline); });
  return order;
}

std::optional<std::size_t> Standings::metric_named(const std::string& name) const {
  const auto found = std::ranges::find(task->metrics, name, &Step::name);
  return found == task->metrics.end() ? std::nullopt : std::optional(found - task->metrics.begin());
}

Standings judge(const Plan& plan, const PlannedTask& task, const TaskTrials& trials, const Context& context) {
  Standings standings{&task, std::vector<Standing>(trials.size())};
  std::vector<std::vector<Row>> parts;
  for (std::size_t i = 0; i < trials.size(); ++i) {
    Standing& standing = standings.pipelines[i] = standing_of(plan.experiment.pipelines[i], task, trials[i]);
    // Scores on the training rows say nothing of new ones, so they get no interval.
    if (!standing.is_ok() || !needs_jackknife(task) || task.splits->front().train == task.splits->front().test)
      continue;
    if (parts.empty()) parts = jackknife_parts(pool(task, trials[i]).test);
    jackknife(task, trials[i], parts, standing.scores, context);
    for (Score& score : standing.scores) {
      score.interval = interval_about(score.interval.mean, score.replicates, 0);
      score.interval.sd = missing_number;
    }
  }
  compare_pairs(standings);
  collect_notices(standings, trials);
  collect_links(standings, trials);
  standings.verdict = verdict_of(standings, trials, context);
  return standings;
}

}  // namespace assay::host
