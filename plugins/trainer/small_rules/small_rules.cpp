#include <algorithm>
#include <assay/kit/rule_sets.hpp>
#include <assay/plugin.hpp>
#include <cmath>
#include <numeric>

#include "beam.hpp"

namespace {

using namespace assay;

/// A multinomial logit whose terms are rules, each for one class and with a positive weight.
class Ensemble {
 public:
  Ensemble(const Sample& sample, double price, std::size_t max_length, const Context& context)
      : sample_(sample),
        context_(context),
        binned_(sample, 128, context),
        classes_(sample.class_count()),
        price_(price),
        max_length_(max_length),
        odds_(sample.rows() * classes_),
        totals_(sample.rows(), 1) {
    const std::vector<double> shares = estimate_of({.outcome = outcome_of(sample)});
    for (std::size_t i = 0; i < odds_.size(); ++i) odds_[i] = shares[i / sample.rows()];
    for (Code c = 0; c < classes_; ++c)
      bases_.push_back({{.rows = rows_where({}, sample.inputs, 0, sample.rows())}, c, std::log(shares[c])});
  }

  /// Adds each class's best new rule that pays. Returns whether there was any.
  bool grow(std::size_t max_rules) {
    std::vector<Member> found(classes_);
    context_.parallel_for(classes_,
                          [&](std::size_t c) { found[c] = {search(c, {{}}, beam_width), static_cast<Code>(c)}; });
    std::ranges::stable_sort(found, std::greater(), &Member::merit);
    const double before = cost();
    const double strongest = found[0].merit;
    for (Member& member : found) {
      // Two classes mirror each other, so the second rule would repeat the first.
      if (rules_.size() >= max_rules || member.when.empty() || member.merit < std::min(strongest, strongest / 2) ||
          (classes_ == 2 && &member != found.data()))
        break;
      rules_.push_back(std::move(member));
      refit(rules_.back(), 4);
    }
    refit_all(3);
    drop_idle();
    return cost() < before - 1e-3 * price_;
  }

  /// Tries each rule again without each of its conditions, now that the others are there.
  void revise() {
    for (Member& rule : rules_) {
      const double old_gain = worth(rule);
      shift(rule, -rule.weight);
      std::vector<Conjunction> starts{rule.when};
      for (std::size_t i = 0; i < rule.when.size(); ++i) {
        Conjunction& shorter = starts.emplace_back(rule.when);
        shorter.erase(shorter.begin() + static_cast<std::ptrdiff_t>(i));
      }
      Member rival{search(rule.then, starts, 1), rule.then};
      refit(rival, 6);
      if (!rival.when.empty() && worth(rival) > old_gain) {
        rule = std::move(rival);
      } else {
        shift(rival, -rival.weight);
        refit(rule, 6);
      }
    }
    refit_all(4);
    drop_idle();
  }

  RuleSet finish() && {
    refit_all(20);
    RuleSet set{RuleSet::Way::scores};
    for (const Member& base : bases_) set.fallback.push_back(std::exp(base.weight));
    const double total = std::reduce(set.fallback.begin(), set.fallback.end());
    for (double& share : set.fallback) share /= total;
    std::ranges::stable_sort(rules_, {}, [](const Member& rule) { return std::pair(rule.then, -rule.weight); });
    for (Member& rule : rules_) {
      std::ranges::stable_sort(rule.when, {}, &Condition::column);
      if (rule.weight > 0)
        set.rules.push_back({.when = std::move(rule.when),
                             .then = rule.then,
                             .outcome = outcome_of(sample_, rule.rows),
                             .weight = rule.weight});
    }
    return set;
  }

 private:
  struct Member : Proposal {
    Code then = 0;
    double weight = 0;
  };

  static constexpr double ridge = 0.1;
  static constexpr double search_ridge = 1;
  static constexpr std::size_t beam_width = 5;

  double chance(Row row, Code c) const { return odds_[c * totals_.size() + row] / totals_[row]; }

  Slope slope_at(Row row, Code c) const {
    const double p = chance(row, c);
    return {sample_.weight(row) * ((sample_.target.codes()[row] == c ? 1 : 0) - p),
            sample_.weight(row) * std::max(p * (1 - p), 1e-12)};
  }

  Proposal search(std::size_t then, const std::vector<Conjunction>& starts, std::size_t width) const {
    context_.check_cancelled();
    std::vector<Slope> slopes(sample_.rows());
    for (Row row = 0; row < sample_.rows(); ++row) slopes[row] = slope_at(row, static_cast<Code>(then));
    return Beam{sample_, binned_, slopes, search_ridge, price_, max_length_}.search(starts, width);
  }

  void shift(Member& rule, double change) {
    rule.weight += change;
    double* odds = &odds_[rule.then * totals_.size()];
    for (const double factor = std::exp(change); const Row row : rule.rows) {
      const double others = std::max(0.0, totals_[row] - odds[row]);
      odds[row] *= factor;
      totals_[row] = others + odds[row];
    }
  }

  /// Clears what rounding has added up to in `shift`.
  void renew_totals() {
    std::ranges::fill(totals_, 0);
    for (const double* odds = odds_.data(); odds != odds_.data() + odds_.size(); odds += totals_.size())
      std::transform(totals_.begin(), totals_.end(), odds, totals_.begin(), std::plus());
  }

  void refit(Member& rule, int steps) {
    const bool is_base = rule.when.empty();
    for (int step = 0; step < steps && std::isfinite(rule.weight); ++step) {
      Slope sum{is_base ? 0 : -ridge * rule.weight, ridge};
      for (const Row row : rule.rows) {
        const Slope slope = slope_at(row, rule.then);
        sum = {sum.first + slope.first, sum.second + slope.second};
      }
      shift(rule, std::clamp(sum.first / sum.second, is_base ? -2 : std::max(-2.0, -rule.weight), 2.0));
    }
  }

  void refit_all(int passes) {
    for (int pass = 0; pass < passes; ++pass) {
      context_.check_cancelled();
      renew_totals();
      for (Member& base : std::span(bases_).subspan(classes_ == 2 ? 1 : 0)) refit(base, 1);
      for (Member& rule : rules_) refit(rule, 1);
    }
  }

  double price_of(const Member& rule) const {
    return price_ * conditions_in(rule.when) + ridge * rule.weight * rule.weight / 2;
  }

  /// The log-likelihood that would be lost without it, less its price.
  double worth(const Member& rule) const {
    double loss = 0;
    for (const double change = std::expm1(-rule.weight); const Row row : rule.rows) {
      loss += sample_.weight(row) * (std::log1p(chance(row, rule.then) * change) +
                                     (sample_.target.codes()[row] == rule.then ? rule.weight : 0));
    }
    return loss - price_of(rule);
  }

  double cost() const {
    double sum = 0;
    for (Row row = 0; row < sample_.rows(); ++row)
      sum -= sample_.weight(row) * std::log(chance(row, sample_.target.codes()[row]));
    for (const Member& rule : rules_) sum += price_of(rule);
    return sum;
  }

  void drop_idle() {
    for (std::size_t i = rules_.size(); i-- > 0;) {
      if (worth(rules_[i]) > 0) continue;
      shift(rules_[i], -rules_[i].weight);
      rules_.erase(rules_.begin() + static_cast<std::ptrdiff_t>(i));
    }
  }

  const Sample& sample_;
  const Context& context_;
  kit::Binned binned_;
  std::size_t classes_;
  double price_;
  std::size_t max_length_;
  std::vector<double> odds_;  ///< By class and row, in proportion to the probabilities.
  std::vector<double> totals_;
  std::vector<Member> bases_;  ///< Each class's constant.
  std::vector<Member> rules_;
};

class SmallRules final : public Trainer {
 public:
  static Description describe() {
    return {.name = "small-rules",
            .summary =
                "The most accurate rules that stay few: each multiplies the odds of its class, and must pay for its "
                "conditions.",
            .tasks = {Task::classification},
            .gives = Form::rules,
            .parameters = {number("condition-price", 1, "Higher gives fewer and shorter rules.").at_least(0),
                           integer("max-length", 5, "The most columns in a rule.").between(1, 20),
                           integer("max-rules", 100, "The most rules.").at_least(1)}};
  }
  explicit SmallRules(Parameters parameters) : parameters_(std::move(parameters)) {}

  Model train(const Sample& sample, Context& context) const override {
    // Slowly dearer with more rows, or a large table would buy hundreds of rules for its last tenth of a percent.
    const double price = parameters_.number("condition-price") * 3 * std::pow(outcome_of(sample).weight / 500, 0.3);
    const std::size_t max_rules = parameters_.count("max-rules");
    Ensemble ensemble(sample, price, parameters_.count("max-length"), context);
    for (int stage = 0; stage < 3; ++stage) {
      for (std::size_t round = 0; round < max_rules && ensemble.grow(max_rules);) ++round;
      ensemble.revise();
    }
    RuleSet set = std::move(ensemble).finish();
    kit::test_rules(set, kit::Covers(sample.inputs, sample), count_events(sample));
    return {std::move(set)};
  }

 private:
  Parameters parameters_;
};

}  // namespace

ASSAY_PLUGIN(SmallRules)
