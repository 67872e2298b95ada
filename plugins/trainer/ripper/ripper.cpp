#include <algorithm>
#include <assay/kit/pruning.hpp>
#include <assay/kit/rule_sets.hpp>
#include <assay/plugin.hpp>
#include <cmath>
#include <numeric>

#include "growing.hpp"

namespace ripper {
namespace {

using namespace assay;

/// Adding rules stops once the description is this many bits longer than the shortest so far.
constexpr double surplus_bits = 64;

/// The bits that name `chosen` of `all` items, when the receiver expects that `share` of them.
double subset_bits(double all, double chosen, double share) {
  const auto bits = [](double count, double chance) {
    return count > 1e-9 && chance > 0 ? -count * std::log2(std::min(chance, 1.0)) : 0;
  };
  return bits(chosen, share) + bits(all - chosen, 1 - share);
}

/// The rules for one class.
class Learner {
 public:
  Learner(const Contest& contest, std::vector<Row> rows, double conditions, Context& context)
      : contest_(contest),
        rows_(std::move(rows)),
        conditions_(conditions),
        context_(context),
        whole_(tally_of(rows_, contest)),
        holding_(contest.sample.rows()) {}

  std::vector<Conjunction> learn(std::size_t optimisations) {
    add_rules();
    for (std::size_t pass = 0; pass < optimisations; ++pass) {
      for (std::size_t i = 0; i < rules_.size(); ++i) optimise(i);
      add_rules();
      drop_costly();
    }
    std::vector<Conjunction> merged(rules_.size());
    for (std::size_t i = 0; i < rules_.size(); ++i) {
      for (const Condition& condition : rules_[i].when) narrow(merged[i], condition);
    }
    return merged;
  }

  std::vector<Row> uncovered() const {
    std::vector<Row> rows = rows_;
    std::erase_if(rows, [&](Row row) { return holding_[row] > 0; });
    return rows;
  }

 private:
  struct Held {
    Conjunction when;
    std::vector<Row> rows;
  };

  Held with_rows(Conjunction when) const {
    std::vector<Row> rows = rows_;
    for (const Condition& condition : when) rows = rows_passing(std::move(rows), condition, contest_);
    return {std::move(when), std::move(rows)};
  }

  /// Half of the bits of the conditions, as Cohen allows for their redundancy.
  double rule_bits(const Held& rule) const {
    const auto length = static_cast<double>(rule.when.size());
    return (std::log2(length) + (length > 2 ? 2 * std::log2(std::log2(length)) : 0) +
            subset_bits(conditions_, length, length / conditions_)) /
           2;
  }

  /// Counts the rule in, or with -1 out.
  void count(const Held& rule, int sign) {
    theory_bits_ += sign * rule_bits(rule);
    for (const Row row : rule.rows) {
      holding_[row] += sign;
      if (holding_[row] != (sign > 0 ? 1 : 0)) continue;
      covered_.all += sign * contest_.weights[row];
      covered_.positives += contest_.is_positive(row) ? sign * contest_.weights[row] : 0;
    }
  }

  /// The rules, and their errors in Quinlan's (1995) code.
  double bits() const {
    const double rest = whole_.all - covered_.all;
    const double false_alarms = covered_.all - covered_.positives;
    const double misses = whole_.positives - covered_.positives;
    const double alarm_share = whole_.positives / whole_.all;
    const bool mostly = covered_.all > rest;
    return theory_bits_ +
           subset_bits(covered_.all, false_alarms,
                       (mostly ? alarm_share * (false_alarms + misses) : false_alarms) / covered_.all) +
           subset_bits(rest, misses, (mostly ? misses : (1 - alarm_share) * (false_alarms + misses)) / rest);
  }

  /// Two thirds of the positive rows are no later than this.
  double time_of_last_third(const std::vector<Row>& rows) const {
    if (!contest_.sample.times) return infinity;
    std::vector<double> times;
    for (const Row row : rows) {
      if (contest_.is_positive(row)) times.push_back((*contest_.sample.times)[row]);
    }
    std::ranges::sort(times);
    return times.empty() ? infinity : times[(times.size() - 1) * 2 / 3];
  }

  /// Two thirds of each side to grow on, and one to prune on. A group stays together, and with times the latest rows
  /// prune.
  std::array<std::vector<Row>, 2> divide(const std::vector<Row>& rows) {
    std::array<std::vector<Row>, 2> parts;
    std::array<std::size_t, 2> seen{};
    std::array<std::size_t, 2> held{};
    const std::uint64_t salt = context_.random().next();
    const std::optional<Column>& units = contest_.sample.units();
    const double turning_point = time_of_last_third(rows);
    for (const Row row : rows) {
      const std::size_t side = contest_.is_positive(row) ? 1 : 0;
      if (seen[side] % 3 == 0) held[side] = context_.random().below(3);
      bool prunes = units ? Random(salt + units->codes()[row]).below(3) == 0 : seen[side]++ % 3 == held[side];
      if (contest_.sample.times) prunes = (*contest_.sample.times)[row] > turning_point;
      parts[prunes ? 1 : 0].push_back(row);
    }
    return parts;
  }

  void add_rules() {
    for (double least = bits(); covered_.positives < whole_.positives * (1 - 1e-9);) {
      const Tally before = covered_;
      auto [growing, pruning] = divide(uncovered());
      Held rule =
          with_rows(prune(grow({}, std::move(growing), contest_, context_), std::move(pruning), false, contest_));
      if (rule.when.empty()) return;
      count(rule, 1);
      least = std::min(least, bits());
      if (bits() > least + surplus_bits ||
          2 * (covered_.positives - before.positives) <= covered_.all - before.all + 1e-9)
        return count(rule, -1);
      rules_.push_back(std::move(rule));
    }
  }

  /// The bits with this rule in place, once the later rules that then do not pay are left out.
  double bits_with(const Held& rule, std::size_t position) {
    count(rule, 1);
    std::vector<const Held*> left_out;
    for (const Held& later : std::span(rules_).subspan(position + 1)) {
      const double before = bits();
      count(later, -1);
      if (bits() < before)
        left_out.push_back(&later);
      else
        count(later, 1);
    }
    const double result = bits();
    for (const Held* later : left_out) count(*later, 1);
    count(rule, -1);
    return result;
  }

  /// Sets the rule against one that is grown anew and one that is grown on from it.
  void optimise(std::size_t position) {
    Held& rule = rules_[position];
    count(rule, -1);
    std::vector<bool> is_taken(holding_.size());
    for (const Held& earlier : std::span(rules_).first(position)) {
      for (const Row row : earlier.rows) is_taken[row] = true;
    }
    std::vector<Row> open = rows_;
    std::erase_if(open, [&](Row row) { return is_taken[row]; });
    auto [growing, pruning] = divide(open);
    std::erase_if(pruning, [&](Row row) { return holding_[row] > 0; });
    double least = bits_with(rule, position);
    for (const Conjunction& start : {rule.when, Conjunction()}) {
      Held rival = with_rows(prune(grow(start, growing, contest_, context_), pruning, true, contest_));
      if (rival.when.empty() || rival.when == rule.when) continue;
      if (const double its = bits_with(rival, position); its < least)
        std::tie(least, rule) = std::pair(its, std::move(rival));
    }
    count(rule, 1);
  }

  void drop_costly() {
    for (std::size_t i = rules_.size(); i-- > 0;) {
      const double before = bits();
      count(rules_[i], -1);
      if (bits() <= before)
        rules_.erase(rules_.begin() + static_cast<std::ptrdiff_t>(i));
      else
        count(rules_[i], 1);
    }
  }

  const Contest& contest_;
  std::vector<Row> rows_;
  double conditions_;
  Context& context_;
  Tally whole_;
  std::vector<Held> rules_;
  std::vector<int> holding_;  ///< By row: how many of the rules hold.
  Tally covered_;
  double theory_bits_ = 0;
};

class Ripper final : public Trainer {
 public:
  static Description describe() {
    return {
        .name = "ripper",
        .summary = "Grows and prunes an ordered list of rules of any length, from the rarest class on (Cohen).",
        .tasks = {Task::classification},
        .gives = Form::rules,
        .parameters = {integer("optimisations", 2, "How often every rule is reconsidered.").between(0, 100),
                       number("min-rows", 2, "The fewest rows of its class that a growing rule covers.").at_least(0)},
        .roles = {Role::example},
        .aliases = {{"JRip", "[ripper]"}}};
  }
  explicit Ripper(const Parameters& parameters)
      : optimisations_(parameters.count("optimisations")), min_rows_(parameters.number("min-rows")) {}

  Model train(const Sample& sample, Context& context) const override {
    const kit::Binned binned(sample, most_narrow_levels, context);
    const Outcome all = outcome_of(sample);
    const std::vector<double> importances = kit::class_importances(all, sample.costs);
    std::vector<double> weights(sample.rows());
    std::vector<Row> rows(sample.rows());
    for (Row row = 0; row < sample.rows(); ++row)
      weights[rows[row] = row] = sample.weight(row) * importances[sample.target.codes()[row]];
    double conditions = 1;
    for (std::size_t i = 0; i < binned.codes.width(); ++i)
      conditions += binned.codes[i].level_count() * (binned.is_ordered(i) ? 2 : 1);
    std::vector<Code> order(all.classes.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, {}, [&](Code c) { return all.classes[c]; });
    order.pop_back();
    std::vector<Conjunction> rules;
    for (const Code c : order) {
      const Contest contest{sample, binned, weights, c, min_rows_};
      Learner learner(contest, rows, conditions, context);
      std::ranges::move(learner.learn(optimisations_), std::back_inserter(rules));
      rows = learner.uncovered();
    }
    const kit::Covers covers(sample.inputs, sample);
    RuleSet set = kit::in_order(rules, covers);
    kit::test_rules(set, covers, count_events(sample));
    return {std::move(set)};
  }

 private:
  std::size_t optimisations_;
  double min_rows_;
};

}  // namespace
}  // namespace ripper

ASSAY_PLUGIN(ripper::Ripper)
