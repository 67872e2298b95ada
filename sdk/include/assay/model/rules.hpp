#pragma once

#include <assay/data/outcome.hpp>
#include <assay/model/condition.hpp>
#include <cstdint>
#include <vector>

namespace assay {

struct Rule {
  Conjunction when;
  Code then = 0;    ///< The class that it speaks for.
  Outcome outcome;  ///< Of all the training rows on which it holds.
  /// In an ordered set, its answer: class probabilities or one number.
  std::vector<double> estimate;
  double weight = 1;                   ///< Its votes or its score.
  double p = missing_number;           ///< Fisher's exact test, one-sided.
  double p_adjusted = missing_number;  ///< Allows for all the rules that could have been chosen.
};

struct RuleSet {
  enum class Way : std::uint8_t {
    ordered,  ///< The first rule that holds answers, and `fallback` when none does.
    votes,    ///< The probabilities are the shares of the votes, with one more vote divided as `fallback` is.
    scores,   ///< Each rule that holds multiplies its class's `fallback` by exp(weight), or adds its weight to the
              ///< number.
  };

  Way way = Way::ordered;
  std::vector<Rule> rules;
  std::vector<double> fallback;  ///< Class probabilities or one number.
};

/// Sets a rule's p by Fisher's test, from the unweighted outcomes of its rows and of all. The adjusted p allows for
/// every conjunction of as many of the `events`, or of up to `searched` of them, for any class.
void test_rule(Rule& rule, const Outcome& covered, const Outcome& all, double events, std::size_t searched = 0);

/// Keeps the rows on which the condition holds in this column.
void keep_passing(std::vector<Row>& rows, const Condition& condition, const Column& column);

/// The rows from `begin` to `end` on which the conjunction holds.
std::vector<Row> rows_where(const Conjunction& conjunction, const Table& table, std::size_t begin, std::size_t end);

}  // namespace assay
