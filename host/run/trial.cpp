#include "run/trial.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <assay/model_file.hpp>
#include <assay/print.hpp>
#include <assay/reliance.hpp>
#include <cmath>

#include "base/child.hpp"
#include "base/stopwatch.hpp"
#include "experiment/choices.hpp"
#include "experiment/steps.hpp"

namespace assay::host {
namespace {

constexpr std::size_t inner_folds = 5;

constexpr std::size_t examined_rows = 1000;

/// A row that the split repeats weighs more.
Sample training_sample(const Sample& whole, const Split& split, const Context& context) {
  if (!split.train) return whole.take(RowSet::all_but(split.test, whole.rows()), context);
  std::vector<Row> rows;
  std::vector<double> weights;
  for (const Row row : *split.train) {
    if (rows.empty() || rows.back() != row) {
      rows.push_back(row);
      weights.push_back(0);
    }
    weights.back() += whole.weight(row);
  }
  const bool repeats = rows.size() < split.train->size();
  Sample sample = whole.take(RowSet(std::move(rows)), context);
  if (repeats) sample.weights = Column::of_numbers("weight", weights);
  return sample;
}

double score_of(const Step& metric, const Model& model, const Sample& test, const Predictions& predictions,
                const TrialServices& services) {
  double score = missing_number;
  in_step(metric.name(), services,
          [&] { score = metric.create<Metric>()->score(model, test, predictions).value_or(missing_number); });
  return std::isfinite(score) ? score : missing_number;
}

Chain chain_for(const Variant& variant, const std::string& task) {
  Chain chain;
  for (const Step& step : variant.chain) chain.push_back(step.for_task(task));
  return chain;
}

/// The first of the variants that do best, by the task's first metric, in a cross-validation on the training rows.
const Variant& best_variant(const Trial& trial, const Sample& training, const Fitting& fitting) {
  const std::vector<Variant>& variants = trial.pipeline.variants;
  if (variants.size() == 1) return variants[0];
  Context context(Hash(fitting.seed).add("best-of").value());
  const Step resampler = make_step(fitting.catalog.get(Kind::resampler, "cross-validation"), {{"folds", inner_folds}});
  const Step& metric = trial.task.metrics[0];
  std::vector<double> totals(variants.size());
  for (const Split& fold : resampler.create<Resampler>()->split(training, {}, context)) {
    const Context threads(fitting.services, 1);
    const Sample inner = training_sample(training, fold, threads);
    const Sample test = training.take(RowSet(fold.test), threads);
    std::vector<double> scores(variants.size());
    threads.parallel_for(variants.size(), [&](std::size_t i) {
      const Model model = fit(chain_for(variants[i], trial.task.name), inner, fitting);
      scores[i] = score_of(metric, model, test, predict(model, test.inputs, threads), fitting.services);
    });
    // A fold on which the metric is undefined for all tells nothing; a variant for which it alone is loses.
    if (std::ranges::all_of(scores, [](double score) { return std::isnan(score); })) continue;
    const double sign = metric.entry->description.lower_is_better ? -1 : 1;
    for (std::size_t i = 0; i < scores.size(); ++i) totals[i] += std::isnan(scores[i]) ? -infinity : sign * scores[i];
  }
  return variants[std::ranges::max_element(totals) - totals.begin()];
}

void add_positions(Sample& sample, const Trial& trial) {
  std::vector<double> numbers(sample.rows());
  for (Row row = 0; row < sample.rows(); ++row) numbers[row] = static_cast<double>(trial.task.row_number(row));
  sample.inputs.columns.push_back(Column::of_numbers("(row)", numbers));
  std::ranges::fill(numbers, static_cast<double>(trial.split + 1));
  sample.inputs.columns.push_back(Column::of_numbers("(split)", numbers));
}

/// One less the Brier score, or the squared error, as a share of what it is without a model.
double explained_share(const Model& model, const Sample& sample, const Context& context) {
  const Predictions predictions = predict(model, sample.inputs, context);
  if (sample.task() == Task::regression)
    return 1 - error_share(sample, predictions, model.outcome.squares / model.outcome.weight);
  double loss = 0;
  for (std::size_t row = 0; row < sample.rows(); ++row) {
    double squares = 1 - 2 * predictions.probabilities_of(row)[sample.target.codes()[row]];
    for (const double probability : predictions.probabilities_of(row)) squares += probability * probability;
    loss += sample.weight(row) * squares;
  }
  double impurity = model.outcome.weight;
  for (const double weight : model.outcome.classes) impurity -= weight * weight / model.outcome.weight;
  return 1 - loss / impurity;
}

/// What the verdict and the report want to know of a model besides its scores.
void examine(const Model& model, const Sample& training, const Trial& trial, const Context& context,
             TrialResult& result) {
  const Sample some = training.take(spaced_rows(training.rows(), examined_rows), context);
  result.training_error =
      error_share(some, predict(model, some.inputs, context), model.outcome.squares / model.outcome.weight);
  const std::vector<double> shares = reliance(model, some.inputs.take(spaced_rows(some.rows(), 200), context));
  for (std::size_t column = 0; column < shares.size(); ++column) {
    if (shares[column] > 0) result.reliance[model.columns[column]->name] = shares[column];
  }
  if (trial.task.data->targets.size() > 1 && trial.split == trial.task.saved_trial().value_or(0))
    result.explained = explained_share(model, training, context);
}

void test_model(const Model& model, const Sample& whole, const Trial& trial, const TrialServices& services,
                TrialResult& result) {
  const Context context(services, 1);
  const Stopwatch watch;
  const Sample test = whole.take(RowSet((*trial.task.splits)[trial.split].test), context);
  in_step(trainer_of(trial.pipeline.variants[0].chain).name(), services,
          [&] { result.predictions = predict(model, test.inputs, context); });
  result.predict_seconds = watch.seconds();
  for (const Step& metric : trial.task.metrics)
    result.scores.push_back(score_of(metric, model, test, result.predictions, services));
  if (result.predictions.class_count > 2 && trial.split >= trial.task.pooled_splits) {
    result.predictions.probabilities = {};  // Nothing reads them again.
    result.predictions.class_count = 0;
  }
}

void carry_out(const Plan& plan, const Trial& trial, const TrialServices& services, TrialResult& result) {
  const bool by_position = trainer_of(trial.pipeline.variants[0].chain).entry->description.inputs.positions;
  if (by_position && trial.is_refit()) return;
  const Context context(services, 1);
  const Fitting fitting{
      *plan.catalog, services,
      Hash().add(static_cast<std::uint64_t>(plan.experiment.seed)).add(trial.is_refit() ? 0 : trial.split + 1)};
  const Stopwatch watch;
  Sample whole = sample_of(trial.task, context);
  if (by_position) add_positions(whole, trial);
  const Sample training = trial.is_refit() ? whole : training_sample(whole, (*trial.task.splits)[trial.split], context);
  const Variant& variant = best_variant(trial, training, fitting);
  const Model model = fit(chain_for(variant, trial.task.name), training, fitting);
  result.fit_seconds = watch.seconds();

  if (!trial.is_refit()) test_model(model, whole, trial, services, result);
  result.chosen = label_of(variant.choices);
  if (trial.split == 0 || trial.is_refit()) result.steps = to_json(model.steps);
  if (by_position) return;
  if (trial.split < examined_splits || trial.is_refit()) examine(model, training, trial, context, result);
  if (trial.split != trial.task.saved_trial()) return;
  result.model = model_to_json(model);
  if (form_of(model) == Form::forest) result.unreadable = to_text(model);
}

}  // namespace

RowSet spaced_rows(std::size_t count, std::size_t most) {
  std::vector<Row> rows(std::min(count, most));
  for (std::size_t i = 0; i < rows.size(); ++i) rows[i] = static_cast<Row>(i * count / rows.size());
  return RowSet(std::move(rows));
}

double error_share(const Sample& sample, const Predictions& predictions, double variance) {
  double loss = 0;
  double weight = 0;
  for (std::size_t row = 0; row < sample.rows(); ++row) {
    const double error = predictions.values[row] - sample.target[row];
    loss += sample.weight(row) *
            (sample.task() == Task::regression ? error * error / variance : static_cast<double>(error != 0));
    weight += sample.weight(row);
  }
  return loss / weight;
}

TrialResult run_trial(const Plan& plan, const Trial& trial, const TrialServices& services) {
  TrialResult result;
  try {
    carry_out(plan, trial, services, result);
  } catch (...) {
    result = {Status::failed, current_error()};
  }
  result.notices = services.take_notices();
  return result;
}

}  // namespace assay::host
