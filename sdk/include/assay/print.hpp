#pragma once

#include <assay/model/model.hpp>
#include <assay/text.hpp>

// Models in words, in the table's own names and units.
namespace assay {

std::string to_text(const Condition& condition, const Variable& variable);
/// Joined by " and "; "always" when there is no condition.
std::string to_text(const Conjunction& conjunction, const Variables& columns);
/// `x`, `region = north` or `(intercept)`.
std::string term_name(const Effect& effect, const Term& term, const Variables& columns);
/// The columns that an effect reads.
std::string effect_name(const Effect& effect, const Variables& columns);
/// The intercept and every term, each with its name.
std::vector<std::pair<std::string, const Term*>> named_terms(const SumOfTerms& sum, const Variables& columns);
/// `2.5 + 0.3 * x - 1.2 * [region = north]`
std::string formula_text(const SumOfTerms& formula, const Variables& columns, int digits = 6);
/// The further digits that a sum's numbers need where they are large beside the target's spread, and so cancel.
int extra_digits(const SumOfTerms& sum, const Model& model);
/// The same for one answer.
int extra_digits(double number, const Model& model);
/// A node's class, number or formula.
std::string answer_text(const Node& node, const Model& model);
std::string answer_text(const Rule& rule, const Model& model);

/// By weight, on the training rows. For a numeric target only `covered` is known.
struct RuleFigures {
  double covered = 0;
  double correct = missing_number;
  double precision = missing_number;
  double completeness = missing_number;
  double lift = missing_number;
};
RuleFigures figures_of(const Rule& rule, const Model& model);
/// "If ... then target = answer", with the rule's figures.
std::string rule_text(const Rule& rule, const Model& model, const std::string& answer);

/// A rule set's rules or a tree's leaves, each with its answer in words.
std::vector<std::pair<Rule, std::string>> rules_of(const Model& model);

/// A form alone, without the heading and the statistics.
std::string form_text(const Tree& tree, const Model& model);
std::string form_text(const RuleSet& set, const Model& model);
std::string form_text(const SumOfTerms& sum, const Model& model);

/// The numbers in the columns from 1 to `precise_columns` get `digits`.
std::string to_text(const Summary& summary, std::size_t precise_columns = 0, int digits = 5);
/// `name = formula` for each derived column whose name does not say it all, and what the functions in those mean.
std::vector<std::string> definitions_of(const Model& model);
/// The whole model with its statistics.
std::string to_text(const Model& model);

}  // namespace assay
