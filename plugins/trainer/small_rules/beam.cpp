#include "beam.hpp"

#include <algorithm>
#include <assay/model/rules.hpp>
#include <cmath>

using namespace assay;

namespace {

struct Step {
  double merit = -infinity;
  std::size_t parent = 0;
  Condition condition;
};

Slope operator+(Slope a, Slope b) { return {a.first + b.first, a.second + b.second}; }
Slope operator-(Slope a, Slope b) { return {a.first - b.first, a.second - b.second}; }

/// Keeps its sign, so that a conjunction that does not yet speak for the class can still be ranked.
double gain_of(Slope sum, double ridge) { return sum.first * std::abs(sum.first) / (sum.second + ridge) / 2; }

double extra_for_set(std::size_t listed) { return 0.4 * static_cast<double>(std::max<std::size_t>(listed, 1) - 1); }

/// The best condition on one column, from the sums of its bins. The last bin has the missing cells.
class ColumnSearch {
 public:
  ColumnSearch(const Beam& beam, std::size_t column, std::vector<Slope> bins)
      : beam_(beam), column_(column), bins_(std::move(bins)), missing_(bins_.back()) {
    for (Code code = 0; code + 1 < bins_.size(); ++code) {
      if (bins_[code].second > 0) codes_.push_back(code);
      whole_ = whole_ + bins_[code];
    }
  }

  Step best() && {
    if (missing_.second > 0 && !codes_.empty()) {
      offer(missing_, 0, [&] { return Condition::is_missing(column_); });
      offer(whole_, 0, [&] { return Condition::is_present(column_); });
    }
    if (beam_.binned.is_ordered(column_))
      cuts();
    else
      subsets();
    return std::move(best_);
  }

 private:
  template <class Make>
  void offer(Slope sum, double extra, const Make& make) {
    if (const double merit = gain_of(sum, beam_.ridge) - beam_.price * extra; merit > best_.merit + 1e-9)
      best_ = {merit, 0, make()};
  }

  template <class Make>
  void offer_with_missing(Slope sum, double extra, const Make& make) {
    offer(sum, extra, make);
    if (missing_.first <= 0) return;
    offer(sum + missing_, extra + 0.2, [&] {
      Condition condition = make();
      condition.missing = true;
      return condition;
    });
  }

  void cuts() {
    Slope below;
    for (std::size_t i = 1; i < codes_.size(); ++i) {
      below = below + bins_[codes_[i - 1]];
      const Code middle = (codes_[i - 1] + codes_[i] - 1) / 2;
      offer_with_missing(below, 0, [&] { return beam_.binned.run(column_, 0, middle); });
      offer_with_missing(whole_ - below, 0,
                         [&] { return beam_.binned.run(column_, middle + 1, static_cast<Code>(bins_.size() - 2)); });
    }
  }

  void subsets() {
    std::ranges::stable_sort(codes_, std::greater(),
                             [&](Code code) { return bins_[code].first / (bins_[code].second + beam_.ridge); });
    Slope sum;
    for (std::size_t count = 1; count < codes_.size(); ++count) {
      sum = sum + bins_[codes_[count - 1]];
      const auto edge = codes_.begin() + static_cast<std::ptrdiff_t>(count);
      const bool lists_own = 2 * count <= codes_.size();
      offer_with_missing(sum, extra_for_set(std::min(count, codes_.size() - count)), [&] {
        return lists_own ? Condition::among(column_, {codes_.begin(), edge})
                         : Condition::except(column_, {edge, codes_.end()});
      });
    }
  }

  const Beam& beam_;
  std::size_t column_;
  std::vector<Slope> bins_;
  Slope missing_;
  Slope whole_;
  std::vector<Code> codes_;
  Step best_;
};

void add_steps(const Beam& beam, const Proposal& parent, std::size_t place, std::vector<Step>& steps) {
  std::vector<Slope> slopes(parent.rows.size());
  std::ranges::transform(parent.rows, slopes.begin(), [&](Row row) { return beam.slopes[row]; });
  for (std::size_t column = 0; column < beam.binned.codes.width(); ++column) {
    std::vector<Slope> bins(beam.binned.codes[column].level_count() + 1);
    beam.binned.codes[column].codes().visit([&](auto codes) {
      for (std::size_t i = 0; i < slopes.size(); ++i)
        bins[codes[parent.rows[i]]] = bins[codes[parent.rows[i]]] + slopes[i];
    });
    Step step = ColumnSearch(beam, column, std::move(bins)).best();
    step.parent = place;
    step.merit -= beam.price * (conditions_in(parent.when) + 1);
    if (step.merit > -infinity) steps.push_back(std::move(step));
  }
}

}  // namespace

double conditions_in(const Conjunction& when) {
  double count = 0;
  for (const Condition& condition : when)
    count += static_cast<double>(count_tests(condition)) + extra_for_set(condition.levels.size());
  return count;
}

Proposal Beam::search(const std::vector<Conjunction>& starts, std::size_t width) const {
  Proposal best;
  const auto weigh = [&](Proposal& proposal) {
    Slope sum;
    for (const Row row : proposal.rows) sum = sum + slopes[row];
    proposal.merit = gain_of(sum, ridge) - price * conditions_in(proposal.when);
    if (!proposal.when.empty() && proposal.merit > best.merit + 1e-9) best = proposal;
  };
  std::vector<Proposal> beam;
  for (const Conjunction& start : starts)
    weigh(beam.emplace_back(start, rows_where(start, sample.inputs, 0, sample.rows())));
  for (std::size_t length = 0, stalls = 0; length < max_length && !beam.empty() && stalls < (width > 1 ? 2 : 1);
       ++length) {
    std::vector<Step> steps;
    for (std::size_t i = 0; i < beam.size(); ++i) {
      if (beam[i].when.size() < max_length) add_steps(*this, beam[i], i, steps);
    }
    std::ranges::stable_sort(steps, std::greater(), &Step::merit);
    const double before = best.merit;
    std::vector<Proposal> next;
    for (std::size_t i = 0; i < steps.size() && next.size() < width; ++i) {
      Proposal longer = beam[steps[i].parent];
      narrow(longer.when, steps[i].condition);
      keep_passing(longer.rows, steps[i].condition, sample.inputs[steps[i].condition.column]);
      if (std::ranges::count(next, longer.rows, &Proposal::rows) == 0) weigh(next.emplace_back(std::move(longer)));
    }
    stalls = best.merit > before ? 0 : stalls + 1;
    beam = std::move(next);
  }
  return best;
}
