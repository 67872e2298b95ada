#include "execution/trial.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <assay/kit/folds.hpp>
#include <assay/model/importance.hpp>
#include <assay/model_file.hpp>
#include <assay/print.hpp>
#include <cmath>

#include "base/child.hpp"
#include "base/stopwatch.hpp"
#include "config/choices.hpp"
#include "data/classes.hpp"
#include "evaluation/jackknife.hpp"
#include "evaluation/lines.hpp"
#include "evaluation/scores.hpp"

namespace assay::host {
namespace {

constexpr std::size_t inner_folds = 5;

constexpr std::size_t examined_rows = 1000;

/// A row that the split repeats weighs more.
Sample training_sample(const Sample& whole, const Split& split, const Context& context) {
  const RowSet rows = kit::training_rows(split, whole.rows());
  Sample sample = whole.take(rows, context);
  if (!split.train || split.train->size() == rows.size()) return sample;
  std::vector<double> copies(whole.rows());
  for (const Row row : *split.train) ++copies[row];
  for (std::optional<Column>* column : {&sample.weights, &sample.frequencies}) {
    std::vector<double> numbers(rows.size());
    for (std::size_t i = 0; i < numbers.size(); ++i)
      numbers[i] = copies[rows.rows()[i]] * (*column ? (**column)[i] : 1);
    *column = Column::of_numbers("weight", numbers);
  }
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

/// A variant's scores on the test rows of some folds of the training rows.
Scored validate(const Variant& variant, const Trial& trial, const Sample& training, const std::vector<Split>& folds,
                const Fitting& fitting) {
  const Context context(fitting.services, 1);
  std::vector<TrialResult> results(folds.size());
  for (std::size_t fold = 0; fold < folds.size(); ++fold) {
    const Model model =
        fit(chain_for(variant, trial.task.name), training_sample(training, folds[fold], context), fitting);
    const Sample test = training.take(RowSet(folds[fold].test), context);
    results[fold].predictions = predict(model, test.inputs, context);
    results[fold].scores = {score_of(trial.task.metrics[0], model, test, results[fold].predictions, fitting.services)};
  }
  const Step& metric = trial.task.metrics[0];
  if (!metric.entry->is_pooled || metric.entry->description.of_ranks)
    return mean_of_splits(training, folds, results, 0, false);
  Sample frame = training;
  frame.inputs.columns.clear();
  const Pooled all = pool(frame, folds, results);
  return {pooled_score(metric, all)};
}

/// The first of the variants that do best, by the task's first metric, in a cross-validation on the training rows.
const Variant& best_variant(const Trial& trial, const Sample& training, const Fitting& fitting) {
  const std::vector<Variant>& variants = trial.pipeline.variants;
  if (variants.size() == 1) return variants[0];
  Random random(Hash(fitting.seed).add("best-of").value());
  const std::vector<Split> folds = kit::cross_validation(training, inner_folds, random);
  if (folds.empty()) throw Error("`best-of` has too few rows, groups or times to validate on");
  const double sign = trial.task.metrics[0].entry->description.lower_is_better ? 1 : -1;
  std::vector<double> losses(variants.size());
  fitting.services.parallel_for(variants.size(), [&](std::size_t i) {
    const double score = validate(variants[i], trial, training, folds, fitting).estimate;
    losses[i] = std::isnan(score) ? infinity : sign * score;
  });
  return variants[std::ranges::min_element(losses) - losses.begin()];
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
  const std::vector<double> shares = importance(model, some.inputs.take(spaced_rows(some.rows(), 200), context));
  for (std::size_t column = 0; column < shares.size(); ++column) {
    if (shares[column] > 0) result.importance[model.columns[column]->name] = shares[column];
  }
  if (trial.task.data->targets.size() > 1 && trial.split == trial.task.saved_trial().value_or(0))
    result.explained = explained_share(model, training, context);
  const Split& first = trial.task.splits->front();
  if (!trial.task.saved_trial() || first.train == first.test) return;
  if (const std::optional<Model> outline = outline_of(model)) result.outline = model_to_json(*outline);
}

/// One split gives no spread of scores to judge by, so that comes from leaving out parts of its test rows.
void add_replicates(const Model& model, const Pooled& tested, const PlannedTask& task, const TrialServices& services,
                    TrialResult& result) {
  const auto score = [&](const Pooled& rows) {
    std::vector<double> scores;
    for (const Step& metric : task.metrics) {
      const bool is_fixed = metric.entry->description.of_model;
      scores.push_back(is_fixed ? missing_number : score_of(metric, model, rows.test, rows.predictions, services));
    }
    return scores;
  };
  result.replicates = jackknife(tested, kit::units_of(tested.test), result.scores, score, Context(services, 1));
}

/// The saved model must open again, which for an opaque one is up to its plugin.
std::string model_file(Model& model, const Catalog& catalog, const TrialServices& services) {
  drop_unused_categories(model, usual_spare_categories);
  std::string file = model_to_json(model);
  if (!needs_plugin(model)) return file;
  try {
    Model loaded = model_from_json(file);
    restore(loaded, catalog);
    return file;
  } catch (const Error& error) {
    services.notice(std::string("the model is not saved, since it could not be loaded again: ") + error.what());
    return "";
  }
}

void test_model(const Model& model, const Sample& whole, const Trial& trial, const TrialServices& services,
                TrialResult& result) {
  const Context context(services, 1);
  const Stopwatch watch;
  const Split& split = (*trial.task.splits)[trial.split];
  Sample test = whole.take(RowSet(split.test), context);
  test.costs = model.costs;
  in_step(trainer_of(trial.pipeline.variants[0].chain).name(), services,
          [&] { result.predictions = predict(model, test.inputs, context); });
  result.predict_seconds = watch.seconds();
  for (const Step& metric : trial.task.metrics)
    result.scores.push_back(score_of(metric, model, test, result.predictions, services));
  // Scores on the training rows say nothing of new ones, so they get no interval.
  if (trial.task.splits->size() == 1 && split.train != split.test)
    add_replicates(model, {test, result.predictions, split.test}, trial.task, services, result);
  for (const double weight : model.outcome.classes) result.prior.push_back(weight / model.outcome.weight);
  if (const auto* opaque = std::get_if<Opaque>(&model.form); opaque == nullptr || opaque->size)
    result.size = static_cast<double>(length_of(model));
  if (result.predictions.class_count > 2 && trial.split >= trial.task.passes[0].end &&
      trial.task.pooled_metrics.empty()) {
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
  Sample training = trial.is_refit() ? whole : training_sample(whole, (*trial.task.splits)[trial.split], context);
  if (trial.task.has_balanced_costs()) training.costs = balanced_costs(outcome_of(training));
  const Variant& variant = best_variant(trial, training, fitting);
  Model model = fit(chain_for(variant, trial.task.name), training, fitting);
  result.fit_seconds = watch.seconds();

  if (!trial.is_refit()) test_model(model, whole, trial, services, result);
  result.chosen = label_of(variant.choices);
  if (trial.split == 0 || trial.is_refit()) result.steps = to_json(model.steps);
  if (by_position) return;
  if (trial.split < examined_splits || trial.is_refit()) examine(model, training, trial, context, result);
  if (trial.split != trial.task.saved_trial()) return;
  result.model = model_file(model, *plan.catalog, services);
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
