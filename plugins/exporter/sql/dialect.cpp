#include "dialect.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <assay/error.hpp>
#include <assay/text.hpp>
#include <regex>

namespace deploy {

using namespace assay;

namespace {

std::string doubled(const std::string& text, std::string_view marks) {
  std::string result;
  for (const char byte : text) result.append(marks.find(byte) == std::string_view::npos ? 1 : 2, byte);
  return result;
}

/// Its names, numbers and texts, but for the words of SQL, which are in capitals.
std::size_t count_operands(std::string_view sql) {
  std::size_t count = 0;
  for (std::size_t at = 0; at < sql.size();) {
    const char first = sql[at];
    if (first == '[' || first == '\'') {
      const char closing = first == '[' ? ']' : '\'';
      do {
        at = std::min(sql.find(closing, at + 1), sql.size() - 1) + 1;
      } while (at < sql.size() && sql[at] == closing);
      ++count;
      continue;
    }
    count += (first >= '0' && first <= '9') || (first >= 'a' && first <= 'z') ? 1 : 0;
    at = std::max(at + 1, std::min(sql.find_first_of(" \n(),[']", at), sql.size()));
  }
  return count;
}

}  // namespace

Dialect::Dialect(const std::string& name)
    : kind_(name == "sqlite" ? sqlite : (name == "postgresql" ? postgresql : (name == "mysql" ? mysql : sqlserver))) {}

std::string Dialect::pick(const std::array<const char*, 4>& patterns, const std::string& argument) const {
  return fmt::format(fmt::runtime(patterns.at(kind_)), argument);
}

std::string Dialect::name(const std::string& identifier) const {
  return pick({"\"{}\"", "\"{}\"", "[{}]", "`{}`"}, doubled(identifier, pick({"\"", "\"", "]", "`"}, "")));
}

std::string Dialect::table(const std::string& path) const {
  static const std::regex part(
      R"re(\[((?:[^\]]|\]\])*)\](?=\.|$)|"((?:[^"]|"")*)"(?=\.|$)|`((?:[^`]|``)*)`(?=\.|$)|([^.]+))re");
  constexpr std::array closing_marks{"]", "\"", "`"};
  std::vector<std::string> parts;
  for (auto match = std::sregex_iterator(path.begin(), path.end(), part); match != std::sregex_iterator(); ++match) {
    std::string identifier = match->str();
    for (std::size_t i = 0; i < closing_marks.size(); ++i) {
      if ((*match)[i + 1].matched)
        identifier = std::regex_replace(match->str(i + 1), std::regex(fmt::format("[\\{0}]{{2}}", closing_marks.at(i))),
                                        closing_marks.at(i));
    }
    parts.push_back(name(identifier));
  }
  return join(parts, ".");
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

std::string Dialect::texts(const std::vector<std::string>& values) const {
  std::vector<std::string> literals(values.size());
  std::ranges::transform(values, literals.begin(), [this](const std::string& value) { return text(value); });
  return join(literals, ", ");
}

std::string Dialect::number(double value) const {
  std::string digits = exact_text(value == -infinity ? ruled_out : value);
  const bool is_exact = digits.find_first_of(kind_ >= sqlserver ? "e" : ".e") == std::string::npos;
  return is_exact ? digits + (kind_ >= sqlserver ? "e0" : ".0") : digits;
}

std::string Dialect::exactly(const std::string& text) const {
  return text +
         pick({" COLLATE BINARY", " COLLATE \"C\"", " COLLATE Latin1_General_100_BIN2", " COLLATE utf8mb4_bin"}, "");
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

void Dialect::check_size(const std::string& expression) const {
  constexpr std::size_t most_in_sqlserver = 65'535;
  if (kind_ != sqlserver || count_operands(expression) <= most_in_sqlserver) return;
  throw Error(fmt::format(
      "the query needs {} names and constants in one expression, and SQL Server's limit is {}; export a smaller model",
      count_operands(expression), most_in_sqlserver));
}

}  // namespace deploy
