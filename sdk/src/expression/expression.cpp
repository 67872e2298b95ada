#include <algorithm>
#include <assay/model/expression.hpp>
#include <cmath>

#include "expression/operations.hpp"

namespace assay {
namespace {

/// Adding to a sum makes it longer, and no deeper.
Expression joined(Operation operation, Expression left, Expression right) {
  const bool extends = left.operation == operation && operations::syntax_of(operation).most == operations::many;
  Expression whole{operation};
  if (extends)
    whole = std::move(left);
  else
    whole.arguments.push_back(std::move(left));
  whole.arguments.push_back(std::move(right));
  return whole;
}

Expression test_of_categories(const Condition& condition, const Variable& variable) {
  const bool excludes = condition.test == Condition::Test::except;
  Expression test = call(Operation::among, {column_at(condition.column)});
  std::vector<Code> levels = condition.levels;
  for (Code level = 0; condition.test == Condition::Test::interval && level < variable.levels.size(); ++level) {
    if (condition.holds(level)) levels.push_back(level);
  }
  for (const Code level : levels) test.arguments.push_back(constant(variable.levels[level]));
  if (levels.empty()) return call(Operation::unequal, {test.arguments[0], test.arguments[0]});
  if (levels.size() == 1) return call(excludes ? Operation::unequal : Operation::equal, test.arguments);
  return excludes ? call(Operation::negation, {test}) : test;
}

Expression test_of_values(const Condition& condition, const Variable& variable) {
  const Expression cell = column_at(condition.column);
  if (condition.takes_every_value()) return call(Operation::equal, {cell, cell});
  if (variable.type != Type::numeric || condition.takes_no_value()) return test_of_categories(condition, variable);
  if (condition.is_equality()) return call(Operation::equal, {cell, constant(condition.high)});
  Expression above = call(Operation::greater, {cell, constant(condition.low)});
  Expression below = call(Operation::at_most, {cell, constant(condition.high)});
  if (condition.low == -infinity) return below;
  if (condition.high == infinity) return above;
  return call(Operation::all, {above, below});
}

}  // namespace

Expression column_at(std::size_t column) { return {.operation = Operation::column, .column = column}; }
Expression constant(double number) { return {.number = number}; }
Expression constant(std::string text) { return {.operation = Operation::text, .text = std::move(text)}; }
Expression call(Operation operation, std::vector<Expression> arguments) { return {operation, std::move(arguments)}; }

Expression call(std::shared_ptr<const OpaqueFunction> function, std::vector<Expression> arguments) {
  return {.operation = Operation::opaque,
          .arguments = std::move(arguments),
          .call = std::make_shared<OpaqueCall>(OpaqueCall{std::move(function)})};
}

Expression expression_of(const Condition& condition, const Variable& variable) {
  if (!condition.missing) return test_of_values(condition, variable);
  Expression is_missing = call(Operation::is_missing, {column_at(condition.column)});
  if (condition.takes_no_value()) return is_missing;
  return call(Operation::any, {test_of_values(condition, variable), is_missing});
}

Expression operator+(Expression left, Expression right) {
  return joined(Operation::add, std::move(left), std::move(right));
}
Expression operator-(Expression left, Expression right) {
  return joined(Operation::subtract, std::move(left), std::move(right));
}
Expression operator*(Expression left, Expression right) {
  return joined(Operation::multiply, std::move(left), std::move(right));
}
Expression operator/(Expression left, Expression right) {
  return joined(Operation::divide, std::move(left), std::move(right));
}

std::string_view name_of(Operation operation) { return operations::syntax_of(operation).name; }
bool is_test(Operation operation) { return operation >= Operation::less && operation <= Operation::is_missing; }

void visit_nodes(const Expression& expression, const std::function<void(const Expression&)>& visit) {
  for (const Expression& argument : expression.arguments) visit_nodes(argument, visit);
  visit(expression);
}

void rewrite_nodes(Expression& expression, const std::function<void(Expression&)>& rewrite) {
  for (Expression& argument : expression.arguments) rewrite_nodes(argument, rewrite);
  rewrite(expression);
}

std::vector<std::size_t> columns_of(const Expression& expression) {
  std::vector<std::size_t> columns;
  visit_nodes(expression, [&](const Expression& node) {
    if (node.operation == Operation::column) columns.push_back(node.column);
  });
  std::ranges::sort(columns);
  columns.erase(std::unique(columns.begin(), columns.end()), columns.end());
  return columns;
}

std::size_t count_undefined(const Expression& expression, const Table& table, const Column& result) {
  if (!result.has_missing()) return 0;
  const std::vector<std::size_t> columns = columns_of(expression);
  std::size_t count = 0;
  for (std::size_t row = 0; row < table.rows; ++row) {
    const auto is_missing = [&](std::size_t column) { return std::isnan(table[column][row]); };
    if (std::isnan(result[row]) && std::ranges::none_of(columns, is_missing)) ++count;
  }
  return count;
}

}  // namespace assay
