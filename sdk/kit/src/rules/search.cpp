// Depth first over the events. The last two of a conjunction come from the counts of all pairs of bases.
#include "rules/search.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <assay/error.hpp>
#include <assay/kit/bits.hpp>
#include <atomic>
#include <chrono>
#include <cmath>
#include <deque>

#include "rules/counter.hpp"

namespace assay::kit {
namespace {

/// Tells how much of the search is done, and ends one that is on course for over a day.
class Pace {
 public:
  Pace(const Panels& panels, std::size_t length, const Context& context)
      : context_(context), following_(length + 1, std::vector<double>(panels.columns.size() + 1, 1)) {
    for (std::size_t left = 1; left <= length; ++left) {
      for (std::size_t i = panels.columns.size(); i-- > 0;)
        following_[left][i] =
            following_[left][i + 1] + static_cast<double>(panels.columns[i]->runs.size()) * following_[left - 1][i + 1];
    }
  }

  /// The conjunctions that begin with one that ends in this column, when `left` more events may follow.
  double beginning_with(std::size_t column, std::size_t left) const { return following_[left][column + 1]; }

  void pass(double conjunctions) {
    const double share = (done_ += conjunctions) / following_.back()[0];
    const double seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
    context_.progress(share);
    context_.check_cancelled();
    if (seconds < 10 || seconds < share * 86400) return;
    throw Error(
        fmt::format("searching {:.2g} conjunctions would take about {:.2g} days; lower \"max-length\", raise "
                    "\"min-completeness\", or put `select` first",
                    following_.back()[0], seconds / share / 86400));
  }

 private:
  const Context& context_;
  std::vector<std::vector<double>> following_;
  std::atomic<double> done_ = 0;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

struct Shared {
  const Sample& sample;
  const Events& events;
  const Panels& panels;
  Collector& collector;
  Pace& pace;
  const Covers* recounter;  ///< Set where single precision is not exact.
  float noise;              ///< What rounding can add to a count,
  double slack;             ///< and the share by which two counts can be off against each other.
};

/// One thread's part of a search.
class Walker {
 public:
  Walker(const Shared& shared, std::size_t length, std::unique_ptr<Counter> counter)
      : shared_(shared),
        counter_(std::move(counter)),
        panels_(shared.panels),
        classes_(shared.sample.class_count()),
        levels_(length + 1, Level{Counts(panels_, classes_)}),
        zeros_(panels_, classes_),
        joint_(zeros_) {}

  /// Goes through the conjunctions that continue the present one with an event of this column. `left` includes it.
  void visit(const Counts& counts, std::size_t column, std::size_t left) {
    if (visits_++ % 16 == 0) refresh();
    const Panel& panel = panels_.panel(column);
    const bool goes_on = left > 1 && column + 1 < panels_.columns.size();
    if (left == 2) is_counted_.assign(panel.bases_each, false);
    for (const Pattern& event : panel.patterns) {
      const std::vector<Code>& live = offer(counts, column, event, left);
      chosen_.push_back(number_of(column, event));
      if (goes_on && !live.empty() && left > 2) {
        descend(counts, column, event, left);
        passed_ += 1;
      } else {
        if (goes_on && !live.empty()) finish(counts, column, event, live);
        passed_ += shared_.pace.beginning_with(column, left - 1);
      }
      chosen_.pop_back();
    }
  }

  void refresh() {
    shared_.pace.pass(std::exchange(passed_, 0));
    demands_ = shared_.collector.demands();
  }

 private:
  struct Level {
    Counts counts;
    std::vector<Code> live;
  };

  std::uint32_t number_of(std::size_t column, const Pattern& event) const {
    return static_cast<std::uint32_t>(panels_.columns[column]->first_event +
                                      (&event - panels_.panel(column).patterns.data()));
  }

  Sieve sieve_for(Code then) const {
    const Demand& demand = demands_[then];
    const double noise = shared_.noise;
    const double slack = shared_.slack;
    return {static_cast<float>(std::max({demand.least_own, demand.bar, 1e-30}) * (1 - slack) - noise),
            static_cast<float>(demand.most_foreign * (1 + slack) + noise),
            static_cast<float>(demand.slope * (1 - slack)),
            static_cast<float>(demand.bar - slack * std::abs(demand.bar) - noise * (1 + demand.slope))};
  }

  /// Reports the conjunction that ends with the event, and returns the classes for which a longer one could do.
  const std::vector<Code>& offer(const Counts& counts, std::size_t column, const Pattern& event, std::size_t left) {
    const std::size_t shift = panels_.shift_of(column);
    const float total = counts.of(classes_, event, shift);
    std::vector<Code>& live = levels_[left].live;
    live.clear();
    for (Code c = 0; c < classes_; ++c) {
      const Sieve sieve = sieve_for(c);
      const float own = counts.of(c, event, shift);
      if (own < sieve.least_own) continue;
      if (total - own <= sieve.most_foreign && own - sieve.slope * (total - own) >= sieve.bar)
        report(counts, column, event, c);
      if (demands_[c].extends_pure || own < total || shared_.noise > 0) live.push_back(c);
    }
    return live;
  }

  void report(const Counts& counts, std::size_t column, const Pattern& event, Code then) {
    const std::size_t shift = panels_.shift_of(column);
    Find find{chosen_, then};
    find.events.push_back(number_of(column, event));
    std::ranges::sort(find.events);
    if (shared_.recounter != nullptr) {
      find.outcome = shared_.recounter->outcome(shared_.recounter->of(shared_.events.conjunction(find.events)));
    } else {
      find.outcome.classes.resize(classes_);
      for (Code c = 0; c < classes_; ++c) find.outcome.weight += find.outcome.classes[c] = counts.of(c, event, shift);
      find.outcome.rows = static_cast<std::size_t>(find.outcome.weight);
    }
    if (demands_[then].is_met(find.own(), find.foreign())) shared_.collector.take(std::move(find));
  }

  void descend(const Counts& counts, std::size_t column, Pattern event, std::size_t left) {
    Counts& part = levels_[left - 1].counts;
    counter_->narrow(left, column, event, counts, part);
    for (std::size_t next = column + 1; next < panels_.columns.size(); ++next) visit(part, next, left - 1);
  }

  /// The counts of the later bases within one of this column's.
  const Counts& within(std::size_t base, const Counts& counts, std::size_t column) {
    // NOLINTNEXTLINE(bugprone-return-const-ref-from-parameter): it is never a temporary.
    if (base >= panels_.bases) return base == panels_.all() ? counts : zeros_;
    const Panel& panel = panels_.panel(column);
    const std::size_t slot = (base - panel.first_base) / panel.columns;
    if (!is_counted_[slot]) {
      while (pairs_.size() <= slot) pairs_.push_back(zeros_);
      counter_->count_within(base + panels_.shift_of(column), column, pairs_[slot]);
      is_counted_[slot] = true;
    }
    return pairs_[slot];
  }

  void finish(const Counts& counts, std::size_t column, Pattern event, const std::vector<Code>& live) {
    const Counts& plus = within(event.plus, counts, column);
    const Counts& minus = within(event.minus, counts, column);
    const Counts& again = within(event.again, counts, column);
    const auto fill = [&](std::size_t c) {
      combine(plus.of(c), minus.of(c), again.of(c), panels_.first_base_from(column + 1), panels_.bases, joint_.of(c));
      joint_.set_all(c, counts.of(c, event, panels_.shift_of(column)));
    };
    fill(classes_);
    bool is_whole = false;
    for (const Code then : live) {
      fill(then);
      hits_.clear();
      sift(panels_, column + 1, joint_.of(then), joint_.of(classes_), sieve_for(then), hits_);
      for (Code c = 0; c < classes_ && !hits_.empty() && !is_whole; ++c) fill(c);
      is_whole = is_whole || !hits_.empty();
      for (const auto& [last, pattern] : hits_) report(joint_, last, panels_.panel(last).patterns[pattern], then);
      reported_ += hits_.size();
      if (reported_ > 64) {
        reported_ = 0;
        refresh();
      }
    }
  }

  const Shared& shared_;
  std::unique_ptr<Counter> counter_;
  const Panels& panels_;
  std::size_t classes_;
  std::vector<Level> levels_;  ///< By the events that may still follow.
  Counts zeros_;
  Counts joint_;
  std::deque<Counts> pairs_;
  std::vector<bool> is_counted_;
  std::vector<std::uint32_t> chosen_;
  std::vector<Demand> demands_;

  std::vector<Passed> hits_;
  std::size_t visits_ = 0;
  std::size_t reported_ = 0;
  double passed_ = 0;
};

/// The least share of its class that any wanted conjunction covers.
double least_share(const Collector& collector, const Counts& counts, const Panels& panels) {
  double least = 1;
  for (std::size_t c = 0; const Demand& demand : collector.demands())
    least = std::min(least, demand.least_own / counts.of(c++)[panels.all()]);
  return least;
}

}  // namespace

void search(const Sample& sample, const Events& events, std::size_t length, Collector& collector,
            const Context& context) {
  const Panels panels(events);
  length = std::min(length, panels.columns.size());
  const SearchRows frame = frame_of(sample, panels, context);
  Counts counts(panels, sample.class_count());
  counts.count_all(frame);
  std::optional<Covers> recounter;
  if (sample.weights || sample.rows() >= 1U << 23U) recounter.emplace(sample.inputs, sample);
  const double noise = recounter ? 1e-6 * std::sqrt(frame.segments.size()) * outcome_of(sample).weight : 0;
  const bool is_coarse = std::ranges::any_of(sample.weight_span(), [](double w) { return coarse_weight(w) != w; });
  Pace pace(panels, length, context);
  const Shared shared{sample,
                      events,
                      panels,
                      collector,
                      pace,
                      recounter ? &*recounter : nullptr,
                      static_cast<float>(noise),
                      is_coarse ? 2 * coarse_error : 1e-6};
  std::optional<Cube> cube;
  if (!recounter && cubes_pay(panels, counts, length, least_share(collector, counts, panels)))
    cube = cube_of(panels, frame, sample.class_count(), length - 1, context);
  const auto new_counter = [&] {
    return cube ? cube_counter(panels, frame, sample.class_count(), length, *cube)
                : packing_counter(panels, frame, length);
  };
  // The first columns begin the most conjunctions, so they are taken in turn and not in blocks.
  std::atomic<std::size_t> next = 0;
  context.parallel_for(std::min<std::size_t>(panels.columns.size(), 256), [&](std::size_t) {
    std::optional<Walker> walker;
    for (std::size_t column = next++; column < panels.columns.size(); column = next++)
      (walker ? *walker : walker.emplace(shared, length, new_counter())).visit(counts, column, length);
    if (walker) walker->refresh();
  });
}

}  // namespace assay::kit
