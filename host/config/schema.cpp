#include "config/schema.hpp"

#include "config/keys.hpp"
#include "config/steps.hpp"

namespace assay::host {
namespace {

using Map = Value::Map;
using List = Value::List;

Map closed_object(Map properties) {
  return {{"type", "object"}, {"properties", std::move(properties)}, {"additionalProperties", false}};
}

Map type_schema(const Parameter& parameter) {
  using Type = Parameter::Type;
  if (!parameter.choices.empty()) return {{"enum", parameter.choices}};
  if (parameter.type == Type::flag) return {{"type", "boolean"}};
  if (parameter.type == Type::steps) return {{"$ref", "#/definitions/steps"}};
  if (parameter.type == Type::numbers_by_column || parameter.type == Type::formulas) return {{"type", "object"}};
  if (parameter.type != Type::integer && parameter.type != Type::number) {
    List types{"string", "number", "boolean"};
    if (parameter.type == Type::columns || parameter.type == Type::texts) types.emplace_back("array");
    return {{"type", types}};
  }
  Map schema{{"type", parameter.type == Type::integer ? "integer" : "number"}};
  if (parameter.minimum)
    schema.emplace_back(parameter.open_bounds ? "exclusiveMinimum" : "minimum", *parameter.minimum);
  if (parameter.maximum)
    schema.emplace_back(parameter.open_bounds ? "exclusiveMaximum" : "maximum", *parameter.maximum);
  return schema;
}

Map described(Map schema, const Parameter& parameter) {
  schema.emplace_back("description", parameter.help);
  if (!parameter.default_value.is_null()) schema.emplace_back("default", parameter.default_value);
  return schema;
}

Map choice_of(const Map& option) {
  const Map options{{"type", "array"}, {"minItems", 1}, {"items", option}};
  return closed_object({{"each", options}, {"best-of", options}});
}

Map keys_schema(const std::vector<Key>& keys) {
  Map properties;
  for (const auto& [parameter, schema] : keys) {
    properties.emplace_back(parameter.name,
                            described(schema.empty() ? type_schema(parameter) : parse_json(schema).map(), parameter));
  }
  return closed_object(std::move(properties));
}

/// A name alone, and a name with parameters.
List step_schemas(const Catalog& catalog, const std::vector<Kind>& kinds, bool in_pipeline) {
  Map steps;
  for (const std::string& name : catalog.names(kinds)) {
    const Description& description = catalog.find(name)->description;
    std::vector<Parameter> parameters = description.parameters;
    parameters.push_back(seed_parameter());
    Map properties;
    for (const Parameter& parameter : parameters) {
      const Map plain = type_schema(parameter);
      properties.emplace_back(
          parameter.name, described(in_pipeline ? Map{{"anyOf", List{plain, choice_of(plain)}}} : plain, parameter));
    }
    steps.emplace_back(name, Map{{"description", description.summary},
                                 {"anyOf", List{closed_object(std::move(properties)), Map{{"type", "null"}}}}});
  }
  Map with_parameters = closed_object(std::move(steps));
  with_parameters.emplace_back("maxProperties", 1);
  return {Map{{"enum", catalog.names(kinds)}}, with_parameters};
}

}  // namespace

Value experiment_schema(const Catalog& catalog) {
  const Map any_steps{{"$ref", "#/definitions/steps"}};
  List steps = step_schemas(catalog, {Kind::transform, Kind::trainer, Kind::pruner}, true);
  steps.insert(steps.end(),
               {Map{{"const", "skip"}}, choice_of(any_steps), Map{{"type", "array"}, {"items", any_steps}}});
  Map definitions{{"data", keys_schema(data_keys())},
                  {"evaluate", keys_schema(evaluate_keys())},
                  {"report", keys_schema(report_keys())},
                  {"steps", Map{{"anyOf", steps}}}};
  for (const Kind kind : {Kind::reader, Kind::resampler, Kind::metric}) {
    definitions.emplace_back(name_of(kind), Map{{"anyOf", step_schemas(catalog, {kind}, false)}});
  }
  Map schema{{"$schema", "http://json-schema.org/draft-07/schema#"},
             {"title", "An assay experiment"},
             {"required", List{"data", "pipelines"}}};
  for (auto& entry : keys_schema(top_keys())) schema.push_back(std::move(entry));
  schema.emplace_back("definitions", std::move(definitions));
  return schema;
}

}  // namespace assay::host
