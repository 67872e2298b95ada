#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <assay/description.hpp>
#include <assay/error.hpp>
#include <assay/text.hpp>
#include <cmath>

namespace assay {
namespace {

std::string range_words(const Parameter& parameter) {
  if (!parameter.minimum) return "";
  const std::string low = exact_text(*parameter.minimum);
  if (!parameter.maximum) return " of at least " + low;
  const std::string high = exact_text(*parameter.maximum);
  return parameter.open_bounds ? fmt::format(" above {} and below {}", low, high)
                               : fmt::format(" from {} to {}", low, high);
}

bool in_range(const Parameter& parameter, double number) {
  const double low = parameter.minimum.value_or(-infinity);
  const double high = parameter.maximum.value_or(infinity);
  if (!std::isfinite(number)) return false;
  return parameter.open_bounds ? low < number && number < high : low <= number && number <= high;
}

bool is_text(const Value& value) { return value.type() == Value::Type::text; }

bool is_list_of(const Value& value, bool (*accepts)(const Value&)) {
  return value.type() == Value::Type::list && std::ranges::all_of(value.list(), accepts);
}

}  // namespace

Parameter Parameter::at_least(double bound) const {
  Parameter bounded = *this;
  bounded.minimum = bound;
  return bounded;
}

Parameter Parameter::between(double low, double high) const {
  Parameter bounded = at_least(low);
  bounded.maximum = high;
  return bounded;
}

Parameter Parameter::strictly_between(double low, double high) const {
  Parameter bounded = between(low, high);
  bounded.open_bounds = true;
  return bounded;
}

Parameter Parameter::required(Value for_checks) const {
  Parameter needed = *this;
  needed.example = std::move(for_checks);
  needed.is_required = true;
  return needed;
}

Parameter Parameter::also_called(std::vector<std::string> names) const {
  Parameter known = *this;
  known.aliases = std::move(names);
  return known;
}

Parameter steps(std::string name, const std::vector<std::string>& algorithms, std::string help) {
  return {std::move(name), Parameter::Type::steps, algorithms, std::move(help)};
}

Parameter integer(std::string name, Value default_value, std::string help) {
  return {std::move(name), Parameter::Type::integer, std::move(default_value), std::move(help)};
}

Parameter number(std::string name, Value default_value, std::string help) {
  return {std::move(name), Parameter::Type::number, std::move(default_value), std::move(help)};
}

Parameter flag(std::string name, bool default_value, std::string help) {
  return {std::move(name), Parameter::Type::flag, default_value, std::move(help)};
}

Parameter text(std::string name, Value default_value, std::string help) {
  return {std::move(name), Parameter::Type::text, std::move(default_value), std::move(help)};
}

Parameter choice(std::string name, std::vector<std::string> choices, std::string help) {
  Parameter result = text(std::move(name), choices.at(0), std::move(help));
  result.choices = std::move(choices);
  return result;
}

Parameter parameter(std::string name, Parameter::Type type, std::string help) {
  return {std::move(name), type, {}, std::move(help)};
}

std::string expectation(const Parameter& parameter) {
  switch (parameter.type) {
    case Parameter::Type::integer: return "a whole number" + range_words(parameter);
    case Parameter::Type::number: return "a number" + range_words(parameter);
    case Parameter::Type::flag: return "true or false";
    case Parameter::Type::file:
    case Parameter::Type::table: return "a file";
    case Parameter::Type::time:
    case Parameter::Type::column: return "a column";
    case Parameter::Type::columns: return "a list of columns or globs";
    case Parameter::Type::texts: return "a list of texts";
    case Parameter::Type::numbers_by_column: return "a map from columns to lists of numbers or dates";
    case Parameter::Type::formulas: return "a map from names to expressions";
    case Parameter::Type::steps: return "a list of steps";
    case Parameter::Type::text: break;
  }
  return parameter.choices.empty() ? "text" : "one of " + join(parameter.choices, ", ");
}

bool allows(const Parameter& parameter, const Value& value) {
  if (value.is_null()) return !parameter.is_required && parameter.default_value.is_null();
  switch (parameter.type) {
    case Parameter::Type::integer: return value.type() == Value::Type::integer && in_range(parameter, value.number());
    case Parameter::Type::number: return value.is_number() && in_range(parameter, value.number());
    case Parameter::Type::flag: return value.type() == Value::Type::flag;
    case Parameter::Type::columns:
    case Parameter::Type::texts: return is_list_of(value, is_text);
    case Parameter::Type::numbers_by_column:
      return value.type() == Value::Type::map && std::ranges::all_of(value.map(), [](const auto& entry) {
               return is_list_of(entry.second, [](const Value& item) { return item.is_number(); });
             });
    case Parameter::Type::formulas:
      return value.type() == Value::Type::map &&
             std::ranges::all_of(value.map(), [](const auto& entry) { return is_text(entry.second); });
    case Parameter::Type::steps: return value.type() == Value::Type::list;
    default:
      return is_text(value) && (parameter.choices.empty() || std::ranges::count(parameter.choices, value.text()) > 0);
  }
}

Parameters::Parameters(const std::vector<Parameter>& declared, const Value::Map& given) {
  for (const auto& entry : given) {
    if (std::ranges::count(declared, entry.first, &Parameter::name) == 0) {
      throw Error(fmt::format("there is no parameter \"{}\"", entry.first));
    }
  }
  for (const Parameter& parameter : declared) {
    const auto found = std::ranges::find(given, parameter.name, &Value::Map::value_type::first);
    const Value& value = found == given.end() ? parameter.default_value : found->second;
    if (!allows(parameter, value)) {
      throw Error(fmt::format("\"{}\" must be {}", parameter.name, expectation(parameter)));
    }
    values_.emplace_back(parameter.name, value);
  }
}

const Value& Parameters::operator[](std::string_view name) const {
  for (const auto& [key, value] : values_) {
    if (key == name) return value;
  }
  throw Error(fmt::format("the algorithm reads the parameter \"{}\", which it does not declare", name));
}

std::optional<double> Parameters::optional_number(std::string_view name) const {
  return has(name) ? std::optional(number(name)) : std::nullopt;
}

std::string_view name_of(Kind kind) {
  constexpr std::array names{"reader", "transform", "trainer", "pruner", "resampler", "metric", "exporter"};
  return names.at(static_cast<std::size_t>(kind));
}

std::string_view name_of(Task task) { return task == Task::classification ? "classification" : "regression"; }

std::string_view name_of(Form form) {
  constexpr std::array names{"tree", "sum of terms", "rule set", "forest", "opaque model", "ensemble"};
  return names.at(static_cast<std::size_t>(form));
}

}  // namespace assay
