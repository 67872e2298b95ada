#include <algorithm>

#include "output/results.hpp"

namespace assay::host {
namespace {

using Map = Value::Map;
using List = Value::List;

Value text_or_null(const std::string& text) { return text.empty() ? Value() : Value(text); }

List lines_json(const std::vector<Firmness>& lines) {
  List json;
  for (const Firmness& line : lines) {
    json.emplace_back(Map{{"text", line.text},
                          {"found", line.found},
                          {"figure", line.figure},
                          {"trained", line.trained},
                          {"tested", line.tested},
                          {"test_rows", line.test_rows}});
  }
  return json;
}

Value pipeline_json(const Standing& standing, const PlannedTask& task) {
  constexpr std::array statuses{"ok", "failed", "timeout"};
  Map metrics;
  for (std::size_t i = 0; i < standing.scores.size(); ++i) {
    const Interval& interval = standing.scores[i].interval;
    metrics.emplace_back(task.metrics[i].name(),
                         Map{{"mean", interval.mean},
                             {"sd", interval.sd},
                             {"interval", List{interval.low, interval.high}},
                             {"lower_is_better", task.metrics[i].entry->description.lower_is_better},
                             {"splits", standing.scores[i].splits}});
  }
  Map json{{"name", standing.pipeline->name},
           {"steps", standing.steps},
           {"status", statuses.at(static_cast<std::size_t>(standing.status))},
           {"error", text_or_null(standing.error)},
           {"model", text_or_null(standing.model_file)},
           {"length", standing.size},
           {"fit_seconds", standing.fit_seconds},
           {"predict_seconds", standing.predict_seconds},
           {"metrics", std::move(metrics)}};
  if (!standing.lines.empty()) json.emplace_back("lines", lines_json(standing.lines));
  if (!standing.chosen.empty()) json.emplace_back("chosen", standing.chosen);
  if (!standing.pipeline->choices.empty()) {
    Map choices;
    for (const Choice& choice : standing.pipeline->choices) choices.emplace_back(choice.position, choice.value);
    json.emplace_back("family", standing.pipeline->family);
    json.emplace_back("each", std::move(choices));
  }
  return json;
}

Value task_json(const Standings& standings) {
  const PlannedTask& task = *standings.task;
  const Variable& target = task.frame.target.variable();
  List pipelines;
  for (const Standing& standing : standings.pipelines) pipelines.push_back(pipeline_json(standing, task));
  List comparisons;
  for (const auto& [a, b, difference, p_adjusted] : standings.comparisons) {
    comparisons.emplace_back(Map{{"a", standings.pipelines[a].pipeline->name},
                                 {"b", standings.pipelines[b].pipeline->name},
                                 {"metric", task.metrics[0].name()},
                                 {"difference", difference.mean},
                                 {"interval", List{difference.low, difference.high}},
                                 {"p", difference.p},
                                 {"p_adjusted", p_adjusted}});
  }
  return Map{{"name", task.name},
             {"target", target.name},
             {"kind", std::string(name_of(task.kind()))},
             {"rows", task.frame.rows()},
             {"classes", target.levels},
             {"positive", target.levels.size() == 2 ? Value(target.levels[task.frame.positive]) : Value()},
             {"load_seconds", task.data->load_seconds},
             {"pipelines", std::move(pipelines)},
             {"comparisons", std::move(comparisons)},
             {"best", standings.best ? Value(standings.pipelines[*standings.best].pipeline->name) : Value()},
             {"verdict", standings.verdict},
             {"stand_ins", List(standings.stand_ins.begin(), standings.stand_ins.end())},
             {"notices", standings.notices}};
}

Map contest_json(const Contest& contest) {
  List ranks;
  for (std::size_t i = 0; i < contest.names.size(); ++i)
    ranks.emplace_back(
        Map{{"name", contest.names[i]}, {"mean_rank", contest.ranks.mean_ranks[i]}, {"mean", contest.means[i]}});
  List duels;
  for (const Duel& duel : contest.duels) {
    duels.emplace_back(Map{{"a", contest.names[duel.a]},
                           {"b", contest.names[duel.b]},
                           {"wins", duel.wins},
                           {"ties", duel.ties},
                           {"losses", duel.losses},
                           {"p", duel.p},
                           {"p_adjusted", duel.p_adjusted}});
  }
  Map json;
  if (!contest.position.empty()) json = {{"family", contest.family}, {"position", contest.position}};
  json.insert(json.end(), {{"tasks", contest.tasks},
                           {"ranks", std::move(ranks)},
                           {"friedman", Map{{"chi_square", contest.ranks.chi_square}, {"p", contest.ranks.p}}},
                           {"critical_difference", contest.ranks.critical_difference},
                           {"comparisons", std::move(duels)},
                           {"verdict", contest.verdict}});
  return json;
}

}  // namespace

Value results_json(const Results& results) {
  List tasks;
  for (const Standings& task : results.tasks) tasks.push_back(task_json(task));
  Map json{{"format", 1}};
  json.emplace_back("tasks", std::move(tasks));
  if (!results.contests.empty()) {
    List positions;
    for (const Contest& contest : std::span(results.contests).subspan(1)) positions.emplace_back(contest_json(contest));
    Map across = contest_json(results.contests[0]);
    across.emplace_back("each", std::move(positions));
    json.emplace_back("across_tasks", std::move(across));
  }
  if (std::ranges::any_of(results.plan.tasks, [](const PlannedTask& task) { return task.data->targets.size() > 1; })) {
    List links;
    for (const Dependence& link : results.links())
      links.emplace_back(
          Map{{"from", link.from}, {"to", link.to}, {"strength", link.strength}, {"pipeline", link.pipeline}});
    json.emplace_back("links", std::move(links));
  }
  return json;
}

}  // namespace assay::host
