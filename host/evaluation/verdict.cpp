#include "evaluation/verdict.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <assay/text.hpp>
#include <cmath>

#include "evaluation/leakage.hpp"
#include "execution/trial.hpp"

namespace assay::host {
namespace {

using Sentences = std::vector<std::string>;

bool is_baseline(const Standing& standing) {
  return trainer_of(standing.pipeline->variants[0].chain).entry->has_role(Role::baseline);
}

bool overfits(const PlannedTask& task, const std::vector<TrialResult>& trials, const Outcome& outcome) {
  std::vector<double> errors(trials.size());
  std::ranges::transform(trials, errors.begin(), &TrialResult::training_error);
  const double on_training = corrected_t(errors, 0).mean;
  Outcome on_test;
  for (std::size_t split = 0; split < task.splits->size(); ++split) {
    const Sample test = task.frame.take(RowSet((*task.splits)[split].test), Context());
    add(on_test, {.weight = outcome_of(test).weight,
                  .mean = error_share(test, trials[split].predictions, outcome.squares / outcome.weight)});
  }
  return on_test.mean > on_training + 0.1 && on_test.mean > 2 * on_training;
}

std::vector<std::string> classes_never_predicted(const PlannedTask& task, const std::vector<TrialResult>& trials) {
  std::vector<bool> occurs(task.frame.class_count());
  std::vector<bool> predicted(occurs.size());
  for (std::size_t split = 0; split < task.splits->size(); ++split) {
    for (const Row row : (*task.splits)[split].test) occurs[task.frame.target.codes()[row]] = true;
    for (const double value : trials[split].predictions.values) predicted[static_cast<std::size_t>(value)] = true;
  }
  std::vector<std::string> names;
  for (std::size_t i = 0; i < predicted.size(); ++i) {
    if (occurs[i] && !predicted[i]) names.push_back(task.frame.target.variable().levels[i]);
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
    if (!standing.is_ok() || is_baseline(standing)) continue;
    const bool is_yardstick = trainer_of(standing.pipeline->variants[0].chain).entry->has_role(Role::yardstick);
    if (!is_yardstick && overfits(task, trials[i], outcome)) overfitted.push_back(standing.pipeline->name);
    if (task.kind() == Task::regression) continue;
    if (const auto classes = classes_never_predicted(task, trials[i]); !classes.empty())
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

/// About 40 terms or leaves with their cuts.
constexpr double page_length = 200;

/// Sets the best model that fits on a page against the best black box.
void add_price_of_reading(const Standings& standings, Sentences& sentences) {
  const auto trainer = [&](std::size_t i) {
    return trainer_of(standings.pipelines[i].pipeline->variants[0].chain).entry;
  };
  const auto is_black_box = [&](std::size_t i) { return trainer(i)->has_role(Role::yardstick); };
  const auto is_readable = [&](std::size_t i) {
    return trainer(i)->description.gives < Form::forest && trainer(i)->description.learns &&
           standings.pipelines[i].size <= page_length;
  };
  std::vector<std::size_t> order = standings.ranking();
  std::erase_if(order, [&](std::size_t i) { return std::isnan(standings.loss(i)); });
  const auto black_box = std::ranges::find_if(order, is_black_box);
  const auto readable = std::ranges::find_if(order, is_readable);
  if (black_box == order.end() || readable == order.end()) return;
  const double price = standings.loss(*readable) - standings.loss(*black_box);
  sentences.push_back(fmt::format("Readability costs {} here: {}, which fits on a page, against the black box {}.",
                                  price > 0 ? rounded_text(price, 2) : "nothing", named_score(standings, *readable, 0),
                                  named_score(standings, *black_box, 0)));
}

/// Whether there is a baseline that was tested against the others, and none is clearly better.
bool none_beats_baseline(const Standings& standings) {
  bool is_tested = false;
  for (const Comparison& pair : standings.comparisons) {
    for (const auto& [baseline, other] : {std::pair(pair.a, pair.b), std::pair(pair.b, pair.a)}) {
      if (!is_baseline(standings.pipelines[baseline]) || std::isnan(pair.p_adjusted)) continue;
      if (pair.p_adjusted < significance_level && standings.loss(other) < standings.loss(baseline)) return false;
      is_tested = true;
    }
  }
  return is_tested;
}

/// Empty unless others have the very score of the best.
std::string tie_sentence(const Standings& standings, std::size_t best) {
  std::vector<std::string> names;
  bool is_smallest = true;
  for (const std::size_t pipeline : standings.ranking()) {
    if (!standings.are_tied(pipeline, best)) continue;
    names.push_back(standings.pipelines[pipeline].pipeline->name);
    is_smallest =
        is_smallest && (pipeline == best || standings.pipelines[best].size < standings.pipelines[pipeline].size);
  }
  if (names.size() < 2) return "";
  return fmt::format("{} tie for the best {} ({}){}.", short_list(names, 6), standings.task->metrics[0].name(),
                     rounded_text(standings.pipelines[best].scores[0].interval.mean),
                     std::isnan(standings.pipelines[best].size)
                         ? ""
                         : fmt::format("; {} {}", is_smallest ? "the smallest is" : "none is smaller than", names[0]));
}

std::string ranking_sentence(const Standings& standings, std::size_t best) {
  const std::string opening = named_score(standings, best, 0);
  if (standings.comparisons.empty()) return "The only pipeline with a score is " + opening + ".";
  if (is_baseline(standings.pipelines[best])) return "There is no winner: none does better than " + opening + ".";
  if (std::string tie = tie_sentence(standings, best); !tie.empty()) return tie;
  if (std::ranges::all_of(standings.comparisons, [](const Comparison& pair) { return std::isnan(pair.p_adjusted); })) {
    return "The best is " + opening + ", but this split allows no test of the differences.";
  }
  if (standings.rivals.empty()) return "The best is " + opening + ", clearly ahead of the rest.";
  std::vector<std::string> names;
  for (const std::size_t pipeline : standings.ranking()) {
    if (std::ranges::binary_search(standings.rivals, pipeline))
      names.push_back(standings.pipelines[pipeline].pipeline->name);
  }
  std::string sentence =
      fmt::format("The best is {}, but it is not significantly different from {}", opening, short_list(names, 6));
  const auto length = [&](std::size_t pipeline) { return standings.pipelines[pipeline].size; };
  std::size_t smallest = best;
  for (const std::size_t rival : standings.rivals) {
    if (length(rival) < length(smallest) || std::isnan(length(smallest))) smallest = rival;
  }
  if (!std::isnan(length(smallest)))
    sentence += fmt::format("; the smallest of these is {} (length {})", standings.pipelines[smallest].pipeline->name,
                            rounded_text(length(smallest), 3));
  return sentence + ".";
}

}  // namespace

std::vector<std::string> verdict_of(const Standings& standings, const TaskTrials& trials, const Context& context) {
  Sentences sentences;
  const PlannedTask& task = *standings.task;
  // Where every column is a target, such columns are what is being looked for.
  const std::vector<std::string> leaks =
      task.data->spec.targets_all() ? Sentences() : find_leaks(sample_of(task, context), context);
  if (!leaks.empty()) {
    sentences.push_back(
        fmt::format("{} alone gives {} away. If that is not known when a prediction is needed, list it under `ignore`.",
                    short_list(leaks, 5), task.frame.target.name()));
  }
  add_cautions(standings, trials, sentences);
  if (none_beats_baseline(standings)) {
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
