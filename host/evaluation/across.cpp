#include "evaluation/across.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <assay/text.hpp>
#include <cmath>

namespace assay::host {
namespace {

struct Contender {
  std::string name;
  std::vector<std::size_t> pipelines;
};

/// Errors in numbers have each task's own unit, so they are compared in proportion.
double advantage(double loss, double other_loss, const Standings& task) {
  const double size = std::abs(loss) + std::abs(other_loss);
  if (std::abs(other_loss - loss) <= 1e-12 * size) return 0;
  const bool has_unit =
      task.task->kind() == Task::regression && task.task->metrics[0].entry->description.lower_is_better;
  return (other_loss - loss) / (has_unit ? size : 1);
}

/// Each contender's claim to beat those below it is one family of tests, with a place for every other contender.
void adjust_duels(Contest& contest) {
  const std::vector<double>& ranks = contest.ranks.mean_ranks;
  std::vector<std::vector<Duel*>> families(ranks.size());
  for (Duel& duel : contest.duels) families[ranks[duel.b] < ranks[duel.a] ? duel.b : duel.a].push_back(&duel);
  for (const std::vector<Duel*>& family : families) {
    if (family.empty()) continue;
    std::vector<double> p_values(ranks.size() - 1, 1);
    std::ranges::transform(family, p_values.begin(), &Duel::p);
    p_values = holm(p_values);
    for (std::size_t i = 0; i < family.size(); ++i) family[i]->p_adjusted = p_values[i];
  }
}

/// The fewest tasks on which winning all is significant.
std::size_t tasks_needed(std::size_t contenders) {
  return static_cast<std::size_t>(std::floor(std::log2(static_cast<double>(contenders - 1) / significance_level))) + 2;
}

void hold_duels(Contest& contest, const std::vector<std::vector<double>>& losses, const std::vector<Standings>& tasks,
                std::size_t best) {
  const std::size_t count = contest.names.size();
  for (std::size_t a = 0; a < count; ++a) {
    for (std::size_t b = a + 1; b < count; ++b) {
      if (count > most_for_all_pairs && a != best && b != best) continue;
      Duel& duel = contest.duels.emplace_back(a, b);
      std::vector<double> advantages;
      for (std::size_t task = 0; task < tasks.size(); ++task)
        advantages.push_back(advantage(losses[task][a], losses[task][b], tasks[task]));
      duel.wins = std::ranges::count_if(advantages, [](double amount) { return amount > 0; });
      duel.ties = std::ranges::count(advantages, 0);
      duel.losses = tasks.size() - duel.wins - duel.ties;
      duel.p = wilcoxon_p(advantages);
    }
  }
  adjust_duels(contest);
}

std::string verdict_of(const Contest& contest, std::size_t best) {
  std::vector<std::string> rivals;
  for (const Duel& duel : contest.duels) {
    if ((duel.a == best || duel.b == best) && duel.p_adjusted >= significance_level)
      rivals.push_back(contest.names[duel.a + duel.b - best]);
  }
  const std::vector<double>& ranks = contest.ranks.mean_ranks;
  const std::string opening = fmt::format("Over {} tasks, {} {} the best mean rank", contest.tasks, contest.names[best],
                                          std::ranges::count(ranks, ranks[best]) > 1 ? "shares" : "has");
  if (contest.duels.empty()) return opening + ".";
  if (const std::size_t needed = tasks_needed(ranks.size()); contest.tasks < needed)
    return fmt::format("{}, but it takes {} tasks to tell {} contenders apart.", opening, needed, ranks.size());
  return rivals.empty()
             ? opening + ", clearly ahead of the rest."
             : fmt::format("{}, but is not significantly different from {}.", opening, short_list(rivals, 6));
}

void hold(Contest& contest, const std::vector<Contender>& contenders, const std::vector<Standings>& tasks) {
  const Step& metric = tasks[0].task->metrics[0];
  const bool shared =
      std::ranges::all_of(tasks, [&](const Standings& task) { return task.task->metrics[0].entry == metric.entry; });
  const double sign = metric.entry->description.lower_is_better ? 1 : -1;
  std::vector<std::vector<double>> losses(tasks.size());
  for (const Contender& contender : contenders) {
    double total = 0;
    for (std::size_t task = 0; task < tasks.size(); ++task) {
      double sum = 0;
      for (const std::size_t pipeline : contender.pipelines) sum += tasks[task].loss(pipeline);
      total += losses[task].emplace_back(sum / static_cast<double>(contender.pipelines.size()));
    }
    contest.names.push_back(contender.name);
    contest.means.push_back(shared ? sign * total / static_cast<double>(tasks.size()) : missing_number);
  }
  contest.tasks = tasks.size();
  contest.ranks = friedman(losses);
  const auto best =
      static_cast<std::size_t>(std::ranges::min_element(contest.ranks.mean_ranks) - contest.ranks.mean_ranks.begin());
  hold_duels(contest, losses, tasks, best);
  contest.verdict = verdict_of(contest, best);
}

}  // namespace

std::vector<Contest> contests_of(const std::vector<Standings>& tasks) {
  if (tasks.size() < 2) return {};
  std::vector<Contest> contests(1);
  std::vector<std::vector<Contender>> fields(1);
  for (std::size_t i = 0; i < tasks[0].pipelines.size(); ++i) {
    if (std::ranges::any_of(tasks, [&](const Standings& task) { return std::isnan(task.loss(i)); })) continue;
    const Pipeline& pipeline = *tasks[0].pipelines[i].pipeline;
    fields[0].push_back({pipeline.name, {i}});
    for (const Choice& choice : pipeline.choices) {
      auto contest = std::ranges::find_if(
          contests, [&](const Contest& c) { return c.family == pipeline.family && c.position == choice.position; });
      if (contest == contests.end()) contest = contests.insert(contest, {pipeline.family, choice.position});
      fields.resize(contests.size());
      std::vector<Contender>& field = fields[contest - contests.begin()];
      auto contender = std::ranges::find(field, choice.value, &Contender::name);
      if (contender == field.end()) contender = field.insert(contender, {choice.value});
      contender->pipelines.push_back(i);
    }
  }
  if (fields[0].empty()) return {};
  for (std::size_t i = 0; i < contests.size(); ++i) hold(contests[i], fields[i], tasks);
  return contests;
}

}  // namespace assay::host
