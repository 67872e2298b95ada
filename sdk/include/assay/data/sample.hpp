#pragma once

#include <assay/data/outcome.hpp>
#include <assay/data/table.hpp>
#include <assay/description.hpp>
#include <map>

namespace assay {

/// The rows that a step may learn from, numbered from 0. No target is missing and no weight is 0.
struct Sample {
  Table inputs;
  Column target;
  std::optional<Column> weights;  ///< In fitting, a weight of 2 counts as two rows do.
  std::optional<Column> groups;   ///< Rows with one code are one subject's, and stay together in every split.
  Code positive = 0;              ///< The class that two-class figures are about.
  Costs costs;
  /// The inputs as they were before the first transform that looked at the target, if one did.
  /// Honest p-values must allow for all that it could have chosen.
  std::shared_ptr<const Table> unselected;
  std::optional<Column> times;       ///< Every split then tests on rows that are later than those that it trains on.
  std::optional<Column> duplicates;  ///< Without groups: rows with one code are copies, and stay together too.
  /// The weights are a survey's, scaled so that they add up to the effective number of rows. Standard errors must then
  /// come from the rows' own spread.
  bool has_relative_weights = false;
  std::optional<Column> frequencies;  ///< The observations that each row stands for; already a factor of `weights`.

  /// By an input's name: 1 where the answer must not fall as it rises, and -1 where it must not rise.
  std::map<std::string, int> monotone;

  std::size_t rows() const { return target.size(); }
  Task task() const { return target.is_numeric() ? Task::regression : Task::classification; }
  std::size_t class_count() const { return target.level_count(); }
  double weight(std::size_t row) const { return weights ? weights->numbers()[row] : 1.0; }
  /// Empty when every row counts once.
  std::span<const double> weight_span() const { return weights ? weights->numbers() : std::span<const double>(); }

  /// The codes of the rows that no split may part.
  const std::optional<Column>& units() const { return groups ? groups : duplicates; }

  /// 1, -1, or 0 for an input that is free. It is about the positive class's probability, or the number.
  int direction(std::size_t input) const;

  Sample take(const RowSet& chosen, const Context& context) const;
  /// Any rows, in any order and with repeats.
  Sample gather(std::span<const Row> chosen) const;
  /// With each row's weight multiplied by its factor, and without the rows whose factor is 0.
  Sample reweighted(std::span<const double> factors) const;
};

struct Model;
/// Tells a model that was trained on the sample its target, outcome and costs and, unless it has some, its columns.
void frame(Model& model, const Sample& sample);

Outcome outcome_of(const Sample& sample);
Outcome outcome_of(const Sample& sample, std::span<const Row> rows);

/// The weighted mean of a numeric column's cells on the sample's rows; 0 when all are missing.
double mean_of(const Column& column, const Sample& sample);

/// How many conditions could be made from the inputs as they were before any step looked at the target.
double count_events(const Sample& sample);

/// The inputs that a `columns` parameter names by name or glob; all of them when it is null.
std::vector<std::size_t> chosen_inputs(const Sample& sample, const Value& patterns);
/// Only those of one type. Throws an Error when a pattern names none of that type, since it would have no effect.
std::vector<std::size_t> chosen_inputs(const Sample& sample, const Value& patterns, Type type);

}  // namespace assay
