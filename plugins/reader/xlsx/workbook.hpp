// What the sheets of an xlsx file share.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "archive.hpp"

namespace csv {

std::size_t index_of(std::string_view text);
/// Whether an attribute of XML's boolean type is true.
bool is_set(const std::string& attribute);
/// Without the escapes such as `_x0009_` in which a workbook keeps control characters. Line breaks lose their CR.
std::string unescaped(std::string_view text);

/// What a cell's number format says of its meaning.
struct Style {
  bool is_date = false;
  bool is_time = false;
  std::string unit;        ///< A percent or currency sign.
  std::size_t digits = 0;  ///< Of a code that is shown with leading zeros.
};

/// Gathers a string's runs, without its phonetic guides.
struct Runs {
  std::string text;
  bool is_guide = false;

  void follow(const Element& element);
};

struct Workbook {
  std::vector<std::string> names;
  std::vector<std::string> parts;
  std::vector<std::string> strings;
  std::vector<Style> styles;
  std::optional<std::size_t> first_visible;
  bool counts_from_1904 = false;
  bool awaits_calculation = false;

  explicit Workbook(const Archive& archive);
  /// A stored number as the sheet shows it and saves it as CSV, but with all its digits.
  std::string number_text(std::string_view stored, std::size_t style_index) const;
};

}  // namespace csv
