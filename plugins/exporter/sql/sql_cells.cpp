#include "sql_cells.hpp"

#include <fmt/format.h>

#include <assay/kit/exports.hpp>
#include <assay/text.hpp>

namespace deploy {
namespace {

using namespace assay;
using Texts = std::vector<std::string>;

/// SQL Server's CAST keeps six digits of a float. Style 3 keeps all, and changes no other type's text but a date's.
std::string sqlserver_text(const std::string& cell) {
  return fmt::format(
      "CASE WHEN CONVERT(NVARCHAR(4000), {0}, 3) LIKE '%[0-9].________________e[+-][0-9][0-9][0-9]' "
      "THEN FORMAT(CAST(CONVERT(NVARCHAR(4000), {0}, 3) AS FLOAT), 'R', 'en-US') ELSE CAST({0} AS NVARCHAR(4000)) END",
      cell);
}

std::string trimmed_text(const std::string& cell, const Dialect& sql) {
  return sql.pick({"TRIM({}, CHAR(32, 9, 10, 13, 160))", "BTRIM(CAST({} AS TEXT), E' \\t\\n\\r\\u00A0')",
                   "TRIM(NCHAR(32) + NCHAR(9) + NCHAR(10) + NCHAR(13) + NCHAR(160) FROM {})",
                   "REGEXP_REPLACE(CONVERT({} USING utf8mb4), '^[[:space:]]+|[[:space:]]+$', '')"},
                  sql.kind() == Dialect::sqlserver ? sqlserver_text(cell) : cell);
}

std::string without_zeros(const std::string& text, const Texts& spared, const Dialect& sql) {
  const std::string is_decimal = sql.pick(
      {"({0} GLOB '[0-9]*.*0' OR {0} GLOB '-[0-9]*.*0') AND {0} NOT GLOB '?*[^.0-9]*' AND {0} NOT GLOB '*.*.*'",
       "{0} ~ '^-?[0-9]+[.][0-9]*0$'",
       "({0} LIKE '[0-9]%.%0' OR {0} LIKE '-[0-9]%.%0') AND {0} NOT LIKE '_%[^.0-9]%' AND {0} NOT LIKE '%.%.%'",
       "{0} REGEXP '^-?[0-9]+[.][0-9]*0$'"},
      text);
  // Drops the zeros of 2.0 and then its point, with functions that all four databases have.
  const std::string plain =
      fmt::format("REPLACE(RTRIM(REPLACE(REPLACE(RTRIM(REPLACE({}, '0', ' ')), ' ', '0'), '.', ' ')), ' ', '.')", text);
  const std::string unless_spared = spared.empty() ? "" : fmt::format(" AND {} NOT IN ({})", text, sql.texts(spared));
  return sql.exactly(fmt::format("CASE WHEN {}{} THEN {} ELSE {} END", is_decimal, unless_spared, plain, text));
}

std::string looked_up(const std::string& text, const CellMeaning& meaning, const Dialect& sql) {
  const Variable& variable = meaning.variable();
  std::string lookup = fmt::format("CASE WHEN {} IN ({}) THEN NULL", text, sql.texts(meaning.texts().back()));
  if (!variable.levels.empty())
    lookup += fmt::format("\n      WHEN {0} IN ({1}) THEN {0}", text, sql.texts(variable.levels));
  for (Code code = 0; code < variable.levels.size(); ++code) {
    Texts others = meaning.texts()[code];
    std::erase(others, variable.levels[code]);
    if (!others.empty())
      lookup +=
          fmt::format("\n      WHEN {} IN ({}) THEN {}", text, sql.texts(others), sql.text(variable.levels[code]));
  }
  // An unknown value has no place in an order.
  return sql.exactly(lookup + (variable.type == Type::ordered ? " END" : "\n      ELSE " + text + " END"));
}

/// Through its shortest text, as an export writes it, so that a single-precision 0.3 is the double 0.3.
std::string stored_number(const std::string& cell, const Dialect& sql) {
  return sql.pick({"{}", "NULLIF(CAST(CAST({0} AS TEXT) AS DOUBLE PRECISION), 'NaN')",
                   "CASE WHEN SQL_VARIANT_PROPERTY({0}, 'BaseType') = 'real' THEN CAST(FORMAT(CAST({0} AS REAL), 'R', "
                   "'en-US') AS FLOAT) ELSE CAST({0} AS FLOAT) END",
                   "CAST(CAST({0} AS CHAR) AS DOUBLE)"},
                  cell);
}

std::string stored_days(const std::string& cell, Calendar calendar, const Dialect& sql) {
  const std::string month =
      sql.pick({"(SUBSTR({}, 1, 7) || '-01')", "CAST(SUBSTR(CAST({} AS TEXT), 1, 7) || '-01' AS DATE)",
                "CAST(CONVERT(NVARCHAR(7), {}, 126) + '-01' AS DATE)", "CAST(CONCAT(LEFT({}, 7), '-01') AS DATE)"},
               cell);
  const std::string seconds =
      calendar == Calendar::times
          ? sql.pick({"3600 * CAST({0} AS INTEGER) + strftime('%s', '1970-01-01 00' || SUBSTR({0}, INSTR({0}, ':')))",
                      "FLOOR(EXTRACT(EPOCH FROM CAST(CAST({} AS TEXT) AS INTERVAL)))",
                      "DATEDIFF(second, CAST('00:00' AS TIME), CAST({} AS TIME))", "FLOOR(TIME_TO_SEC({}))"},
                     cell)
          : sql.pick({"strftime('%s', {})", "FLOOR(EXTRACT(EPOCH FROM {}))", "DATEDIFF_BIG(second, '19700101', {})",
                      "TIMESTAMPDIFF(SECOND, '1970-01-01', {})"},
                     calendar == Calendar::months ? month : cell);
  return sql.as_double(seconds) + " / 86400";
}

/// A column of SQLite may hold any text, which a cast would make 0. What cannot be read stops the query, with a message
/// in the one error of SQLite's that quotes its argument.
std::string sqlite_quantity(const std::string& cell, const CellMeaning& meaning, const Dialect& sql) {
  const Variable& variable = meaning.variable();
  const Notation& notation = variable.notation;
  const std::string text = trimmed_text(cell, sql);
  std::string cases;
  if (variable.is_date) {
    const std::string days = stored_days(text, variable.calendar, sql);
    cases = fmt::format("WHEN {0} GLOB '{1}' AND {2} IS NOT NULL THEN {2}", text,
                        variable.calendar == Calendar::times ? "[0-9]*:*" : "[0-9][0-9][0-9][0-9]-*", days);
  } else {
    std::string digits = text;
    if (notation.percent || !notation.currency.empty())
      digits = fmt::format("TRIM({}, {})", digits, sql.text(" " + (notation.percent ? "%" : notation.currency)));
    if (notation.decimal == DecimalMark::comma)
      digits = fmt::format("REPLACE(REPLACE({}, '.', ' '), ',', '.')", digits);
    // A comparison with a number converts only a text that is wholly one.
    cases = fmt::format(
        "WHEN TYPEOF({0}) IN ('integer', 'real') THEN CAST({0} AS REAL)\n      WHEN {1} = CAST({1} AS REAL) THEN "
        "CAST({1} AS REAL)",
        cell, digits);
  }
  const std::string problem = fmt::format("column {} needs a plain {}, and has: ", variable.name,
                                          variable.is_date ? "ISO date or time" : "number");
  return fmt::format(
      "CASE WHEN {0} IS NULL OR (TYPEOF({0}) = 'text' AND {1} IN ({2})) THEN NULL\n      {3}\n      ELSE "
      "json_extract('{{}}', {4} || {0}) END",
      cell, sql.exactly(text), sql.texts(meaning.texts().back()), cases, sql.text(problem));
}

Texts quantity_steps(const std::string& stored, const CellMeaning& meaning, const Dialect& sql) {
  const Variable& variable = meaning.variable();
  Texts steps;
  if (sql.kind() == Dialect::sqlite)
    steps = {sqlite_quantity(stored, meaning, sql)};
  else
    steps = {variable.is_date ? stored_days(stored, variable.calendar, sql) : stored_number(stored, sql)};
  Texts codes;
  for (const double code : meaning.missing_numbers()) codes.push_back(sql.number(code));
  if (!codes.empty())
    steps.push_back(fmt::format("CASE WHEN {0} NOT IN ({1}) THEN {0} END", sql.name(variable.name), join(codes, ", ")));
  return steps;
}

}  // namespace

Texts decoding_steps(const std::string& stored, const CellMeaning& meaning, const Dialect& sql) {
  if (meaning.variable().type == Type::numeric) return quantity_steps(stored, meaning, sql);
  const std::string name = sql.name(meaning.variable().name);
  Texts steps{sql.exactly(trimmed_text(stored, sql))};
  if (const auto spared = kit::decimals_to_spare(meaning)) steps.push_back(without_zeros(name, *spared, sql));
  steps.push_back(looked_up(name, meaning, sql));
  return steps;
}

}  // namespace deploy
