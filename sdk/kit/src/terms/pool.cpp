#include "terms/pool.hpp"

#include <algorithm>

#include "terms/proposals.hpp"

namespace assay::kit::terms {
namespace {

/// Of the steps, and of the slopes, with the best score tests.
constexpr std::size_t most_proposals = 40;
/// With more classes, a term is tried only for those that its factors are proposed for.
constexpr std::size_t most_sharing_outputs = 6;

bool is_same(const Candidate& a, const Candidate& b) { return a.output == b.output && a.basis == b.basis; }

void add_once(std::vector<Candidate>& list, Candidate candidate) {
  if (std::ranges::none_of(list, [&](const Candidate& known) { return is_same(known, candidate); }))
    list.push_back(std::move(candidate));
}

class Pool {
 public:
  Pool(const Fit& fit, const std::vector<Input>& inputs, const Objective& objective, const TermSearch& search,
       const Context& context)
      : candidates(fit.candidates()),
        fit_(fit),
        inputs_(inputs),
        objective_(objective),
        search_(search),
        context_(context) {}

  void add_extensions(const std::vector<Candidate>& parents) {
    std::vector<std::array<Proposal, 2>> proposals(parents.size() * inputs_.size());
    context_.parallel_for(parents.size(), [&](std::size_t parent) {
      const Residuals residuals = residuals_for(parents[parent], nullptr);
      for (std::size_t column = 0; column < inputs_.size(); ++column)
        proposals[parent * inputs_.size() + column] =
            propose(residuals, inputs_[column], column, search_.price, fit_.ridge());
    });
    for (std::size_t kind = 0; kind < 2; ++kind) {
      std::vector<std::pair<double, std::size_t>> order;
      for (std::size_t i = 0; i < proposals.size(); ++i) {
        const Basis& parent = parents[i / inputs_.size()].basis;
        if (proposals[i][kind].gain > -infinity)
          order.emplace_back(search_.price * length_of(parent, inputs_) - proposals[i][kind].gain, i);
      }
      std::ranges::sort(order);
      order.resize(std::min(order.size(), most_proposals * (search_.has_slopes ? 1 : 2)));
      for (const auto& [loss, i] : order) {
        for (const Factor& factor : proposals[i][kind].factors) add(parents[i / inputs_.size()], factor);
      }
    }
  }

  /// Each factor's best replacement in its own column, were its term not there.
  void add_variants() {
    std::vector<std::pair<const Candidate*, std::size_t>> places;
    for (const Candidate& term : fit_.candidates()) {
      for (std::size_t position = 0; position < term.basis.size(); ++position) places.emplace_back(&term, position);
    }
    std::vector<std::array<Proposal, 2>> proposals(places.size());
    const auto parent_at = [&](std::size_t i) {
      return Candidate{without(places[i].first->basis, places[i].second), places[i].first->output};
    };
    context_.parallel_for(places.size(), [&](std::size_t i) {
      const std::size_t column = places[i].first->basis[places[i].second].column;
      proposals[i] =
          propose(residuals_for(parent_at(i), places[i].first), inputs_[column], column, search_.price, fit_.ridge());
    });
    for (std::size_t i = 0; i < places.size(); ++i) {
      add(parent_at(i));
      const Proposal& best = std::ranges::max(proposals[i][0], proposals[i][1], {}, &Proposal::gain);
      for (const Factor& factor : best.factors) {
        if (best.gain > -infinity) add(parent_at(i), factor);
      }
    }
  }

  void add_for_other_classes() {
    for (const Candidate& term : fit_.candidates()) {
      for (std::size_t output = 0; output < objective_.outputs && objective_.outputs <= most_sharing_outputs; ++output)
        add({term.basis, output});
    }
  }

  std::vector<Candidate> candidates;

 private:
  void add(const Candidate& candidate) {
    if (candidate.basis.size() <= search_.most_factors && sign_for(candidate.basis, inputs_))
      add_once(candidates, candidate);
  }

  void add(const Candidate& parent, const Factor& factor) {
    if (const std::optional<Basis> basis = times(parent.basis, factor)) add({*basis, parent.output});
  }

  Residuals residuals_for(const Candidate& parent, const Candidate* removed) const {
    const std::size_t rows = objective_.rows();
    std::vector<double> values(rows, 1);
    multiply(parent.basis, inputs_, 0, values);
    std::vector<double> restored(removed != nullptr ? rows : 0, removed != nullptr ? removed->coefficient : 0);
    if (removed != nullptr) multiply(removed->basis, inputs_, 0, restored);
    Residuals residuals{std::vector<Row>(rows), std::vector<std::array<float, 2>>(rows)};
    std::size_t count = 0;
    const double precision = fit_.precision();
    for (Row row = 0; row < rows; ++row) {
      const std::size_t at = row * objective_.outputs + parent.output;
      const double curvature = objective_.curvature(fit_.expected()[at]);
      const double error =
          objective_.targets[at] - fit_.expected()[at] + (removed != nullptr ? curvature * restored[row] : 0);
      const double weight = objective_.weights[row] * precision * values[row];
      residuals.rows[count] = row;
      residuals.derivatives[count] = {static_cast<float>(weight * error),
                                      static_cast<float>(weight * curvature * values[row])};
      count += values[row] != 0 ? 1 : 0;
    }
    residuals.rows.resize(count);
    return residuals;
  }

  const Fit& fit_;
  const std::vector<Input>& inputs_;
  const Objective& objective_;
  const TermSearch& search_;
  const Context& context_;
};

}  // namespace

std::vector<Candidate> make_pool(const Fit& fit, const std::vector<Candidate>& runners_up,
                                 const std::vector<Input>& inputs, const Objective& objective, const TermSearch& search,
                                 const Context& context) {
  std::vector<Candidate> parents;
  for (const std::vector<Candidate>* terms : {&fit.candidates(), &runners_up}) {
    for (const Candidate& term : *terms) {
      if (term.basis.size() < search.most_factors) add_once(parents, {term.basis, term.output});
      for (std::size_t position = 0; position < term.basis.size(); ++position)
        add_once(parents, {without(term.basis, position), term.output});
    }
  }
  Pool pool(fit, inputs, objective, search, context);
  pool.add_extensions(parents);
  pool.add_variants();
  pool.add_for_other_classes();
  return std::move(pool.candidates);
}

}  // namespace assay::kit::terms
