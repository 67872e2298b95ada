#include <assay/error.hpp>
#include <assay/value.hpp>
#include <limits>
#include <nlohmann/json.hpp>

namespace assay {
namespace {

using Json = nlohmann::ordered_json;
constexpr int deepest = 64;

Json json_of(const Value& value) {
  switch (value.type()) {
    case Value::Type::null: return nullptr;
    case Value::Type::flag: return value.flag();
    case Value::Type::integer: return value.integer();
    case Value::Type::number: return value.number();
    case Value::Type::text: return value.text();
    case Value::Type::list: {
      Json::array_t items;
      for (const Value& item : value.list()) items.push_back(json_of(item));
      return items;
    }
    case Value::Type::map: break;
  }
  Json::object_t entries;
  entries.reserve(value.map().size());
  for (const auto& [key, entry] : value.map()) entries.emplace_back(key, json_of(entry));
  return entries;
}

Value value_of(const nlohmann::json& json, int depth) {
  if (depth > deepest) throw Error("the JSON is nested too deeply");
  if (json.is_boolean()) return json.get<bool>();
  if (json.is_number_unsigned() && json > std::numeric_limits<std::int64_t>::max()) return json.get<double>();
  if (json.is_number_integer()) return json.get<std::int64_t>();
  if (json.is_number()) return json.get<double>();
  if (json.is_string()) return json.get<std::string>();
  if (json.is_array()) {
    Value::List items;
    for (const auto& item : json) items.push_back(value_of(item, depth + 1));
    return items;
  }
  if (!json.is_object()) return {};
  Value::Map entries;
  for (const auto& [key, entry] : json.items()) entries.emplace_back(key, value_of(entry, depth + 1));
  return entries;
}

}  // namespace

std::string to_json(const Value& value, int indent) {
  return json_of(value).dump(indent, ' ', false, Json::error_handler_t::replace);
}

Value parse_json(std::string_view json) {
  try {
    // Not the ordered kind, which copies its entries recursively and would overflow the stack on deep input.
    return value_of(nlohmann::json::parse(json), 0);
  } catch (const Json::exception& error) {
    const std::string message = error.what();
    throw Error("not valid JSON, or cut short: " + message.substr(message.find(']') + 2));
  }
}

}  // namespace assay
