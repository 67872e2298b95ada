#include "compare/verdict.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <assay/text.hpp>
#include <cmath>

#include "compare/giveaways.hpp"
#include "compare/pooled.hpp"
#include "run/trial.hpp"

namespace assay::host {
namespace {

using Sentences = std::vector<std::string>;

bool overfits(const std::vector<TrialResult>& trials, const Pooled& tested, const Outcome& outcome) {
  std::vector<double> errors(trials.size());
  std::ranges::transform(trials, errors.begin(), &TrialResult::training_error);
  const double on_training = corrected_t(errors, 0).mean;
  const double on_test = error_share(tested.test, tested.predictions, outcome.squares / outcome.weight);
  return on_test > on_training + 0.1 && on_test > 2 * on_training;
}

std::vector<std::string> classes_never_predicted(const Pooled& tested) {
  const Outcome actual = outcome_of(tested.test);
  std::vector<bool> predicted(actual.classes.size());
  for (const double value : tested.predictions.values) predicted[static_cast<std::size_t>(value)] = true;
  std::vector<std::string> names;
  for (std::size_t i = 0; i < predicted.size(); ++i) {
    if (!predicted[i] && actual.classes[i] > 0) names.push_back(tested.test.target.variable().levels[i]);
  }
  return names;
}

void add_cautions(const Standings& standings, const TaskTrials& trials, Sentences& sentences) {
  const PlannedTask& task = *standings.task;
  const Outcome outcome = outcome_of(task.frame);

  std::vector<std::string> overfitted;
  std::map<std::string, std::vector<std::string>> blind;
  for (std::size_t i = 0; i < trials.size(); ++i) {
    const Standing& standing = standings.pipelines[i];
    if (!standing.is_ok() || trainer_of(standing.pipeline->variants[0].chain).name() == "baseline") continue;
    const Pooled tested = pool(task, trials[i]);
    if (overfits(trials[i], tested, outcome)) overfitted.push_back(standing.pipeline->name);
    if (task.kind() == Task::regression) continue;
    if (const auto classes = classes_never_predicted(tested); !classes.empty())
      blind[short_list(classes, 4)].push_back(standing.pipeline->name);
  }
  if (!overfitted.empty())
    sentences.push_back(fmt::format("{} {} training rows far better than new ones.", short_list(overfitted, 5),
                                    overfitted.size() == 1 ? "fits its" : "fit their"));
  for (const auto& [classes, names] : blind) {
    if (sentences.size() < 6)
      sentences.push_back(
          fmt::format("{} never {} {}.", short_list(names, 5), names.size() == 1 ? "predicts" : "predict", classes));
  }
}

std::string named_score(const Standings& standings, std::size_t pipeline, std::size_t metric) {
  const Standing& standing = standings.pipelines[pipeline];
  return fmt::format("{} ({} {})", standing.pipeline->name, standings.task->metrics[metric].name(),
                     rounded_text(standing.scores[metric].interval.mean));
}

/// Set against a forest, the best of the other pipelines shows what readability costs.
void add_price_of_reading(const Standings& standings, Sentences& sentences) {
  const auto trainer = [&](std::size_t i) -> const Description& {
    return trainer_of(standings.pipelines[i].pipeline->variants[0].chain).entry->description;
  };
  std::vector<std::size_t> order = standings.ranking();
  std::erase_if(order, [&](std::size_t i) { return std::isnan(standings.loss(i)); });
  const auto forest = std::ranges::find_if(order, [&](std::size_t i) { return trainer(i).gives == Form::forest; });
  const auto readable = std::ranges::find_if(
      order, [&](std::size_t i) { return trainer(i).gives != Form::forest && trainer(i).gives != Form::opaque; });
  if (forest == order.end() || readable == order.end() || !trainer(*readable).learns) return;
  const double price = standings.loss(*readable) - standings.loss(*forest);
  sentences.push_back(fmt::format("Readability costs {} here: {} against the black box {}.",
                                  price > 0 ? rounded_text(price, 2) : "nothing", named_score(standings, *readable, 0),
                                  named_score(standings, *forest, 0)));
}

std::string ranking_sentence(const Standings& standings, std::size_t best) {
  const std::string opening = named_score(standings, best, 0);
  if (standings.comparisons.empty()) return "The only pipeline with a score is " + opening + ".";
  if (std::ranges::all_of(standings.comparisons, [](const Comparison& pair) { return std::isnan(pair.p_adjusted); })) {
    return "The best is " + opening + ", but this split allows no test of the differences.";
  }
  if (standings.rivals.empty()) return "The best is " + opening + ", clearly ahead of the rest.";
  std::vector<std::string> names;
  for (const std::size_t pipeline : standings.ranking()) {
    if (std::ranges::binary_search(standings.rivals, pipeline))
      names.push_back(standings.pipelines[pipeline].pipeline->name);
  }
  std::string sentence = fmt::format("The best is {}, but {} cannot be told from it", opening, short_list(names, 6));
  if (const auto size =
          standings.metric_named("size") ? standings.metric_named("size") : standings.metric_named("conditions")) {
    const auto size_of = [&](std::size_t pipeline) {
      return standings.pipelines[pipeline].scores[*size].interval.mean;
    };
    std::size_t smallest = best;
    for (const std::size_t rival : standings.rivals)
      smallest = size_of(rival) < size_of(smallest) || std::isnan(size_of(smallest)) ? rival : smallest;
    if (!std::isnan(size_of(smallest)))
      sentence += "; the smallest of these is " + named_score(standings, smallest, *size);
  }
  return sentence + ".";
}

}  // namespace

std::vector<std::string> verdict_of(const Standings& standings, const TaskTrials& trials, const Context& context) {
  Sentences sentences;
  const PlannedTask& task = *standings.task;
  // Where every column is a target, such columns are what is being looked for.
  const std::vector<std::string> giveaways =
      task.data->spec.targets_all() ? Sentences() : find_giveaways(sample_of(task, context), context);
  if (!giveaways.empty()) {
    sentences.push_back(
        fmt::format("{} alone gives {} away. If that is not known when a prediction is needed, list it under `ignore`.",
                    short_list(giveaways, 5), task.frame.target.name()));
  }
  add_cautions(standings, trials, sentences);
  const auto is_baseline = [&](std::size_t pipeline) {
    return trainer_of(standings.pipelines[pipeline].pipeline->variants[0].chain).name() == "baseline";
  };
  const bool is_tested =
      std::ranges::any_of(standings.comparisons, [](const Comparison& pair) { return !std::isnan(pair.p_adjusted); });
  if (is_tested && (std::ranges::any_of(standings.rivals, is_baseline) || is_baseline(standings.best.value()))) {
    sentences.push_back(fmt::format("No pipeline is clearly ahead of the baseline in {}{}.", task.metrics[0].name(),
                                    task.metrics[0].name() == "accuracy"
                                        ? "; with classes of unequal size, auc or error costs may tell more"
                                        : ""));
  }
  add_price_of_reading(standings, sentences);

  sentences.push_back(standings.best ? ranking_sentence(standings, *standings.best)
                                     : fmt::format("No pipeline has a score for {}.", task.metrics[0].name()));
  return sentences;
}

}  // namespace assay::host
