#include "execution/fit.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <assay/model/lineage.hpp>
#include <assay/text.hpp>
#include <utility>

#include "base/child.hpp"
#include "config/steps.hpp"

namespace assay::host {
namespace {

/// What a step gets: its trial's services, and the fitting of inner steps.
class StepServices final : public TrialServices {
 public:
  StepServices(const Fitting& fitting, bool is_muted) : fitting_(fitting), is_muted_(is_muted) {}

  void parallel_for(std::size_t count, const std::function<void(std::size_t)>& body) const override {
    fitting_.services.parallel_for(count, body);
  }
  void notice(const std::string& message) const override {
    if (!is_muted_) fitting_.services.notice(message);
  }
  void progress(double share_done) const override {
    if (!is_muted_) fitting_.services.progress(share_done);
  }
  void check_cancelled() const override { fitting_.services.check_cancelled(); }

  Model fit(const Value& steps, const Sample& sample, std::uint64_t seed) const override {
    return fit_quietly(chain_of(steps, fitting_.catalog), sample, Hash().add(seed));
  }

  /// Its notices would be about rows that the user never chose.
  Model fit_quietly(const Chain& chain, const Sample& sample, const Hash& seed) const {
    return host::fit(chain, sample, {fitting_.catalog, StepServices(fitting_, true), seed});
  }

 private:
  const Fitting& fitting_;
  bool is_muted_;
};

void visit_calls(const Expression& expression, const std::function<void(OpaqueCall&)>& visit) {
  visit_nodes(expression, [&](const Expression& node) {
    if (node.call) visit(*node.call);
  });
}

void visit_calls(const Recipe& recipe, const std::function<void(OpaqueCall&)>& visit) {
  for (const Derivation& derivation : recipe.columns) {
    if (const auto* derived = std::get_if<Derived>(&derivation)) visit_calls(derived->expression, visit);
  }
}

/// No trainer could tell which way a formula turns.
void check_monotone(const Recipe& recipe, const Sample& sample) {
  for (const Derivation& derivation : recipe.columns) {
    const auto* product = std::get_if<Product>(&derivation);
    const auto* derived = std::get_if<Derived>(&derivation);
    if (sample.monotone.empty() || (product == nullptr && derived == nullptr)) continue;
    for (const std::size_t input : columns_of(
             derived != nullptr ? derived->expression : derived_from(*product, sample.inputs.variables()).expression)) {
      if (sample.direction(input) != 0)
        throw Error(fmt::format("it derives a column from \"{}\", in which the model must be monotone",
                                sample.inputs[input].name()));
    }
  }
}

Step saved_step(const Value& step, const Catalog& catalog) {
  if (step.map().size() != 1) throw Malformed("the model is malformed: a step does not name one algorithm");
  const auto& [name, parameters] = step.map()[0];
  const Entry* entry = catalog.find(name);
  if (entry == nullptr)
    throw Error(fmt::format(
        "the model is opaque and needs the plugin with \"{}\", which is not installed; see --plugins", name));
  return make_step(*entry, parameters.map());
}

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
    auto next = chain_.begin();
    if (const Inputs& inputs = trainer->entry->description.inputs; !inputs.positions && !inputs.constants) {
      // A formula may read a column that is constant on these rows.
      const auto adds_columns = [](const Step& step) { return step.entry->description.adds_columns; };
      const auto after_formulas = std::find_if(std::reverse_iterator(trainer), chain_.rend(), adds_columns).base();
      for (; next != after_formulas; ++next) transform(*next);
      drop_constant_columns();
    }
    for (; next != trainer; ++next) transform(*next);
    add_needed_steps(trainer->entry->description.inputs);
    Model model = train(*trainer);
    current_.inputs = {};
    for (auto step = trainer + 1; step != chain_.end(); ++step) prune(model, {chain_.begin(), step}, *step);
    model.steps = steps_;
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
    const StepServices services(fitting_, false);
    Context context(services, seed_.value());
    in_step(step.name(), fitting_.services, [&] {
      check_names(step);
      body(context);
    });
  }

  /// Before any fitting, nobody knows the names of the columns that steps add.
  void check_names(const Step& step) {
    if (!known_names_) return;
    for (const std::string& name : columns_named_by(step)) {
      if (find_names(name, *known_names_).empty())
        throw Error(fmt::format("there is no input \"{}\"{}", name, suggestion(name, *known_names_)));
    }
  }

  void remember_names() {
    if (!known_names_) known_names_.emplace();
    for (const Table* table : {&sample_.inputs, &std::as_const(current_.inputs)}) {
      for (const Column& column : table->columns) known_names_->push_back(column.name());
    }
  }

  void follow(const Recipe& recipe, const Context& context) {
    const Sample next = apply(recipe, current_, context);
    check_monotone(recipe, current_);
    current_ = next;
    lineage_.follow(recipe, current_.inputs);
  }

  void drop_constant_columns() {
    Recipe recipe;
    for (std::size_t column = 0; column < current_.inputs.width(); ++column) {
      if (!current_.inputs[column].is_constant()) recipe.columns.emplace_back(Keep{column});
    }
    if (recipe.columns.size() < current_.inputs.width()) follow(recipe, Context());
  }

  void transform(const Step& step) {
    run(step, [&](Context& context) {
      const Recipe recipe = step.create<Transform>()->fit(current_, context);
      visit_calls(recipe, [&](OpaqueCall& call) { call.step = step.to_value(); });
      follow(recipe, context);
    });
    if (step.entry->description.adds_columns) remember_names();
  }

  void add_needed_steps(const Inputs& inputs) {
    if (!inputs.missing && std::ranges::any_of(current_.inputs.columns, &Column::has_missing))
      transform(make_step(fitting_.catalog.in_role(Kind::transform, Role::imputer)));
    if (inputs.discretizer.empty() || std::ranges::none_of(current_.inputs.columns, &Column::is_numeric)) return;
    const Entry& discretizer = fitting_.catalog.get(Kind::transform, inputs.discretizer);
    transform(make_step(discretizer,
                        discretizer.has_parameter("keep-values") ? Value::Map{{"keep-values", 5}} : Value::Map()));
  }

  static void check(const Model& model, const Step& step) {
    const std::optional<Form> declared = step.entry->description.gives;
    if (declared && *declared != form_of(model))
      throw Malformed(fmt::format("it declares a {} and gave a {}", name_of(*declared), name_of(form_of(model))));
    check_well_formed(model);
  }

  Model train(const Step& step) {
    Model model;
    run(step, [&](Context& context) {
      if (current_.weights && !step.entry->description.inputs.weights)
        throw Error("it cannot take row weights, which an earlier step has set");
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
    const StepServices services(fitting_, true);
    const Refit refit = [&](const RowSet& rows) {
      const Hash seed = Hash(fitting_.seed).add(std::as_bytes(rows.rows()));
      return services.fit_quietly({before.begin(), before.end()}, sample_.take(rows, Context(services, 1)), seed);
    };
    model.steps = steps_;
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
  std::optional<std::vector<std::string>> known_names_;  ///< Once a step has added columns.
  Summary sizes_{"Pruning", {"pruner", "size before", "size after"}};
};

}  // namespace

void in_step(const std::string& name, const TrialServices& services, const std::function<void()>& run) {
  services.entering(name);
  try {
    run();
  } catch (const StepError&) {
    throw;
  } catch (const Malformed& error) {
    throw StepError(fmt::format("\"{}\": {}", name, error.what()), false);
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
  const auto restore_call = [&](OpaqueCall& call) {
    const Step step = saved_step(call.step, catalog);
    if (step.entry->kind != Kind::transform)
      throw Malformed("the model is malformed: a function's step is no transform");
    call.function = step.create<Transform>()->restore(call.state);
  };
  for (const auto& column : model.columns) {
    if (column->formula) visit_calls(*column->formula, restore_call);
  }
  if (auto* ensemble = std::get_if<Ensemble>(&model.form)) {
    for (Model& member : ensemble->members) restore(member, catalog);
  }
  auto* opaque = std::get_if<Opaque>(&model.form);
  if (opaque == nullptr) return;
  for (const Recipe& recipe : opaque->recipes) visit_calls(recipe, restore_call);
  for (const Value& saved : model.steps) {
    const Step step = saved_step(saved, catalog);
    const bool is_maker = opaque->maker.empty() ? step.entry->kind == Kind::trainer
                                                : step.entry->kind == Kind::pruner && step.name() == opaque->maker;
    if (is_maker) opaque->predictor = step.create<ModelMaker>()->restore(opaque->state.list().at(0));
  }
}

}  // namespace assay::host
