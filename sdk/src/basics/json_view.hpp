#pragma once

#include <simdjson.h>

#include <assay/util/value.hpp>
#include <optional>

namespace assay {

/// A part of a parsed JSON text, read as a `Value` is. A large model as values would take ten times the memory.
class JsonView {
 public:
  /// The view lasts as long as the parser. Throws an Error for a text that is no JSON.
  static JsonView parse(std::string_view json, simdjson::dom::parser& parser);

  JsonView() = default;
  JsonView(simdjson::dom::element element) : element_(element) {}

  bool is_null() const { return !element_ || element_->is_null(); }
  bool is_text() const { return element_ && element_->is_string(); }
  bool is_map() const { return element_ && element_->is_object(); }

  bool flag() const { return as<bool>("true or false"); }
  std::int64_t integer() const { return as<std::int64_t>("a whole number"); }
  double number() const { return as<double>("a number"); }
  std::string text() const { return std::string(as<std::string_view>("text")); }
  simdjson::dom::array list() const { return as<simdjson::dom::array>("a list"); }
  /// The entry of a map, or null when it has none.
  JsonView operator[](std::string_view key) const {
    const auto entry = as<simdjson::dom::object>("a map")[key];
    return entry.error() == simdjson::SUCCESS ? JsonView(entry.value_unsafe()) : JsonView();
  }

  Value copy() const;

 private:
  [[noreturn]] static void fail(const char* expected);

  template <class T>
  T as(const char* what) const {
    T found{};
    if (!element_ || element_->get(found) != simdjson::SUCCESS) fail(what);
    return found;
  }

  std::optional<simdjson::dom::element> element_;
};

}  // namespace assay
