#pragma once

#include <concepts>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

namespace assay {

/// What JSON and YAML can hold. Asking for the wrong type throws an Error.
class Value {
 public:
  using List = std::vector<Value>;
  using Map = std::vector<std::pair<std::string, Value>>;  ///< Keeps the order of its keys.
  enum class Type : std::uint8_t { null, flag, integer, number, text, list, map };

  Value();
  Value(bool flag);
  Value(std::int64_t integer);
  template <std::integral T>
  Value(T integer) : Value(static_cast<std::int64_t>(integer)) {}
  Value(double number);
  Value(std::string text);
  Value(const char* text);
  Value(List list);
  Value(Map map);
  template <class T>
  Value(const std::vector<T>& items) : Value(List(items.begin(), items.end())) {}

  // Defined out of line: every plugin would otherwise compile them again.
  Value(const Value& other);
  Value(Value&& other) noexcept;
  Value& operator=(const Value& other);
  Value& operator=(Value&& other) noexcept;
  ~Value();

  Type type() const { return static_cast<Type>(content_.index()); }
  bool is_null() const { return type() == Type::null; }
  bool is_number() const { return type() == Type::integer || type() == Type::number; }

  bool flag() const;
  std::int64_t integer() const;
  double number() const;  ///< Also of an integer.
  const std::string& text() const;
  const List& list() const;
  const Map& map() const;
  std::vector<std::string> texts() const;

  /// The entry of a map, or null when it has none.
  const Value& operator[](std::string_view key) const;

 private:
  std::variant<std::monostate, bool, std::int64_t, double, std::string, List, Map> content_;
};

/// Numbers keep every digit; those that are not finite become null. A negative indent gives one line.
std::string to_json(const Value& value, int indent = -1);
Value parse_json(std::string_view json);

}  // namespace assay
