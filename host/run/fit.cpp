#include "run/fit.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <assay/lineage.hpp>

#include "base/child.hpp"
#include "experiment/steps.hpp"

namespace assay::host {
namespace {

/// A pruner's refits say nothing: their notices would be about rows that the user never chose.
class Muted final : public TrialServices {
 public:
  explicit Muted(const TrialServices& outer) : outer_(outer) {}
  void notice(const std::string& /*message*/) const override {}
  void check_cancelled() const override { outer_.check_cancelled(); }

 private:
  const TrialServices& outer_;
};

bool has_standard_errors(const Model& model) {
  const auto* sum = std::get_if<SumOfTerms>(&model.form);
  return sum != nullptr && (!sum->intercept.errors.empty() || !model.summaries.empty()) &&
         sum->meaning != SumOfTerms::Meaning::log_likelihood;
}

class Fitter {
 public:
  Fitter(std::span<const Step> chain, const Sample& sample, const Fitting& fitting)
      : chain_(chain),
        sample_(sample),
        fitting_(fitting),
        seed_(fitting.seed),
        current_(sample),
        lineage_(sample.inputs) {}

  Model fit() && {
    const auto trainer = std::ranges::find(chain_, Kind::trainer, [](const Step& step) { return step.entry->kind; });
    if (const Inputs& inputs = trainer->entry->description.inputs; !inputs.positions && !inputs.constants)
      drop_constant_columns();
    for (auto step = chain_.begin(); step != trainer; ++step) transform(*step);
    add_needed_steps(trainer->entry->description.inputs);
    Model model = train(*trainer);
    current_.inputs = {};
    for (auto step = trainer + 1; step != chain_.end(); ++step) prune(model, {chain_.begin(), step}, *step);
    model.steps = std::move(steps_);
    drop_unused_columns(model);
    return model;
  }

 private:
  void run(const Step& step, const std::function<void(Context&)>& body) {
    steps_.push_back(step.to_value());
    seed_.add(step.name()).add(static_cast<std::uint64_t>(step.seed.value_or(-1)));
    for (const Parameter& parameter : step.entry->description.parameters) {
      if (parameter.type != Parameter::Type::file)
        seed_.add(to_json(step.parameters[parameter.name]));  // Moving a file changes no draw.
    }
    Context context(fitting_.services, seed_.value());
    in_step(step.name(), fitting_.services, [&] { body(context); });
  }

  void follow(const Recipe& recipe, const Context& context) {
    if (recipe.used_target && !current_.unselected) current_.unselected = std::make_shared<Table>(current_.inputs);
    current_.inputs = apply(recipe, current_.inputs, context);
    lineage_.follow(recipe);
  }

  void drop_constant_columns() {
    Recipe recipe;
    for (std::size_t column = 0; column < sample_.inputs.width(); ++column) {
      if (!sample_.inputs[column].is_constant()) recipe.columns.emplace_back(Keep{column});
    }
    if (recipe.columns.size() < sample_.inputs.width()) follow(recipe, Context());
  }

  void transform(const Step& step) {
    run(step, [&](Context& context) { follow(step.create<Transform>()->fit(current_, context), context); });
  }

  void add_needed_steps(const Inputs& inputs) {
    const std::vector<Column>& columns = current_.inputs.columns;
    if (!inputs.missing && std::ranges::any_of(columns, &Column::has_missing))
      transform(make_step(fitting_.catalog.get(Kind::transform, "impute")));
    if (inputs.discretizer.empty() || std::ranges::none_of(columns, &Column::is_numeric)) return;
    const Entry& discretizer = fitting_.catalog.get(Kind::transform, inputs.discretizer);
    transform(make_step(discretizer,
                        discretizer.has_parameter("keep-values") ? Value::Map{{"keep-values", 5}} : Value::Map()));
  }

  static void check(const Model& model, const Step& step) {
    const std::optional<Form> declared = step.entry->description.gives;
    if (declared && *declared != form_of(model))
      throw Error(fmt::format("it declares a {} and gave a {}", name_of(*declared), name_of(form_of(model))));
    check_well_formed(model);
  }

  Model train(const Step& step) {
    Model model;
    run(step, [&](Context& context) {
      model = step.create<Trainer>()->train(current_, context);
      frame(model, current_);
      if (form_of(model) == Form::tree || form_of(model) == Form::rules) model.events = count_events(current_);
      check(model, step);
      lineage_.restate(model);
    });
    if (current_.unselected && has_standard_errors(model))
      model.notes.emplace_back("An earlier step looked at the target, so these p-values are optimistic.");
    return model;
  }

  void prune(Model& model, std::span<const Step> before, const Step& step) {
    const Muted muted(fitting_.services);
    const Refit refit = [&](const RowSet& rows) {
      const Sample part = sample_.take(rows, Context(muted, 1));
      return Fitter(before, part, {fitting_.catalog, muted, Hash(fitting_.seed).add(std::as_bytes(rows.rows()))}).fit();
    };
    run(step, [&](Context& context) {
      const std::vector<Form>& takes = step.entry->description.takes;
      if (!takes.empty() && std::ranges::count(takes, form_of(model)) == 0)
        throw Error(fmt::format("it cannot prune a {}", name_of(form_of(model))));
      sizes_.rows.push_back({step.name(), size_of(model)});
      const auto* before_opaque = std::get_if<Opaque>(&model.form);
      const std::shared_ptr<const Predictor> earlier = before_opaque != nullptr ? before_opaque->predictor : nullptr;
      model = step.create<Pruner>()->prune(std::move(model), sample_, refit, context);
      if (auto* opaque = std::get_if<Opaque>(&model.form); opaque != nullptr && opaque->predictor != earlier)
        opaque->maker = step.name();
      check(model, step);
    });
    sizes_.rows.back().emplace_back(size_of(model));
    std::erase_if(model.summaries,
                  [&](const Summary& summary) { return summary.title == sizes_.title; });  // From a refit.
    if (&step == &chain_.back()) model.summaries.push_back(std::move(sizes_));
  }

  std::span<const Step> chain_;
  const Sample& sample_;
  const Fitting& fitting_;
  Hash seed_;
  Sample current_;
  Lineage lineage_;
  Value::List steps_;
  Summary sizes_{"Pruning", {"pruner", "size before", "size after"}};
};

}  // namespace

void in_step(const std::string& name, const TrialServices& services, const std::function<void()>& run) {
  services.entering(name);
  try {
    run();
  } catch (const StepError&) {
    throw;
  } catch (const Error& error) {
    throw StepError(fmt::format("\"{}\": {}", name, error.what()), true);
  } catch (...) {
    throw StepError(fmt::format("\"{}\": {}", name, current_error()), false);
  }
}

Model fit(const Chain& chain, const Sample& sample, const Fitting& fitting) {
  return Fitter(chain, sample, fitting).fit();
}

void restore(Model& model, const Catalog& catalog) {
  auto* opaque = std::get_if<Opaque>(&model.form);
  if (opaque == nullptr) return;
  for (const Value& step : model.steps) {
    const auto& [name, parameters] = step.map().at(0);
    const Entry* entry = catalog.find(name);
    if (entry == nullptr)
      throw Error(fmt::format(
          "the model is opaque and needs the plugin with \"{}\", which is not installed; see --plugins", name));
    if (opaque->maker.empty() ? entry->kind == Kind::trainer : name == opaque->maker)
      opaque->predictor = make_step(*entry, parameters.map()).create<ModelMaker>()->restore(opaque->state.list().at(0));
  }
}

}  // namespace assay::host
