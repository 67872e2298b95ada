#pragma once

#include <assay/data/variable.hpp>
#include <assay/util/value.hpp>
#include <functional>
#include <optional>
#include <span>

// Numbers, dates and names as text.
namespace assay {

/// The shortest text that reads back as the same number.
std::string exact_text(double number);
void append_exact_text(double number, std::string& text);
/// For reading: about `digits` significant digits, but whole numbers in full.
std::string rounded_text(double number, int digits = 4);
/// The number with so many significant digits.
double rounded(double number, int digits);
/// `2024-03-01`, with the time when it is not midnight.
std::string date_text(double days);
/// The same, or `2024-03` or `08:30`.
std::string date_text(double days, Calendar calendar);
/// A p-value, which is never printed as 0.
std::string p_text(double p, int digits = 2);
/// A number, date or category as the column shows it.
std::string cell_text(double cell, const Variable& variable);

std::string_view trimmed(std::string_view text);
/// Unicode's composed form, with the case folded on request. The text must be valid UTF-8.
std::string normalized(std::string_view text, bool fold_case);
/// The length of the longest start of `bytes` that is valid UTF-8.
std::size_t valid_utf8_length(std::string_view bytes);
/// The columns that the text takes in a terminal.
std::size_t display_width(std::string_view text);
/// With control characters, which could drive a terminal, written as escapes such as `\x1b`.
std::string printable(std::string_view text);

/// As text or an attribute in HTML or XML.
std::string markup_text(std::string_view text);
/// Whether the name is the pattern or fits it as a glob, ignoring case and outer spaces.
bool name_matches(const std::string& pattern, const std::string& name);
/// The names equal to the pattern or, if there is none, those that match it.
std::vector<std::size_t> find_names(const std::string& pattern, std::span<const std::string> names);

/// The end of a message about an unknown name: `; did you mean "x"?`, or the names that there are.
std::string suggestion(const std::string& unknown, const std::vector<std::string>& names);
/// Without case and separators, so that `minLeaf` and `min_leaf` are `min-leaf`.
std::string bare_name(const std::string& name);

std::string join(std::span<const std::string> parts, std::string_view separator);
/// "1 row", "2 rows".
std::string counted(std::size_t count, std::string_view one, std::string_view many = {});
/// The first few names, and how many more there are.
std::string short_list(std::span<const std::string> names, std::size_t most = 8);

/// Breaks long lines at spaces, and indents what follows.
std::string wrapped(std::string_view text, std::size_t width);
/// How a table's numbers are written, by column.
using NumberText = std::function<std::string(std::size_t column, double number)>;
/// Lines in aligned columns. A column is set flush right unless it holds text below the first line. A cell wider than
/// `widest` pads no other.
std::string grid_text(const std::vector<Value::List>& lines, std::string_view indent = "",
                      const NumberText& number_text = {}, std::size_t widest = 80);

}  // namespace assay
