#pragma once

#include <assay/data/outcome.hpp>
#include <assay/model/condition.hpp>

namespace assay {

struct Term {
  Conjunction when;
  std::vector<double> coefficients;  ///< One for each output.
  std::vector<double> errors;        ///< Their standard errors, where the trainer has them.
  Outcome outcome;                   ///< Of the training rows on which it holds, where the trainer has it.
  bool is_baseline = false;          ///< A level that the others are measured against; it adds nothing.
};

/// What one input contributes: the first of its terms that holds.
struct Effect {
  std::vector<Term> terms;
  /// A numeric column by which the coefficients are multiplied.
  std::optional<std::size_t> times;
  /// Added to each output when no term holds or `times` is missing. Empty adds nothing.
  std::vector<double> otherwise;
};

struct Output {
  std::string name;
  /// The class whose score this is. Empty for a numeric target, and for a sum that is only there to be read.
  std::optional<Code> scores;
};

/// What a sum is of a numeric target's expected value.
enum class Link : std::uint8_t { identity, log, logit };

/// A sum is kept within this before its exponential is taken.
inline constexpr double widest_score = 600;

/// The expected value for a sum.
double inverse_link(Link link, double sum);

/// Each output is the intercept plus all effects. For a numeric target the one output gives the
/// prediction through the link. For classes the probabilities are proportional to exp(score), and a class that has
/// no output scores 0.
struct SumOfTerms {
  /// What the coefficients are, which decides how they are shown.
  enum class Meaning : std::uint8_t { plain, log_likelihood, log_odds, formula };

  std::vector<Output> outputs;
  Term intercept;  ///< Marked as a baseline when the model has none.
  std::vector<Effect> effects;
  Meaning meaning = Meaning::plain;
  double degrees_of_freedom = infinity;  ///< Of the standard errors.
  Link link = Link::identity;
};

/// Adds the effect's contribution for one row to `sums`, which has a place for each output.
void add_effect(const Effect& effect, const Table& table, std::size_t row, std::span<double> sums);
/// The value of a formula that has one output.
double evaluate(const SumOfTerms& formula, const Table& table, std::size_t row);
/// The terms that are not baselines, the intercept included.
std::size_t count_terms(const SumOfTerms& sum);

}  // namespace assay
