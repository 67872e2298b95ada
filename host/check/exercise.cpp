#include "check/exercise.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <assay/model_file.hpp>
#include <assay/predict.hpp>
#include <cmath>
#include <fstream>
#include <numeric>
#include <sstream>

#include "check/tables.hpp"
#include "config/steps.hpp"
#include "execution/checks.hpp"

namespace assay::host {
namespace {

/// The example trainers that give the forms; by default, the readable ones.
std::vector<Step> trainers_for(const std::vector<Form>& forms, Task task, const Catalog& catalog) {
  std::vector<Step> steps;
  for (const Entry* entry : catalog.of_kind(Kind::trainer)) {
    const std::optional<Form> form = entry->description.gives;
    const bool is_wanted = forms.empty() ? form < Form::forest : std::ranges::count(forms, form) > 0;
    if (entry->has_role(Role::example) && entry->supports(task) && is_wanted) steps.push_back(make_step(*entry));
  }
  return steps;
}

/// What succeeds with any of the trainers. An algorithm may refuse some models of a form, but not all.
template <class Attempt>
void with_each_trainer(const Use& use, Task task, const Attempt& attempt) {
  std::exception_ptr refusal;
  bool succeeded = false;
  for (const Step& trainer : trainers_for(use.subject.entry.description.takes, task, use.subject.catalog)) {
    try {
      attempt(trainer);
      succeeded = true;
    } catch (const Error& error) {
      if (!is_refusal(error)) throw;
      use.services.check_cancelled();
      refusal = std::current_exception();
    }
  }
  if (refusal && !succeeded && task == Task::classification) std::rethrow_exception(refusal);
}

Model fit_chain(const Use& use, const Chain& chain, Sample sample) {
  sample.inputs = inputs_for(use.subject, sample.inputs);
  return fit(chain, sample, {use.subject.catalog, use.services, Hash().add(use.seed)});
}

std::string score_from(const Use& use, const Sample& sample) {
  const Model model =
      fit_chain(use, {make_step(use.subject.catalog.in_role(Kind::trainer, Role::describer), {{"max-depth", 2}})},
                easy_table(sample.task()));
  const std::optional<double> score = use.step.create<Metric>()->score(model, sample, predict(model, sample.inputs));
  expect(!score || std::isfinite(*score), "a finite score, or none where the metric is undefined");
  return score ? exact_text(*score) : "undefined";
}

/// Its first class against the rest.
Sample with_two_classes(Sample sample) {
  const auto target = std::make_shared<Variable>(Variable{"y", Type::nominal, {"0", "1"}});
  sample.target = sample.target.recode(target, std::vector<Code>{0, 1, 1, 2});
  return sample;
}

std::string exports_from(const Use& use, const Sample& sample) {
  std::ostringstream text;
  bool has_run = false;
  with_each_trainer(use, sample.task(), [&](const Step& trainer) {
    // Two classes come first, since some formats are only for those.
    const auto exporter = use.step.create<Exporter>();
    exporter->write(fit_chain(use, {trainer}, sample.class_count() == 3 ? with_two_classes(sample) : sample), text);
    has_run = true;
    if (sample.class_count() == 3) unless_refused([&] { exporter->write(fit_chain(use, {trainer}, sample), text); });
  });
  expect(!has_run || text.tellp() > 0, "some output");
  return text.str();
}

}  // namespace

bool is_refusal(const Error& error) {
  const auto* named = dynamic_cast<const StepError*>(&error);
  return named != nullptr ? named->is_meant : dynamic_cast<const Malformed*>(&error) == nullptr;
}

bool unless_refused(const std::function<void()>& attempt) try {
  attempt();
  return true;
} catch (const Error& error) {
  if (!is_refusal(error)) throw;
  return false;
}

std::string Subject::write(const std::string& name, std::string_view content) const {
  std::ofstream(scratch / name, std::ios::binary) << content;
  return scratch / name;
}

Step Subject::step(Value::Map given) const {
  for (const Parameter& parameter : entry.description.parameters) {
    if (!parameter.is_required || !Value(given)[parameter.name].is_null()) continue;
    expect(!parameter.example.is_null(),
           fmt::format("an example for \"{}\", as in .required(EXAMPLE)", parameter.name));
    const bool is_file = parameter.type == Parameter::Type::file || parameter.type == Parameter::Type::table;
    given.emplace_back(parameter.name, is_file ? write(parameter.name, parameter.example.text()) : parameter.example);
  }
  return make_step(entry, given);
}

Table inputs_for(const Subject& subject, Table inputs) {
  if (!subject.entry.description.inputs.positions) return inputs;
  std::vector<double> rows(inputs.rows);
  std::iota(rows.begin(), rows.end(), 1);
  inputs.columns.insert(inputs.columns.end(), {Column::of_numbers("(row)", rows),
                                               Column::of_numbers("(split)", std::vector<double>(inputs.rows, 1))});
  return inputs;
}

Predictions sound_predictions(const Model& model, const Table& inputs) {
  Predictions predictions = predict(model, inputs);
  for (std::size_t row = 0; row < inputs.rows; ++row) {
    const std::span<const double> shares = predictions.probabilities_of(row);
    expect(std::isfinite(predictions.values[row]), "a finite prediction for every row");
    expect(shares.empty() || std::abs(std::reduce(shares.begin(), shares.end()) - 1) < 1e-6,
           "probabilities that sum to one");
  }
  return predictions;
}

std::vector<Model> models_from(const Use& use, const Sample& sample) {
  const Kind kind = use.subject.entry.kind;
  if (kind == Kind::trainer) return {fit_chain(use, {use.step}, sample)};
  if (kind == Kind::transform)
    return {fit_chain(use, {use.step, make_step(use.subject.catalog.in_role(Kind::trainer, Role::describer))}, sample)};
  std::vector<Model> models;
  with_each_trainer(use, sample.task(), [&](const Step& trainer) {
    const Value::List sizes =
        models.emplace_back(fit_chain(use, {trainer, use.step}, sample)).summaries.back().rows.back();
    expect(sizes[2].number() <= sizes[1].number(), fmt::format("no larger a model, but that of {} grew from {} to {}",
                                                               trainer.name(), sizes[1].number(), sizes[2].number()));
  });
  return models;
}

std::vector<Split> splits_from(const Use& use, const Sample& sample) {
  const auto& parameters = use.subject.entry.description.parameters;
  const bool appends = std::ranges::count(parameters, Parameter::Type::table, &Parameter::type) > 0;
  std::vector<Row> file_rows(sample.rows() + 1);
  std::iota(file_rows.begin(), file_rows.end(), 0);
  if (appends) file_rows.back() /= 2;
  Context context(use.services, use.seed);
  std::vector<Split> splits = use.step.create<Resampler>()->split(sample, file_rows, context);
  for (const Split& split : splits) check_split(split, sample, appends);
  return splits;
}

std::string cells_from(const Use& use, const std::string& file) {
  Context context(use.services, use.seed);
  const std::unique_ptr<Source> source = use.step.create<Reader>()->open(file, context);
  const Table table = read_table(*source, std::vector<ColumnRequest>(source->header().size()), file, context);
  Hash hash;
  for (const Column& column : table.columns)
    hash.add(column.name()).add(column.bytes()).add(join(column.variable().levels, "\n"));
  return std::to_string(hash.value());
}

std::string exercise(const Use& use, const Sample& sample) {
  std::string bytes;
  switch (use.subject.entry.kind) {
    case Kind::reader: return cells_from(use, use.subject.data);
    case Kind::metric: return score_from(use, sample);
    case Kind::exporter: return exports_from(use, sample);
    case Kind::resampler:
      for (const Split& split : splits_from(use, sample))
        bytes += fmt::format("{} {}\n", split.test, split.train.value_or(std::vector<Row>()));
      return bytes;
    default:
      for (const Model& model : models_from(use, sample))
        bytes += fmt::format("{} {}", model_to_json(model),
                             sound_predictions(model, inputs_for(use.subject, sample.inputs)).values.span());
      return bytes;
  }
}

}  // namespace assay::host
