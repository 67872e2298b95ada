// The exhaustive search for conjunctions. The sample's inputs must be nominal or ordered, and its target classes.
#pragma once

#include <assay/data/sample.hpp>
#include <assay/model/condition.hpp>
#include <functional>

namespace assay::kit {

struct EventOptions {
  bool only_equal = false;  ///< Only `x = a`, and single bins.
  double least_share = 0;   ///< A rarer category has no events.
};

/// The elementary conditions: `x = a` and `x != a`, and for an ordered column every run of values. Those of one column
/// that hold on the same rows count once.
struct Events {
  /// A column's values that occur are numbered as its cells, and each event is a run of those, or all but one.
  struct Run {
    Code first = 0;
    Code end = 0;
    bool negated = false;
    auto operator<=>(const Run&) const = default;
  };
  struct OfColumn {
    std::size_t column = 0;
    std::size_t first_event = 0;
    std::vector<Code> cell_of;  ///< By code. Missing cells have the number `cells`.
    Code cells = 0;
    bool has_missing = false;
    std::vector<Run> runs;
  };

  std::vector<Condition> conditions;
  std::vector<OfColumn> columns;

  explicit Events(const Sample& sample, const EventOptions& options = {});
  /// How many conjunctions of up to `length` events on distinct columns there are.
  double count_conjunctions(std::size_t length) const;
  Conjunction conjunction(std::span<const std::uint32_t> events) const;
};

/// What a conjunction needs to be of interest for one class, in the weights of that class's rows and of the others.
struct Demand {
  double least_own = infinity;
  double most_foreign = infinity;
  double slope = 0;  ///< own - slope * foreign must reach `bar`.
  double bar = 0;
  bool extends_pure = true;  ///< Whether a conjunction that holds on no foreign row is still made longer.

  bool is_met(double own, double foreign) const {
    constexpr double nearly = 1 + 1e-9;
    return own > 0 && own * nearly >= least_own && foreign <= most_foreign * nearly &&
           own * nearly - slope * foreign >= bar;
  }
};

struct Find {
  std::vector<std::uint32_t> events;  ///< Ascending.
  Code then = 0;
  Outcome outcome;
  double score = 0;

  double own() const { return outcome.classes[then]; }
  double foreign() const { return outcome.weight - own(); }
};

/// Every conjunction of up to `length` events that meets a class's demand and, if given, `wanted`; by class, length and
/// events. Throws an Error when they would not fit in memory, or the search would take over a day.
std::vector<Find> all_conjunctions(const Sample& sample, const Events& events, std::size_t length,
                                   const std::vector<Demand>& demands, const Context& context,
                                   const std::function<bool(const Find&)>& wanted = {});

/// Must not fall as `own` rises, nor rise as `foreign` does.
using RuleScore = std::function<double(Code then, double own, double foreign)>;

/// For each class the `count` of those with the highest scores, best first. Of equals, the shorter and then the
/// earlier.
std::vector<Find> best_conjunctions(const Sample& sample, const Events& events, std::size_t length,
                                    const std::vector<Demand>& demands, const RuleScore& score, std::size_t count,
                                    const Context& context);

}  // namespace assay::kit
