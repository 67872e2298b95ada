#include "config/steps.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <assay/data/cells.hpp>
#include <assay/text.hpp>
#include <cmath>
#include <ranges>

#include "config/suggest.hpp"

namespace assay::host {
namespace {

using Type = Parameter::Type;

bool is_path(const Parameter& parameter) { return parameter.type == Type::file || parameter.type == Type::table; }

/// Text that is no number stays text, which no numeric parameter allows.
Value number_of(const std::string& text) {
  // `5%` and `1,000` could each be meant in two ways.
  const bool plain = text.find_first_not_of("0123456789+-.eE") == std::string::npos;
  const auto number = plain ? parse_number(text, DecimalMark::point) : std::nullopt;
  if (!number) return text;
  return *number == std::floor(*number) && std::abs(*number) < 1e18 ? Value(static_cast<std::int64_t>(*number))
                                                                    : Value(*number);
}

Value flag_of(const std::string& text) {
  const std::string word = normalized(text, true);
  if (word == "true" || word == "yes") return true;
  return word == "false" || word == "no" ? Value(false) : Value(text);
}

Value texts_of(const Yaml& node) {
  Value::List texts;
  for (const Yaml& item : node.as_list()) texts.push_back(item.is_null() ? "null" : value_of(item));
  return texts;
}

Value numbers_by_column(const Yaml& node) {
  if (!node.is_map()) return value_of(node);
  Value::Map map;
  for (const Yaml& column : node.items) {
    Value::List numbers;
    for (const Yaml& item : column.as_list()) {
      const auto days = parse_moment(item.text);
      numbers.push_back(days ? *days : number_of(item.text));
    }
    map.emplace_back(column.key, std::move(numbers));
  }
  return map;
}

Value steps_of(const Yaml& node, const Parameter& parameter, const Reading& reading) {
  Value::List steps;
  for (const Step& step : read_chain(node, "\"" + parameter.name + "\"", reading).value_or(Chain()))
    steps.push_back(step.to_value());
  return steps;
}

Value typed(const Yaml& node, const Parameter& parameter, const Reading& reading) {
  if (node.is_null()) return parameter.default_value;
  if (parameter.type == Type::columns || parameter.type == Type::texts) return texts_of(node);
  if (parameter.type == Type::numbers_by_column) return numbers_by_column(node);
  if (parameter.type == Type::steps) return steps_of(node, parameter, reading);
  if (!node.is_scalar()) return value_of(node);
  if (parameter.type == Type::integer || parameter.type == Type::number) return number_of(node.text);
  if (is_path(parameter) && node.text != "-") return std::filesystem::absolute(reading.folder / node.text).string();
  return parameter.type == Type::flag ? flag_of(node.text) : node.text;
}

const Entry* find_entry(const std::string& name, std::size_t line, const std::vector<Kind>& kinds,
                        const Reading& reading) {
  const Entry* entry = reading.catalog.find(name);
  if (entry != nullptr && std::ranges::count(kinds, entry->kind) > 0) return entry;
  const std::string_view wanted = kinds.size() == 1 ? name_of(kinds[0]) : "algorithm";
  reading.problems.add(line, entry == nullptr ? fmt::format("there is no {} \"{}\"{}", wanted, name,
                                                            algorithm_suggestion(name, reading.catalog, kinds))
                                              : fmt::format("\"{}\" is of the kind {}, which does not belong here",
                                                            name, name_of(entry->kind)));
  return nullptr;
}

/// Returns whether all of them are right.
bool read_parameters(const Yaml& node, const Entry& entry, const Reading& reading, Value::Map& given) {
  std::vector<Parameter> declared = entry.description.parameters;
  declared.push_back(seed_parameter());

  bool right = true;
  for (const Yaml& item : node.items) {
    const auto parameter = std::ranges::find(declared, item.key, &Parameter::name);
    if (parameter == declared.end()) {
      reading.problems.add(item.line, fmt::format("\"{}\" has no parameter \"{}\"{}", entry.name(), item.key,
                                                  parameter_suggestion(item.key, declared)));
      right = false;
    } else if (!item.is_null()) {
      given.emplace_back(item.key, read_value(item, *parameter, reading));
      right = right && !given.back().second.is_null();
    }
  }
  return right;
}

}  // namespace

Parameter seed_parameter() {
  return integer("seed", {}, "Changes this step's random draws.").also_called({"random_state"});
}

Value read_value(const Yaml& node, const Parameter& parameter, const Reading& reading) {
  Value value = typed(node, parameter, reading);
  if (allows(parameter, value)) return value;
  std::string found = node.is_scalar() ? fmt::format(", not \"{}\"", node.text) : "";
  if (node.is_list() && parameter.type <= Type::text)
    found = "; to try several, write {each: [...]} or {best-of: [...]} in a pipeline";
  reading.problems.add(node.line, fmt::format("\"{}\" must be {}{}", parameter.name, expectation(parameter), found));
  return {};
}

Value read_setting(const Yaml& map, const Parameter& parameter, const Reading& reading) {
  const Yaml& node = map[parameter.name];
  const Value value = node.is_null() ? Value() : read_value(node, parameter, reading);
  return value.is_null() ? parameter.default_value : value;
}

void check_keys(const Yaml& node, const std::string& what, const std::vector<std::string>& keys, Problems& problems) {
  if (!node.is_map() && !node.is_null())
    return problems.add(node.line, fmt::format("{} must be a map with keys such as {}", what, short_list(keys, 20)));
  for (const Yaml& item : node.items) {
    if (std::ranges::count(keys, item.key) == 0)
      problems.add(item.line, fmt::format("{} has no key \"{}\"{}", what, item.key, suggestion(item.key, keys)));
  }
}

std::optional<Step> read_step(const Yaml& node, const std::vector<Kind>& kinds, const Reading& reading) {
  if (!node.is_scalar() && (!node.is_map() || node.items.empty())) {
    reading.problems.add(node.line, "a step is a name, or a name with parameters, as in `cart: {min-leaf: 5}`");
    return std::nullopt;
  }
  const Yaml settings = node.is_scalar() ? Yaml{.line = node.line, .key = node.text} : node.items[0];
  if (node.items.size() > 1) {
    const Yaml& extra = node.items[1];
    reading.problems.add(
        extra.line,
        reading.catalog.find(extra.key) != nullptr
            ? fmt::format("\"{}\" must be a step of its own; start it with \"- \"", extra.key)
            : fmt::format("\"{1}\" is level with its step \"{0}\"; indent it further, or write `{0}: {{{1}: {2}}}`",
                          settings.key, extra.key, extra.text));
    return std::nullopt;
  }
  const Entry* entry = find_entry(settings.key, settings.line, kinds, reading);
  if (entry == nullptr) return std::nullopt;
  if (!settings.is_null() && !settings.is_map()) {
    const auto& declared = entry->description.parameters;
    reading.problems.add(settings.line, fmt::format("parameters need their names, as in `{}: {{{}: ...}}`",
                                                    entry->name(), declared.empty() ? "seed" : declared[0].name));
    return std::nullopt;
  }
  Value::Map given;
  if (!read_parameters(settings, *entry, reading, given)) return std::nullopt;
  std::optional<Step> step;
  reading.problems.attempt(settings.line, [&] { step = make_step(*entry, given); });
  if (step) step->line = settings.line;
  return step;
}

Step make_step(const Entry& entry, const Value::Map& given) {
  Step step{&entry};
  Value::Map own;
  for (const auto& [name, value] : given) {
    if (name == "seed")
      step.seed = value.integer();
    else
      own.emplace_back(name, value);
  }
  for (const Parameter& parameter : entry.description.parameters) {
    if (parameter.is_required && Value(own)[parameter.name].is_null()) {
      throw Error(
          fmt::format("\"{}\" needs the parameter \"{}\": {}", entry.name(), parameter.name, expectation(parameter)));
    }
  }
  step.parameters = Parameters(entry.description.parameters, own);
  return step;
}

Chain chain_of(const Value& steps, const Catalog& catalog) {
  Problems problems("");
  const std::optional<Chain> chain = read_chain(yaml_of(steps), "the inner steps", {catalog, "", problems});
  problems.throw_if_any();
  return chain.value();
}

Chain with_inner_steps(const Step& step, const Catalog& catalog) {
  Chain all{step};
  for (const Parameter& parameter : step.entry->description.parameters) {
    if (parameter.type != Type::steps || !step.parameters.has(parameter.name)) continue;
    for (Step& inner : chain_of(step.parameters[parameter.name], catalog)) {
      inner.line = step.line;
      std::ranges::move(with_inner_steps(inner, catalog), std::back_inserter(all));
    }
  }
  return all;
}

Value Step::to_value() const {
  Value::Map values = parameters.values();
  std::erase_if(values, [](const auto& value) { return value.second.is_null(); });
  if (seed) values.emplace_back("seed", *seed);
  return Value::Map{{name(), std::move(values)}};
}

Step Step::for_task(const std::string& task) const {
  constexpr std::string_view placeholder = "{task}";
  Value::Map values = parameters.values();
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (!is_path(entry->description.parameters[i]) || values[i].second.is_null()) continue;
    std::string path = values[i].second.text();
    for (std::size_t at = path.find(placeholder); at != std::string::npos;
         at = path.find(placeholder, at + task.size())) {
      path.replace(at, placeholder.size(), task);
    }
    values[i].second = path;
  }
  return {entry, Parameters(entry->description.parameters, values), seed, line};
}

std::vector<std::string> columns_named_by(const Step& step) {
  std::vector<std::string> names;
  for (const Parameter& parameter : step.entry->description.parameters) {
    const Value& value = step.parameters[parameter.name];
    if (value.is_null()) continue;
    if (parameter.type == Type::column || parameter.type == Type::time) names.push_back(value.text());
    if (parameter.type == Type::columns) std::ranges::copy(value.texts(), std::back_inserter(names));
    if (parameter.type == Type::numbers_by_column)
      std::ranges::copy(std::views::keys(value.map()), std::back_inserter(names));
  }
  return names;
}

}  // namespace assay::host
