// Each round makes a pool of rival terms, chooses the best subset under a quadratic approximation, and refits it.
#include <algorithm>
#include <assay/kit/plain_truth.hpp>
#include <assay/text.hpp>
#include <cmath>
#include <set>

#include "terms/pool.hpp"
#include "terms/subset.hpp"

namespace assay::kit {
namespace {

using namespace terms;

constexpr int most_rounds = 50;
/// Once a round gains less than so many prices, a share of the best sum's terms is removed, and the search goes on.
constexpr double settled = 2;
constexpr double removed_share = 0.3;
constexpr int most_restarts = 5;
/// The approximation holds only near the fit, so a round adds at most so many terms.
constexpr std::size_t new_terms = 8;
/// Terms that pay only together are found by first choosing so many more, at this share of the price.
constexpr std::size_t surplus_terms = 12;
constexpr double surplus_price = 0.3;
constexpr std::size_t most_runners_up = 6;
/// The price is at least this share of all that the terms gain, which keeps them short where the signal is strong.
constexpr double relative_price = 7e-4;
constexpr int newton_steps = 3;
constexpr int last_newton_steps = 20;
/// More terms are no plain truth.
constexpr std::size_t most_plain_terms = 12;

std::vector<Candidate> chosen_from(const std::vector<Candidate>& pool, const Subset& subset) {
  std::vector<Candidate> chosen;
  for (std::size_t i = 0; i < pool.size(); ++i) {
    if (subset.has(i)) chosen.push_back({pool[i].basis, pool[i].output, subset.coefficient(i)});
  }
  return chosen;
}

class Search {
 public:
  Search(const Sample& sample, const std::vector<Input>& inputs, const Objective& objective, const TermSearch& search,
         Context& context)
      : sample_(sample),
        objective_(objective),
        search_(search),
        context_(context),
        inputs_(inputs),
        fit_(inputs_, objective, context),
        baseline_(fit_),
        random_(context.random().next()) {}

  const std::vector<Candidate>& candidates() const { return fit_.candidates(); }

  void run() {
    const double least_price = search_.price;
    Fit best = fit_;
    double last_cost = infinity;
    for (int round = 0, restarts = 0; round < most_rounds; ++round) {
      advance();
      search_.price = std::max(least_price, relative_price * (baseline_.cost() - fit_.cost()));
      const double cost = priced_cost(fit_);
      if (cost < priced_cost(best)) best = fit_;
      const bool has_settled = cost > last_cost - settled * search_.price;
      last_cost = has_settled ? infinity : cost;
      if (!has_settled) continue;
      if (++restarts > most_restarts) break;
      restart_from(best);
    }
    fit_ = best;
    refit(fit_.candidates(), last_newton_steps);
  }

  /// Goes on from other terms. Returns whether it ends with a few that each gain far more than their price.
  bool finds_plain_truth(const std::vector<Candidate>& start) {
    refit(start, newton_steps);
    advance();
    if (subset_of(candidates()).terms() > most_plain_terms) return false;
    run();
    std::set<std::size_t> columns;
    for (const Candidate& candidate : candidates()) {
      for (const terms::Factor& factor : candidate.basis) columns.insert(factor.column);
    }
    const auto is_clear = [&](const Candidate& term) { return term.basis.empty() || gains_far_more(term.basis); };
    return uses_enough(columns.size(), sample_) && std::ranges::all_of(candidates(), is_clear);
  }

  FoundTerms result() && {
    FoundTerms result = found();
    result.curve = curve();
    return result;
  }

 private:
  bool gains_far_more(const Basis& basis) const {
    std::vector<Candidate> others = candidates();
    const std::size_t coefficients =
        std::erase_if(others, [&](const Candidate& other) { return other.basis == basis; });
    Fit without = fit_;
    without.refit(std::move(others), last_newton_steps);
    return without.cost() - fit_.cost() > far_beyond(search_.price * (coefficients + terms::length_of(basis, inputs_)));
  }

  int sign_of(const Candidate& candidate) const {
    if (candidate.basis.empty()) return 0;
    return search_.are_rules && objective_.outputs > 1 ? 1 : sign_for(candidate.basis, inputs_).value();
  }

  std::vector<Option> options_for(const std::vector<Candidate>& pool) const {
    std::vector<Option> options;
    for (const Candidate& candidate : pool) {
      const std::size_t term = search_.are_rules
                                   ? options.size()
                                   : std::ranges::find(pool, candidate.basis, &Candidate::basis) - pool.begin();
      options.push_back({term, search_.price * terms::length_of(candidate.basis, inputs_), sign_of(candidate),
                         candidate.basis.empty()});
    }
    return options;
  }

  double priced_cost(const Fit& fit) const {
    const std::vector<Option> options = options_for(fit.candidates());
    double cost = fit.cost();
    for (std::size_t i = 0; i < options.size(); ++i)
      cost += search_.price + (options[i].term == i ? options[i].term_price : 0);
    return cost;
  }

  /// With the fitted candidates chosen.
  Subset subset_of(const std::vector<Candidate>& pool) const {
    Subset subset(fit_.system_for(pool), options_for(pool), search_.price);
    for (std::size_t i = objective_.outputs; i < fit_.candidates().size(); ++i) subset.toggle(i);
    return subset;
  }

  void refit(std::vector<Candidate> candidates, int steps) {
    do {
      fit_.refit(candidates, steps);
      candidates = fit_.candidates();
    } while (std::erase_if(candidates, [&](const Candidate& candidate) {
               return sign_of(candidate) * candidate.coefficient < 0;
             }) > 0);
  }

  void restart_from(const Fit& best) {
    std::vector<Candidate> kept = best.candidates();
    std::erase_if(kept, [&](const Candidate& candidate) {
      return !candidate.basis.empty() && random_.uniform() < removed_share;
    });
    refit(std::move(kept), last_newton_steps);
  }

  void advance() {
    std::vector<Candidate> pool = make_pool(fit_, runners_up_, inputs_, objective_, search_, context_);
    Subset subset = subset_of(pool);
    const std::size_t most = std::min(search_.most_terms, subset.terms() + new_terms);
    subset.improve(most, 1);
    Subset bolder = subset;
    bolder.improve(most + surplus_terms, surplus_price);
    const Subset widest = bolder;
    bolder.improve(most, 1);
    if (bolder.merit() > subset.merit()) subset = bolder;

    std::vector<std::pair<double, std::size_t>> others;
    for (std::size_t i = 0; i < pool.size(); ++i) {
      if (!subset.has(i)) others.emplace_back(-subset.stake(i) - (widest.has(i) ? widest.stake(i) : 0), i);
    }
    std::ranges::sort(others);
    runners_up_.clear();
    for (const auto& [stake, i] : std::span(others).first(std::min(others.size(), most_runners_up)))
      runners_up_.push_back(pool[i]);
    refit(chosen_from(pool, subset), newton_steps);
  }

  Value::List point_of_curve() const {
    const std::vector<Candidate>& all = fit_.candidates();
    const std::vector<Option> options = options_for(all);
    std::size_t length = all.size();
    std::size_t count = 0;
    for (std::size_t i = objective_.outputs; i < all.size(); ++i) {
      if (options[i].term != i) continue;
      length += terms::length_of(all[i].basis, inputs_);
      ++count;
    }
    return {length, count + (search_.are_rules ? 0 : 1), rounded(100 * (1 - fit_.loss() / baseline_.loss()), 3)};
  }

  /// Takes the fit apart, the weakest quarter of its terms at a time.
  Summary curve() {
    Summary curve = length_curve(search_.are_rules ? "rules" : "terms", "the training");
    while (fit_.candidates().size() > objective_.outputs) {
      curve.rows.insert(curve.rows.begin(), point_of_curve());
      Subset subset = subset_of(fit_.candidates());
      for (const std::size_t fewer = subset.terms() * 3 / 4; subset.terms() > fewer;) subset.remove_weakest();
      refit(chosen_from(fit_.candidates(), subset), last_newton_steps);
    }
    return curve;
  }

  /// How much the candidate varies over the rows.
  double spread_of(const Candidate& candidate) const {
    std::vector<double> values(sample_.rows(), candidate.coefficient);
    multiply(candidate.basis, inputs_, 0, values);
    Outcome moments;
    for (std::size_t row = 0; row < values.size(); ++row)
      add(moments, {.weight = sample_.weight(row), .mean = values[row]});
    return moments.squares;
  }

  FoundTerm term_of(Basis basis, const std::vector<double>& importances) const {
    FoundTerm term{.coefficients = std::vector<double>(objective_.outputs)};
    for (const Candidate& candidate : fit_.candidates()) {
      if (candidate.basis == basis) term.coefficients[candidate.output] = objective_.unscaled(candidate.coefficient);
    }
    std::ranges::stable_sort(basis, std::greater(),
                             [&](const terms::Factor& factor) { return importances[factor.column]; });
    for (const terms::Factor& factor : basis) {
      if (factor.is_slope())
        term.slopes.push_back({factor.column, factor.from, factor.to});
      else
        term.when.push_back(inputs_[factor.column].bytes.condition(factor.column, factor.passing));
      for (double& coefficient : term.coefficients) coefficient *= factor.is_slope() ? factor.scale : 1;
    }
    return term;
  }

  FoundTerms found() const {
    std::vector<double> starts;
    std::vector<Basis> bases;
    std::vector<double> importances(inputs_.size());
    for (const Candidate& candidate : fit_.candidates()) {
      if (candidate.basis.empty())
        starts.push_back(candidate.coefficient);
      else if (std::ranges::count(bases, candidate.basis) == 0)
        bases.push_back(candidate.basis);
      const double spread = spread_of(candidate);
      for (const terms::Factor& factor : candidate.basis)
        importances[factor.column] += spread / std::pow(candidate.basis.size(), 2);
    }
    std::ranges::stable_sort(bases, {}, [&](const Basis& basis) {
      const terms::Factor main =
          std::ranges::max(basis, {}, [&](const terms::Factor& factor) { return importances[factor.column]; });
      return std::tuple(-importances[main.column], main.column, basis.size());
    });
    FoundTerms result{objective_.empty_sum(sample_, starts)};
    for (const Basis& basis : bases) result.terms.push_back(term_of(basis, importances));
    return result;
  }

  const Sample& sample_;
  const Objective& objective_;
  TermSearch search_;
  const Context& context_;
  const std::vector<Input>& inputs_;
  Fit fit_;
  Fit baseline_;
  Random random_;
  std::vector<Candidate> runners_up_;
};

}  // namespace

FoundTerms search_terms(const Distillation& lessons, const TermSearch& search, Context& context) {
  const std::vector<Input> inputs = inputs_of(lessons.sample, search.has_slopes, context);
  Search taught(lessons.sample, inputs, lessons.objective, search, context);
  taught.run();
  TermSearch strict = search;
  strict.price = std::max(search.price, chance_gain(lessons.sample));
  Search plain(lessons.sample, inputs, lessons.real, strict, context);
  return std::move(plain.finds_plain_truth(taught.candidates()) ? plain : taught).result();
}

}  // namespace assay::kit
