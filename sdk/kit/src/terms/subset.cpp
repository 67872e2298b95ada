#include "terms/subset.hpp"

#include <cmath>
#include <limits>

namespace assay::kit::terms {

Subset::Subset(Eigen::MatrixXd system, std::vector<Option> options, double coefficient_price)
    : system_(std::move(system)),
      options_(std::move(options)),
      coefficient_price_(coefficient_price),
      chosen_(options_.size()),
      uses_(options_.size()) {
  for (std::size_t option = 0; option < options_.size(); ++option) {
    if (options_[option].is_fixed) toggle(option);
  }
}

double Subset::stake(std::size_t option) const {
  return coefficient(option) * coefficient(option) / std::abs(system_(option, option)) / 2;
}

double Subset::merit() const {
  double total = -system_(options_.size(), options_.size()) / 2;
  std::vector<std::size_t> counted(uses_.size());
  for (std::size_t option = 0; option < options_.size(); ++option) {
    if (chosen_[option] && !options_[option].is_fixed) total -= price_of(option, counted[options_[option].term]++);
  }
  return total;
}

void Subset::toggle(std::size_t option) {
  const Eigen::VectorXd column = system_.col(option);
  const double pivot = column[option];
  system_.noalias() -= column * (column / pivot).transpose();
  system_.col(option) = column / (chosen_[option] ? -pivot : pivot);
  system_.row(option) = system_.col(option).transpose().eval();
  system_(option, option) = -1 / pivot;
  chosen_[option] = !chosen_[option];
  if (options_[option].is_fixed) return;
  std::size_t& uses = uses_[options_[option].term];
  if (chosen_[option] && ++uses == 1) ++terms_;
  if (!chosen_[option] && --uses == 0) --terms_;
}

/// The moves that remove `out`, if it is an option, and add at most one.
void Subset::consider(std::size_t out, std::size_t most_terms, double price_share, Move& best) const {
  const bool removes = out != none;
  const std::size_t others = removes ? uses_[options_[out].term] - 1 : 0;
  const double saving = removes ? price_share * price_of(out, others) - stake(out) : 0;
  if (saving > best.gain) best = {saving, out};
  const std::size_t terms = terms_ - (removes && others == 0 ? 1 : 0);
  for (std::size_t in = 0; in < options_.size(); ++in) {
    const std::size_t sharers = removes && options_[in].term == options_[out].term ? others : uses_[options_[in].term];
    if (chosen_[in] || (sharers == 0 && terms >= most_terms)) continue;
    const double overlap = removes ? system_(in, out) / system_(out, out) : 0;
    const double slope = coefficient(in) - (removes ? overlap * coefficient(out) : 0);
    const double curvature = system_(in, in) - (removes ? overlap * system_(in, out) : 0);
    const double gain = saving + slope * slope / curvature / 2 - price_share * price_of(in, sharers);
    if (gain > best.gain && curvature > 0 && options_[in].sign * slope >= 0) best = {gain, out, in};
  }
}

bool Subset::remove_wrong_sign() {
  for (std::size_t option = 0; option < options_.size(); ++option) {
    if (!chosen_[option] || options_[option].sign * coefficient(option) >= 0) continue;
    toggle(option);
    return true;
  }
  return false;
}

bool Subset::remove_weakest() {
  Move best{-std::numeric_limits<double>::infinity()};
  for (std::size_t option = 0; option < options_.size(); ++option) {
    if (!chosen_[option] || options_[option].is_fixed) continue;
    const double gain = price_of(option, uses_[options_[option].term] - 1) - stake(option);
    if (gain > best.gain) best = {gain, option};
  }
  if (best.out != none) toggle(best.out);
  return best.out != none;
}

void Subset::improve(std::size_t most_terms, double price_share) {
  constexpr double rounding = 1e-6;
  while (terms_ > most_terms && remove_weakest()) continue;
  // Removals for a wrong sign could otherwise go round for ever.
  for (std::size_t moves = 0; moves < options_.size(); ++moves) {
    while (remove_wrong_sign()) continue;
    Move best{rounding * (1 + coefficient_price_)};
    consider(none, most_terms, price_share, best);
    for (std::size_t out = 0; out < options_.size(); ++out) {
      if (chosen_[out] && !options_[out].is_fixed) consider(out, most_terms, price_share, best);
    }
    if (best.out == none && best.in == none) break;
    if (best.out != none) toggle(best.out);
    if (best.in != none) toggle(best.in);
  }
  while (remove_wrong_sign()) continue;
}

}  // namespace assay::kit::terms
