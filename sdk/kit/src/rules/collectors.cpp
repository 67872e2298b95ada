#include <algorithm>
#include <assay/error.hpp>
#include <mutex>
#include <numeric>

#include "rules/search.hpp"

namespace assay::kit {
namespace {

constexpr std::size_t most_rules = 2'000'000;

bool comes_before(const Find& a, const Find& b) {
  if (a.then != b.then || a.score != b.score) return std::tie(a.then, b.score) < std::tie(b.then, a.score);
  return a.events.size() != b.events.size() ? a.events.size() < b.events.size() : a.events < b.events;
}

class Everything final : public Collector {
 public:
  Everything(const std::vector<Demand>& demands, const std::function<bool(const Find&)>& wanted)
      : demands_(demands), wanted_(wanted) {}

  std::vector<Demand> demands() const override { return demands_; }

  void take(Find find) override {
    if (wanted_ && !wanted_(find)) return;
    const std::scoped_lock lock(mutex_);
    if (finds_.size() == most_rules)
      throw Error(
          "there are over 2,000,000 such rules; raise \"min-completeness\", demand purer rules, or lower "
          "\"max-length\"");
    finds_.push_back(std::move(find));
  }

  std::vector<Find> sorted() && {
    std::ranges::sort(finds_, comes_before);
    return std::move(finds_);
  }

 private:
  const std::vector<Demand>& demands_;
  const std::function<bool(const Find&)>& wanted_;
  std::mutex mutex_;
  std::vector<Find> finds_;
};

class Best final : public Collector {
 public:
  Best(std::vector<Demand> demands, const RuleScore& score, std::size_t count, Outcome all)
      : demands_(std::move(demands)),
        score_(score),
        count_(count),
        all_(std::move(all)),
        finds_(demands_.size()),
        bars_(demands_.size(), -infinity) {}

  std::vector<Demand> demands() const override {
    const std::scoped_lock lock(mutex_);
    return demands_;
  }

  void take(Find find) override {
    const Code then = find.then;
    find.score = score_(then, find.own(), find.foreign());
    const std::scoped_lock lock(mutex_);
    if (find.score < bars_[then]) return;
    finds_[then].push_back(std::move(find));
    if (finds_[then].size() < 2 * count_) return;
    trim(finds_[then]);
    if (std::exchange(bars_[then], finds_[then].back().score) < bars_[then]) tighten(then);
  }

  std::vector<Find> sorted() && {
    std::vector<Find> all;
    for (std::vector<Find>& finds : finds_) {
      trim(finds);
      std::ranges::move(finds, std::back_inserter(all));
    }
    return all;
  }

 private:
  void trim(std::vector<Find>& finds) const {
    std::ranges::sort(finds, comes_before);
    finds.resize(std::min(finds.size(), count_));
  }

  /// The last point on the way from `fails` to `passes` that fails.
  template <class Passes>
  static double edge(double fails, double passes, const Passes& test) {
    for (int i = 0; i < 20; ++i) (test((fails + passes) / 2) ? passes : fails) = (fails + passes) / 2;
    return fails;
  }

  /// Finds a straight line below all that reach the bar. The score is monotone, so a staircase under its edge will do.
  void tighten(Code then) {
    constexpr int steps = 64;
    const double owns = all_.classes[then];
    const auto reaches = [&](double own, double foreign) { return score_(then, own, foreign) >= bars_[then]; };
    const auto least_own = [&](double foreign) {
      return edge(0, owns, [&](double own) { return reaches(own, foreign); });
    };
    Demand& demand = demands_[then];
    demand.least_own = std::max(demand.least_own, least_own(0));
    demand.most_foreign = std::min(demand.most_foreign,
                                   edge(all_.weight - owns, 0, [&](double foreign) { return reaches(owns, foreign); }));
    if (demand.most_foreign <= 0) return;
    demand.slope = (least_own(demand.most_foreign) - least_own(0)) / demand.most_foreign;
    demand.bar = infinity;
    for (int i = 0; i < steps; ++i)
      demand.bar = std::min(demand.bar, least_own(demand.most_foreign * i / steps) -
                                            demand.slope * demand.most_foreign * (i + 1) / steps);
  }

  std::vector<Demand> demands_;
  const RuleScore& score_;
  std::size_t count_;
  Outcome all_;
  mutable std::mutex mutex_;
  std::vector<std::vector<Find>> finds_;
  std::vector<double> bars_;
};

}  // namespace

std::vector<Find> all_conjunctions(const Sample& sample, const Events& events, std::size_t length,
                                   const std::vector<Demand>& demands, const Context& context,
                                   const std::function<bool(const Find&)>& wanted) {
  Everything collector(demands, wanted);
  search(sample, events, length, collector, context);
  return std::move(collector).sorted();
}

std::vector<Find> best_conjunctions(const Sample& sample, const Events& events, std::size_t length,
                                    const std::vector<Demand>& demands, const RuleScore& score, std::size_t count,
                                    const Context& context) {
  // The collector replaces a demand's line by its own, so the given one moves into the score.
  const RuleScore demanding = [&](Code then, double own, double foreign) {
    return demands[then].is_met(own, foreign) ? score(then, own, foreign) : -infinity;
  };
  Best collector(demands, demanding, count, outcome_of(sample));
  search(sample, events, length, collector, context);
  return std::move(collector).sorted();
}

}  // namespace assay::kit
