#include <assay/error.hpp>
#include <assay/util/value.hpp>

namespace assay {
namespace {

template <class T, class Content>
const T& expect(const Content& content, const char* what) {
  if (const T* found = std::get_if<T>(&content)) return *found;
  throw Error(std::string("expected ") + what);
}

}  // namespace

Value::Value() = default;
Value::Value(bool flag) : content_(flag) {}
Value::Value(std::int64_t integer) : content_(integer) {}
Value::Value(double number) : content_(number) {}
Value::Value(std::string text) : content_(std::move(text)) {}
Value::Value(const char* text) : content_(std::string(text)) {}
Value::Value(List list) : content_(std::move(list)) {}
Value::Value(Map map) : content_(std::move(map)) {}
Value::Value(const Value& other) = default;
Value::Value(Value&& other) noexcept = default;
Value& Value::operator=(const Value& other) = default;
Value& Value::operator=(Value&& other) noexcept = default;
Value::~Value() = default;

bool Value::flag() const { return expect<bool>(content_, "true or false"); }
std::int64_t Value::integer() const { return expect<std::int64_t>(content_, "a whole number"); }
const std::string& Value::text() const { return expect<std::string>(content_, "text"); }
const Value::List& Value::list() const { return expect<List>(content_, "a list"); }
const Value::Map& Value::map() const { return expect<Map>(content_, "a map"); }

double Value::number() const {
  return type() == Type::integer ? static_cast<double>(integer()) : expect<double>(content_, "a number");
}

std::vector<std::string> Value::texts() const {
  std::vector<std::string> result;
  for (const Value& item : list()) result.push_back(item.text());
  return result;
}

const Value& Value::operator[](std::string_view key) const {
  static const Value null;
  for (const auto& [name, value] : map()) {
    if (name == key) return value;
  }
  return null;
}

}  // namespace assay
