#include <fmt/format.h>

#include <algorithm>
#include <assay/text.hpp>
#include <cmath>
#include <numeric>

#include "output/results.hpp"

namespace assay::host {
namespace {

constexpr std::size_t most_lines = 40;
constexpr std::size_t most_tables = 20;

std::string figure(double number, double scale) {
  const int decimals =
      scale < 1e-3 ? -1 : std::clamp(3 - static_cast<int>(std::floor(std::log10(std::max(scale, 0.1)))), 0, 4);
  return decimals < 0 && number != 0 ? rounded_text(number) : fmt::format("{:.{}f}", number, std::max(decimals, 0));
}

std::string score_text(const Score& score, const Step& metric, double scale) {
  const Interval& interval = score.interval;
  if (std::isnan(interval.mean)) return "undefined";
  std::string text = metric.entry->description.of_model ? rounded_text(std::round(interval.mean * 10) / 10)
                                                        : figure(interval.mean, scale);

  const auto undefined = std::ranges::count_if(score.splits, [](double value) { return std::isnan(value); });
  if (undefined > 0 && !score.is_pooled) text += fmt::format(" (undefined on {})", counted(undefined, "split"));
  return text;
}

std::string interval_text(const Interval& interval, double scale) {
  return std::isnan(interval.high) ? "" : figure(interval.low, scale) + " to " + figure(interval.high, scale);
}

std::string heading(const PlannedTask& task, const Step& split) {
  const Variable& target = task.frame.target.variable();
  std::string text = fmt::format("{}: {} from {}, {}", task.name, target.name, counted(task.inputs.width(), "input"),
                                 counted(task.frame.rows(), "row"));
  if (target.levels.size() == 2) text += ", positive class " + target.levels[task.frame.positive];
  return printable(fmt::format(
      "{}; {}, {}", text,
      task.splits->front().train == task.splits->front().test ? "tested on the training rows" : split.name(),
      counted(task.splits->size(), "split")));
}

std::string task_table(const Standings& standings) {
  const std::vector<Step>& metrics = standings.task->metrics;
  std::vector<Value::List> lines{{"pipeline"}};
  for (const Step& metric : metrics) lines[0].emplace_back(metric.name());
  lines[0].insert(lines[0].begin() + 2, "95% interval");
  lines[0].emplace_back("fit seconds");
  std::string failures;
  std::size_t hidden = 0;
  for (const std::size_t pipeline : standings.ranking()) {
    const Standing& standing = standings.pipelines[pipeline];
    if (!standing.is_ok())
      failures += printable(fmt::format("  {} failed: {}", standing.pipeline->name, standing.error)) + "\n";
    if (!standing.is_ok() || (lines.size() > most_lines && ++hidden > 0)) continue;
    Value::List& line = lines.emplace_back(Value::List{standing.pipeline->name});
    for (std::size_t i = 0; i < metrics.size(); ++i) {
      const double scale = std::abs(standings.pipelines[standings.best.value_or(pipeline)].scores[i].interval.mean);
      line.emplace_back(score_text(standing.scores[i], metrics[i], scale > 0 ? scale : 0.5));
      if (i == 0) line.emplace_back(interval_text(standing.scores[i].interval, scale > 0 ? scale : 0.5));
    }
    line.emplace_back(fmt::format("{:.3f}", standing.fit_seconds));
  }
  return (lines.size() > 1 ? grid_text(lines, "  ") : "") +
         (hidden > 0 ? fmt::format("  and {} more in summary.csv\n", hidden) : "") + failures;
}

std::string contest_table(const Contest& contest, const std::string& metric) {
  std::vector<std::size_t> order(contest.names.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](std::size_t i) { return contest.ranks.mean_ranks[i]; });
  order.resize(std::min(order.size(), most_lines));
  const std::size_t best = order[0];
  std::vector<Value::List> lines{{contest.position.empty() ? "pipeline" : "value", "mean rank",
                                  std::isnan(contest.means[0]) ? "" : "mean " + metric,
                                  "wins-ties-losses against the first", "adjusted p"}};
  for (const std::size_t i : order) {
    lines.push_back({contest.names[i], fmt::format("{:.2f}", contest.ranks.mean_ranks[i]),
                     std::isnan(contest.means[i]) ? "" : figure(contest.means[i], std::abs(contest.means[best]))});
    const auto duel = std::ranges::find_if(
        contest.duels, [&](const Duel& d) { return std::minmax(i, best) == std::minmax(d.a, d.b); });
    if (duel == contest.duels.end()) continue;
    lines.back().emplace_back(fmt::format("{}-{}-{}", duel->a == i ? duel->wins : duel->losses, duel->ties,
                                          duel->a == i ? duel->losses : duel->wins));
    lines.back().emplace_back(p_text(duel->p_adjusted));
  }
  std::string text = grid_text(lines, "  ");
  if (order.size() > 1)
    text +=
        fmt::format("Friedman's p is {}. Each adjusted p is Wilcoxon's, by Holm's method.\n", p_text(contest.ranks.p));
  return text + printable(contest.verdict) + "\n";
}

std::string links_table(const std::vector<Dependence>& links) {
  std::vector<Value::List> lines{{"from", "to", "strength", "pipeline"}};
  for (const Dependence& link : std::span(links).first(std::min<std::size_t>(links.size(), 20)))
    lines.push_back({link.from, link.to, fmt::format("{:.4f}", link.strength), link.pipeline});
  return grid_text(lines, "  ");
}

}  // namespace

std::string results_text(const Results& results, bool in_colour) {
  const auto title = [&](const std::string& text) { return in_colour ? "\x1b[1m" + text + "\x1b[0m\n" : text + "\n"; };
  std::vector<std::string> parts;
  for (const Standings& task : results.tasks) {
    if (results.tasks.size() > most_tables && std::ranges::all_of(task.pipelines, &Standing::is_ok)) continue;
    parts.push_back(title(heading(*task.task, results.plan.experiment.split)) + task_table(task));
    for (const std::string& sentence : task.verdict) parts.back() += printable(sentence) + "\n";
  }
  if (results.tasks.size() > most_tables)
    parts.push_back(fmt::format("The scores of the {} tasks are in summary.csv.\n", results.tasks.size()));
  if (const std::vector<Dependence> links = results.links(); !links.empty())
    parts.push_back(title("The strongest links") + links_table(links));
  for (std::size_t i = results.contests.size(); i-- > 0;) {
    const Contest& contest = results.contests[i];
    const std::string name =
        i == 0 ? "Across the tasks"
               : printable(fmt::format("Across the tasks, {} of {}", contest.position, contest.family));
    parts.push_back(title(name) + contest_table(contest, results.tasks[0].task->metrics[0].name()));
  }
  return join(parts, "\n");
}

}  // namespace assay::host
