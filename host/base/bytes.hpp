// Plain data as bytes, for another process of the same program.
#pragma once

#include <assay/util/value.hpp>
#include <cereal/archives/binary.hpp>
#include <cereal/types/map.hpp>
#include <cereal/types/optional.hpp>
#include <cereal/types/string.hpp>
#include <cereal/types/utility.hpp>
#include <cereal/types/vector.hpp>
#include <concepts>
#include <sstream>

namespace assay {

/// Not for all that converts to a Value.
template <class Archive, std::same_as<Value> Exact>
std::string save_minimal(const Archive& /*archive*/, const Exact& value) {
  return to_json(Value::List{value});
}

template <class Archive>
void load_minimal(const Archive& /*archive*/, Value& value, const std::string& json) {
  value = parse_json(json).list().at(0);
}

namespace host {

template <class... Parts>
std::string serialized(const Parts&... parts) {
  std::ostringstream stream;
  cereal::BinaryOutputArchive archive(stream);
  archive(parts...);
  return std::move(stream).str();
}

template <class... Parts>
void deserialize(const std::string& bytes, Parts&... parts) {
  std::istringstream stream(bytes);
  cereal::BinaryInputArchive archive(stream);
  archive(parts...);
}

}  // namespace host
}  // namespace assay
