#include "dialect.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <assay/cells.hpp>
#include <assay/text.hpp>
#include <set>

#include "common.hpp"

namespace deploy {

using namespace assay;

namespace {

std::string doubled(const std::string& text, std::string_view marks) {
  std::string result;
  for (const char byte : text) result.append(marks.find(byte) == std::string_view::npos ? 1 : 2, byte);
  return result;
}

bool has_distinct_plain_spellings(const Variable& variable) {
  std::set<std::string> plain;
  return std::ranges::all_of(variable.levels,
                             [&](const std::string& level) { return plain.insert(plain_spelling(level)).second; });
}

bool has_plain_numbers(const Variable& variable) {
  return has_distinct_plain_spellings(variable) && std::ranges::any_of(variable.levels, [](const std::string& level) {
           return plain_spelling(level).find_first_not_of("-.0123456789") == std::string::npos;
         });
}

}  // namespace

Model with_database_spellings(Model model) {
  for (auto& column : model.columns) {
    if (!has_plain_numbers(*column)) continue;
    Variable variable = *column;
    for (Code code = 0; code < variable.levels.size(); ++code) {
      const std::string plain = plain_spelling(variable.levels[code]);
      for (const std::string& text : {plain, plain == "1" ? "true" : (plain == "0" ? "false" : plain)}) {
        const std::pair spelling(text, code);
        std::vector<std::pair<std::string, Code>>& known = variable.notation.spellings;
        if (text != variable.levels[code] && (known.empty() || known.back() != spelling)) known.push_back(spelling);
      }
    }
    column = std::make_shared<Variable>(std::move(variable));
  }
  return model;
}

Dialect::Dialect(const std::string& name)
    : kind_(name == "sqlite" ? sqlite : (name == "postgresql" ? postgresql : (name == "mysql" ? mysql : sqlserver))) {}

std::string Dialect::pick(const std::array<const char*, 4>& patterns, const std::string& argument) const {
  return fmt::format(fmt::runtime(patterns.at(kind_)), argument);
}

std::string Dialect::name(const std::string& identifier) const {
  return pick({"\"{}\"", "\"{}\"", "[{}]", "`{}`"}, doubled(identifier, pick({"\"", "\"", "]", "`"}, "")));
}

/// What a backslash means in a plain literal depends on the server's settings in PostgreSQL and MySQL.
std::string Dialect::text(const std::string& value) const {
  const bool has_backslash = value.find('\\') != std::string::npos;
  if (has_backslash && kind_ == postgresql) return "E'" + doubled(value, "'\\") + "'";
  if (!has_backslash || kind_ != mysql) return pick({"'{}'", "'{}'", "N'{}'", "_utf8mb4'{}'"}, doubled(value, "'"));
  std::string digits;
  for (const char byte : value) digits += fmt::format("{:02X}", static_cast<unsigned char>(byte));
  return "_utf8mb4 X'" + digits + "'";
}

std::string Dialect::number(double value) const {
  std::string digits = exact_text(value == -infinity ? ruled_out : value);
  const bool is_exact = digits.find_first_of(kind_ >= sqlserver ? "e" : ".e") == std::string::npos;
  return is_exact ? digits + (kind_ >= sqlserver ? "e0" : ".0") : digits;
}

std::string Dialect::as_double(const std::string& expression) const {
  return pick({"CAST({} AS REAL)", "CAST({} AS DOUBLE PRECISION)", "CAST({} AS FLOAT)", "CAST({} AS DOUBLE)"},
              expression);
}

std::string Dialect::greatest(const std::vector<std::string>& expressions) const {
  constexpr std::ptrdiff_t most_arguments = 100;
  if (expressions.size() == 1) return expressions[0];
  if (kind_ == sqlite && std::ssize(expressions) > most_arguments) {
    return greatest({greatest({expressions.begin(), expressions.begin() + most_arguments}),
                     greatest({expressions.begin() + most_arguments, expressions.end()})});
  }
  return pick({"MAX({})", "GREATEST({})", "(SELECT MAX(v) FROM (VALUES ({})) AS every(v))", "GREATEST({})"},
              join(expressions, kind_ == sqlserver ? "), (" : ", "));
}

const char* Dialect::fence() const {
  return std::array{" LIMIT -1 OFFSET 0", " OFFSET 0", "", " LIMIT 18446744073709551615"}.at(kind_);
}

std::string Dialect::category(const std::string& cell, const Variable& variable) const {
  std::string text =
      pick({"TRIM({}, CHAR(32, 9, 10, 13, 160))", "BTRIM(CAST({} AS TEXT), E' \\t\\n\\r\\u00A0')",
            "TRIM(NCHAR(32) + NCHAR(9) + NCHAR(10) + NCHAR(13) + NCHAR(160) FROM CAST({} AS NVARCHAR(4000)))",
            "REGEXP_REPLACE(CONVERT({} USING utf8mb4), '^[[:space:]]+|[[:space:]]+$', '')"},
           cell);
  if (has_plain_numbers(variable)) {
    // Drops the zeros of 2.0 and then its point, with functions that all four databases have.
    const std::string plain = fmt::format(
        "REPLACE(RTRIM(REPLACE(REPLACE(RTRIM(REPLACE({}, '0', ' ')), ' ', '0'), '.', ' ')), ' ', '.')", text);
    text = fmt::format("(CASE WHEN {0} LIKE '%.%0' THEN {1} ELSE {0} END)", text, plain);
  }
  return text + " COLLATE " + pick({"BINARY", "\"C\"", "Latin1_General_100_BIN2", "utf8mb4_bin"}, "");
}

std::string Dialect::cleaned(const std::string& cell, const Variable& variable) const {
  std::vector<std::string> listed;
  if (variable.type != Type::numeric) {
    const std::string value = category(cell, variable);
    // An unknown value has no place in an order.
    const bool ordered = variable.type == Type::ordered;
    for (const std::string& spelling : ordered ? listed_texts({}, variable) : missing_texts(variable))
      listed.push_back(text(spelling));
    return fmt::format("CASE WHEN {0} {1} ({2}) THEN {0} END", value, ordered ? "IN" : "NOT IN", join(listed, ", "));
  }
  // SQLite lets a column of numbers hold text such as NA, which a cast would make 0.
  std::string value =
      kind_ == sqlite
          ? fmt::format(
                "CASE WHEN {0} GLOB '*[0-9]*' AND TRIM({0}) NOT GLOB '*[^0-9eE.+-]*' THEN CAST({0} AS REAL) END", cell)
          : as_double(cell);
  if (variable.is_date) {
    value = as_double(pick({"strftime('%s', {})", "EXTRACT(EPOCH FROM {})", "DATEDIFF_BIG(second, '19700101', {})",
                            "TIMESTAMPDIFF(SECOND, '1970-01-01', {})"},
                           cell)) +
            " / 86400";
  }
  for (const double code : missing_codes(variable)) listed.push_back(number(code));
  return listed.empty() ? value : fmt::format("CASE WHEN {0} NOT IN ({1}) THEN {0} END", value, join(listed, ", "));
}

}  // namespace deploy
