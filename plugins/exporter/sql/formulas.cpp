// Expressions in SQL. What is undefined must be NULL, where a database would rather stop the query.
#include "formulas.hpp"

#include <fmt/format.h>

#include <assay/error.hpp>
#include <assay/text.hpp>
#include <cmath>

namespace deploy {
namespace {

using namespace assay;

/// The end of a CASE that gives a value whose logarithm is `size`: 0 where it underflows, and NULL where it overflows.
std::string unless_out_of_range(const std::string& size, const std::string& value) {
  return fmt::format("WHEN {0} < -708 THEN 0 WHEN {0} < 709.78 THEN {1} END", size, value);
}

class Translator {
 public:
  Translator(const Dialect& sql, Stages& stages, const std::vector<Staged>& columns)
      : sql_(sql), stages_(stages), columns_(columns) {}

  /// As a name, so that it can be repeated without being computed again.
  Staged named(const Expression& node) const {
    Staged result = value(node);
    if (node.arguments.empty()) return result;
    return {stages_.define(result.stage, "value", result.sql), result.stage + 1};
  }

  Staged value(const Expression& node) const {
    if (is_test(node.operation))
      return fill("CASE WHEN {0} THEN {1} WHEN NOT {0} THEN {2} END", {test(node), number(1), number(0)});
    switch (node.operation) {
      case Operation::column: return columns_[node.column];
      case Operation::number: return number(node.number);
      case Operation::text: return {sql_.exactly(sql_.text(node.text))};
      case Operation::add: return list(node, " + ");
      case Operation::subtract: return list(node, " - ");
      case Operation::multiply: return list(node, " * ");
      case Operation::divide: return fill("({} / NULLIF({}, 0))", {value(node.arguments[0]), value(node.arguments[1])});
      case Operation::power: return power(node);
      case Operation::choice: return choice(node);
      case Operation::coalesce: return fill("COALESCE({})", {joined(node.arguments, ", ", &Translator::value)});
      case Operation::min:
      case Operation::max: return extreme(node);
      case Operation::above:
      case Operation::below: return ramp(node);
      case Operation::opaque: throw Error("SQL cannot express an opaque transform");
      default: return fill(pattern_of(node.operation), {named(node.arguments[0])});
    }
  }

 private:
  static Staged fill(const std::string& pattern, std::vector<Staged> parts) {
    parts.resize(3);
    return {fmt::format(fmt::runtime(pattern), parts[0].sql, parts[1].sql, parts[2].sql),
            std::max({parts[0].stage, parts[1].stage, parts[2].stage})};
  }

  /// PostgreSQL would compute with bare constants as decimals.
  Staged number(double constant) const {
    if (sql_.kind() == Dialect::postgresql) return {sql_.as_double(sql_.number(constant))};
    return {std::signbit(constant) ? "(" + sql_.number(constant) + ")" : sql_.number(constant)};
  }

  Staged joined(std::span<const Expression> nodes, const char* link,
                Staged (Translator::*translate)(const Expression&) const) const {
    std::vector<std::string> parts;
    std::size_t stage = 0;
    for (const Expression& node : nodes) {
      const Staged part = (this->*translate)(node);
      parts.push_back(part.sql);
      stage = std::max(stage, part.stage);
    }
    return {link[0] == ',' ? join(parts, link) : chain_of(parts, link), stage};
  }

  Staged list(const Expression& node, const char* link) const {
    return fill("({})", {joined(node.arguments, link, &Translator::value)});
  }

  Staged test(const Expression& node) const {
    const std::span<const Expression> arguments = node.arguments;
    switch (node.operation) {
      case Operation::all: return fill("({})", {joined(arguments, " AND ", &Translator::test)});
      case Operation::any: return fill("({})", {joined(arguments, " OR ", &Translator::test)});
      case Operation::negation: return fill("(NOT {})", {test(arguments[0])});
      case Operation::is_missing: return fill("({} IS NULL)", {named(arguments[0])});
      case Operation::among:
        return fill("({} IN ({}))", {named(arguments[0]), joined(arguments.subspan(1), ", ", &Translator::value)});
      case Operation::unequal: return fill("({} <> {})", {named(arguments[0]), named(arguments[1])});
      default:
        return fill("({} " + std::string(name_of(node.operation)) + " {})", {named(arguments[0]), named(arguments[1])});
    }
  }

  Staged choice(const Expression& node) const {
    Staged cases{"CASE"};
    for (std::size_t i = 0; i < node.arguments.size(); i += 2) {
      const Staged branch =
          i + 1 == node.arguments.size()
              ? fill(" ELSE {}", {named(node.arguments[i])})
              : fill("\n      WHEN {} THEN {}", {test(node.arguments[i]), named(node.arguments[i + 1])});
      cases.sql += branch.sql;
      cases.stage = std::max(cases.stage, branch.stage);
    }
    return fill("{} END", {cases});
  }

  std::string logarithm() const { return sql_.kind() == Dialect::sqlserver ? "LOG" : "LN"; }

  Staged power(const Expression& node) const {
    const Expression& exponent = node.arguments[1];
    if (exponent.operation == Operation::number && exponent.number > 0 &&
        exponent.number == std::floor(exponent.number))
      return fill("POWER({}, {})", {value(node.arguments[0]), value(exponent)});
    const std::string size = "{1} * " + logarithm() + "(ABS({0}))";
    return fill(
        "CASE WHEN {0} = 0 AND {1} >= 0 THEN POWER({0}, {1}) WHEN {0} = 0 OR ({0} < 0 AND {1} <> FLOOR({1})) THEN "
        "NULL " +
            unless_out_of_range(size, "POWER({0}, {1})"),
        {named(node.arguments[0]), named(exponent)});
  }

  /// The databases' own functions differ on NULL.
  Staged extreme(const Expression& node) const {
    const auto half = [&](auto begin, auto end) {
      return named(end - begin == 1 ? *begin : call(node.operation, {begin, end}));
    };
    const auto middle = node.arguments.begin() + std::ssize(node.arguments) / 2;
    return fill(node.operation == Operation::min ? "CASE WHEN {0} <= {1} THEN {0} WHEN {0} > {1} THEN {1} END"
                                                 : "CASE WHEN {0} >= {1} THEN {0} WHEN {0} < {1} THEN {1} END",
                {half(node.arguments.begin(), middle), half(middle, node.arguments.end())});
  }

  Staged ramp(const Expression& node) const {
    const bool rises = node.operation == Operation::above;
    const std::vector<Expression>& parts = node.arguments;
    const Staged cell =
        named(parts.size() == 2 ? parts[0] : call(rises ? Operation::min : Operation::max, {parts[0], parts[2]}));
    const Staged start = named(parts[1]);
    return fill("CASE WHEN {0} <= {1} THEN 0 ELSE {0} - {1} END",
                rises ? std::vector{cell, start} : std::vector{start, cell});
  }

  std::string part_of_date(const char* name, const char* code) const {
    const std::array<std::string, 4> patterns{
        fmt::format("strftime('%{}', FLOOR({{0}}) * 86400, 'unixepoch')", code),
        fmt::format("EXTRACT({} FROM DATE '1970-01-01' + CAST(FLOOR({{0}}) AS INTEGER))", name),
        fmt::format("{}(DATEADD(day, FLOOR({{0}}), CAST('19700101' AS DATE)))", name),
        fmt::format("{}(DATE_ADD('1970-01-01', INTERVAL FLOOR({{0}}) DAY))", name)};
    return sql_.as_double(patterns.at(sql_.kind()));
  }

  std::string pattern_of(Operation function) const {
    switch (function) {
      case Operation::negate: return "(- {0})";
      case Operation::abs: return "ABS({0})";
      case Operation::sqrt: return "CASE WHEN {0} >= 0 THEN SQRT({0}) END";
      case Operation::ln: return "CASE WHEN {0} > 0 THEN " + logarithm() + "({0}) END";
      case Operation::exp: return "CASE " + unless_out_of_range("{0}", "EXP({0})");
      case Operation::year: return part_of_date("YEAR", "Y");
      case Operation::month: return part_of_date("MONTH", "m");
      case Operation::day: return part_of_date("DAY", "d");
      case Operation::weekday: return "(FLOOR({0}) + 4 - 7 * FLOOR((FLOOR({0}) + 3) / 7))";  // Day 0 was a Thursday.
      default: return "FLOOR(({0} - FLOOR({0})) * 24 + 1e-7)";
    }
  }

  const Dialect& sql_;
  Stages& stages_;
  const std::vector<Staged>& columns_;
};

}  // namespace

std::vector<Staged> define_columns(const Model& model, const Dialect& sql, Stages& stages) {
  std::vector<Staged> columns;
  for (const auto& variable : model.columns) {
    const Staged column = variable->formula ? Translator(sql, stages, columns).named(*variable->formula)
                                            : Staged{sql.name(variable->name)};
    columns.push_back(column);
  }
  return columns;
}

}  // namespace deploy
