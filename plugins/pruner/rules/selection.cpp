#include "selection.hpp"

#include <algorithm>
#include <assay/kit/pruning.hpp>
#include <cmath>
#include <numeric>

namespace {

using namespace assay;

/// What a set answers for each training row, as rules leave it.
class Answers {
 public:
  Answers(const RuleSet& set, const kit::Covers& covers)
      : set_(set),
        sample_(covers.sample()),
        importances_(kit::class_importances(covers.outcome(covers.all()), sample_.costs)),
        is_kept_(set.rules.size(), true) {
    const bool ordered = set.way == RuleSet::Way::ordered;
    if (ordered) holding_.resize(sample_.rows());
    std::vector<double> start = set.fallback;
    for (double& share : start) share = set.way == RuleSet::Way::scores ? std::log(share) : share;
    if (!ordered) tallies_.assign(sample_.rows(), start);
    for (std::size_t i = set.rules.size(); i-- > 0;) {
      kit::for_each_row(covers.of(set.rules[i].when), [&](Row row) {
        if (ordered)
          holding_[row].push_back(static_cast<std::uint32_t>(i));
        else
          tallies_[row][set.rules[i].then] += set.rules[i].weight;
      });
    }
  }

  bool is_kept(std::size_t rule) const { return is_kept_[rule]; }

  /// Takes the rule out, or puts it back.
  void toggle(std::size_t rule, const kit::Bits& rows) {
    is_kept_[rule] = !is_kept_[rule];
    if (!tallies_.empty())
      kit::for_each_row(rows, [&](Row row) {
        tallies_[row][set_.rules[rule].then] += (is_kept_[rule] ? 1 : -1) * set_.rules[rule].weight;
      });
  }

  double loss(const kit::Bits& rows) const {
    double sum = 0;
    kit::for_each_row(rows, [&](Row row) {
      const double error = answer(row) - sample_.target[row];
      sum += sample_.weight(row) *
             (importances_.empty() ? error * error : (error == 0 ? 0 : importances_[sample_.target.codes()[row]]));
    });
    return sum;
  }

 private:
  double answer(Row row) const {
    if (!tallies_.empty())
      return cheapest_class(tallies_[row], set_.way == RuleSet::Way::votes ? sample_.costs : no_costs_);
    const auto first =
        std::find_if(holding_[row].rbegin(), holding_[row].rend(), [&](std::uint32_t rule) { return is_kept_[rule]; });
    const std::vector<double>& estimate = first == holding_[row].rend() ? set_.fallback : set_.rules[*first].estimate;
    return importances_.empty() ? estimate[0] : cheapest_class(estimate, sample_.costs);
  }

  const RuleSet& set_;
  const Sample& sample_;
  std::vector<double> importances_;
  Costs no_costs_;
  std::vector<bool> is_kept_;
  std::vector<std::vector<std::uint32_t>> holding_;  ///< By row, the last rule first.
  std::vector<std::vector<double>> tallies_;
};

}  // namespace

void drop_idle_rules(RuleSet& set, const std::vector<double>& prices, const kit::Covers& covers,
                     const Context& context) {
  Answers answers(set, covers);
  const double unit = covers.sample().task() == Task::regression
                          ? 4 * answers.loss(covers.all()) / covers.outcome(covers.all()).weight
                          : 1;
  // The price rises in steps, so that of two overlapping rules the less useful goes first.
  for (const double share : {0.0, 0.25, 0.5, 0.75, 1.0, 1.0}) {
    for (std::size_t i = set.rules.size(); i-- > 0;) {
      if (!answers.is_kept(i)) continue;
      context.check_cancelled();
      const kit::Bits rows = covers.of(set.rules[i].when);
      const double with = answers.loss(rows);
      answers.toggle(i, rows);
      if (answers.loss(rows) - with > share * prices[i] * unit + 1e-9) answers.toggle(i, rows);
    }
  }
  std::vector<Rule> kept;
  for (std::size_t i = 0; i < set.rules.size(); ++i) {
    if (answers.is_kept(i)) kept.push_back(std::move(set.rules[i]));
  }
  set.rules = std::move(kept);
}
