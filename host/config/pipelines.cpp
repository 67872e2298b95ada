#include <fmt/format.h>

#include <algorithm>

#include "config/choices.hpp"
#include "config/steps.hpp"

namespace assay::host {
namespace {

constexpr double most_combinations = 100'000;

/// Returns whether every step could be read.
bool read_steps(const Yaml& node, const Reading& reading, Chain& chain) {
  if (node.is_scalar() && node.text == "skip") return true;
  if (!node.is_list()) {
    const auto step = read_step(node, {Kind::trainer, Kind::pruner, Kind::transform}, reading);
    if (step) chain.push_back(*step);
    return step.has_value();
  }
  bool right = true;
  for (const Yaml& item : node.items) right = read_steps(item, reading, chain) && right;
  return right;
}

void check_order(const Chain& chain) {
  const Step* trainer = nullptr;
  std::optional<Form> form;
  for (const Step& step : chain) {
    const Description& description = step.entry->description;
    const Kind kind = step.entry->kind;
    if (trainer != nullptr && kind == Kind::trainer)
      throw Error(fmt::format("\"{}\" is a second trainer; give it a pipeline of its own", step.name()));
    if (trainer != nullptr && kind == Kind::transform)
      throw Error(
          fmt::format("the transform \"{}\" must come before the trainer \"{}\"", step.name(), trainer->name()));
    if (trainer == nullptr && kind == Kind::pruner)
      throw Error(fmt::format("the pruner \"{}\" must come after a trainer", step.name()));
    if (kind == Kind::pruner && form && !description.takes.empty() &&
        std::ranges::count(description.takes, *form) == 0) {
      throw Error(fmt::format("\"{}\" prunes a {}, and the steps before it give a {}", step.name(),
                              name_of(description.takes[0]), name_of(*form)));
    }
    if (kind == Kind::trainer) trainer = &step;
    if (description.gives) form = description.gives;
  }
  if (trainer == nullptr) throw Error("it has no trainer; `assay plugins` lists them");
}

bool check_choices(const Yaml& node, Problems& problems) {
  const Yaml* options = alternatives_of(node);
  if (options != nullptr && (!options->is_list() || options->items.empty())) {
    problems.add(options->line, fmt::format("\"{}\" takes a list of alternatives", options->key));
    return false;
  }
  return std::ranges::all_of(node.items, [&](const Yaml& item) { return check_choices(item, problems); });
}

std::optional<Pipeline> read_pipeline(const Yaml& written, const Expansion& fixed, const Reading& reading) {
  Pipeline pipeline{fixed.choices.empty() ? written.key : fmt::format("{}[{}]", written.key, label_of(fixed.choices)),
                    written.key, fixed.choices};
  bool right = true;
  for (Expansion& candidate : expand(fixed.steps, "best-of", reading.catalog)) {
    const std::optional<Chain> chain = read_chain(candidate.steps, "pipeline \"" + written.key + "\"", reading);
    if (chain) pipeline.variants.push_back({*chain, std::move(candidate.choices)});
    right = right && chain;
  }
  return right ? std::optional(std::move(pipeline)) : std::nullopt;
}

/// The same shape of choices, with `fill` applied to each alternative.
template <class Fill>
Value through_choices(const Yaml& node, const Fill& fill) {
  const Yaml* options = alternatives_of(node);
  if (options == nullptr) return fill(node);
  Value::List filled;
  for (const Yaml& option : options->items) filled.push_back(through_choices(option, fill));
  return Value::Map{{options->key, std::move(filled)}};
}

/// Valid steps as they were written, with absolute paths and the defaults after the given parameters.
Value with_defaults(const Yaml& node, const Reading& reading) {
  if (alternatives_of(node) != nullptr)
    return through_choices(node, [&](const Yaml& option) { return with_defaults(option, reading); });
  if (node.is_list()) {
    Value::List steps;
    for (const Yaml& item : node.items) steps.push_back(with_defaults(item, reading));
    return steps;
  }
  const Yaml settings = node.is_scalar() ? Yaml{.key = node.text} : node.items[0];
  const Entry* entry = reading.catalog.find(settings.key);
  if (entry == nullptr || alternatives_of(settings) != nullptr) return value_of(node);
  const auto& declared = entry->description.parameters;
  Value::Map values;
  for (const Yaml& setting : settings.items) {
    const auto parameter = std::ranges::find(declared, setting.key, &Parameter::name);
    const auto fill = [&](const Yaml& value) {
      const bool is_path = parameter != declared.end() && parameter->type == Parameter::Type::file;
      return is_path ? read_value(value, *parameter, reading) : value_of(value);
    };
    values.emplace_back(setting.key, through_choices(setting, fill));
  }
  for (const Parameter& parameter : declared) {
    if (!parameter.default_value.is_null() && std::ranges::count(settings.items, parameter.name, &Yaml::key) == 0)
      values.emplace_back(parameter.name, parameter.default_value);
  }
  return values.empty() ? Value(entry->name()) : Value::Map{{entry->name(), std::move(values)}};
}

}  // namespace

std::optional<Chain> read_chain(const Yaml& node, const std::string& what, const Reading& reading) try {
  Chain chain;
  if (!read_steps(node, reading, chain)) return std::nullopt;
  check_order(chain);
  return chain;
} catch (const Error& error) {
  reading.problems.add(node.line, what + ": " + error.what());
  return std::nullopt;
}

const Step& trainer_of(const Chain& chain) {
  return *std::ranges::find(chain, Kind::trainer, [](const Step& step) { return step.entry->kind; });
}

void read_pipelines(const Yaml& node, const Reading& reading, Experiment& experiment) {
  if (!node.is_map() || node.items.empty()) {
    return reading.problems.add(std::max<std::size_t>(node.line, 1),
                                "`pipelines` must map names to lists of steps, as in `tree: [cart, cost-complexity]`");
  }
  double combinations = 0;
  std::set<std::string> names;
  for (const Yaml& written : node.items) {
    const Yaml steps{.shape = Yaml::Shape::list, .line = written.line, .items = written.as_list()};
    if (!check_choices(steps, reading.problems)) continue;
    combinations += count_combinations(steps);
    if (combinations > most_combinations) {
      return reading.problems.add(written.line, fmt::format("the grid has {:.0f} combinations, and the limit is {:.0f}",
                                                            combinations, most_combinations));
    }
    for (const Expansion& fixed : expand(steps, "each", reading.catalog)) {
      std::optional<Pipeline> pipeline = read_pipeline(written, fixed, reading);
      if (pipeline && !names.insert(pipeline->name).second)
        reading.problems.add(written.line, fmt::format("two pipelines are named \"{}\"", pipeline->name));
      if (pipeline) experiment.pipelines.push_back(std::move(*pipeline));
    }
    if (!reading.problems.any()) experiment.written_pipelines.emplace_back(written.key, with_defaults(steps, reading));
  }
}

}  // namespace assay::host
