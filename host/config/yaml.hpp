#pragma once

#include <assay/util/value.hpp>
#include <string>
#include <vector>

#include "config/problems.hpp"

namespace assay::host {

/// A YAML node with its line, and with aliases and `<<` resolved. A scalar stays text until its use says
/// what it is, so that a class can be called `no` or `010`.
struct Yaml {
  enum class Shape : std::uint8_t { null, scalar, list, map };

  Shape shape = Shape::null;
  std::size_t line = 0;
  std::string text;
  std::vector<Yaml> items;  ///< Of a list, or the values of a map.
  std::string key;          ///< Its own key, in a map.

  bool is_null() const { return shape == Shape::null; }
  bool is_scalar() const { return shape == Shape::scalar; }
  bool is_list() const { return shape == Shape::list; }
  bool is_map() const { return shape == Shape::map; }
  /// A map's value, or a null node.
  const Yaml& operator[](std::string_view name) const;
  /// A list's items, nothing for null, and any other node as the one item.
  std::vector<Yaml> as_list() const;
  /// Adds or replaces a map's value.
  void set(const std::string& name, Yaml value);
};

/// Throws an Error for a text that is no YAML or is past a limit; repeated keys go to `problems`.
Yaml parse_yaml(std::string_view text, Problems& problems);

Yaml yaml_of(const Value& value);
/// With scalars as texts.
Value value_of(const Yaml& node);
std::string to_yaml(const Value& value);

}  // namespace assay::host
