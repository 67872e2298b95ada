#include <assay/error.hpp>
#include <assay/util/value.hpp>
#include <nlohmann/json.hpp>

#include "json_view.hpp"

namespace assay {
namespace {

using Json = nlohmann::ordered_json;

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

}  // namespace

std::string to_json(const Value& value, int indent) {
  return json_of(value).dump(indent, ' ', false, Json::error_handler_t::replace);
}

JsonView JsonView::parse(std::string_view json, simdjson::dom::parser& parser) {
  constexpr std::size_t deepest = 64;
  simdjson::dom::element root;
  simdjson::error_code error = parser.allocate(json.size(), deepest);
  if (error == simdjson::SUCCESS) error = parser.parse(json.empty() ? "" : json.data(), json.size()).get(root);
  if (error != simdjson::SUCCESS)
    throw Error(std::string("not valid JSON, or cut short: ") + simdjson::error_message(error));
  return root;
}

void JsonView::fail(const char* expected) { throw Error(std::string("expected ") + expected); }

Value JsonView::copy() const {
  if (!element_ || element_->is_null()) return {};
  if (element_->is_bool()) return flag();
  if (element_->is_int64()) return integer();
  if (element_->is_number()) return number();
  if (element_->is_string()) return text();
  if (element_->is_array()) {
    Value::List items;
    for (const JsonView item : list()) items.push_back(item.copy());
    return items;
  }
  Value::Map entries;
  for (const auto& [key, entry] : as<simdjson::dom::object>("a map")) entries.emplace_back(key, JsonView(entry).copy());
  return entries;
}

Value parse_json(std::string_view json) {
  simdjson::dom::parser parser;
  return JsonView::parse(json, parser).copy();
}

}  // namespace assay
