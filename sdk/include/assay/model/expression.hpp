// Formulas over a table's columns, as `derive` and `data.where` take them and as a model saves them.
#pragma once

#include <assay/model/condition.hpp>
#include <assay/util/value.hpp>

namespace assay {

/// A missing argument gives a missing result, but for the operations that say otherwise. So does an undefined value.
enum class Operation : std::uint8_t {
  column,
  number,
  text,
  add,  ///< Of any number of arguments, as are `multiply`, `all`, `any`, `coalesce`, `min` and `max`.
  subtract,
  multiply,
  divide,
  power,
  negate,
  less,
  at_most,
  greater,
  at_least,
  equal,
  unequal,
  among,  ///< The first argument is one of the others, which are constants.
  all,    ///< False if any argument is, as in SQL.
  any,    ///< True if any argument is.
  negation,
  is_missing,
  choice,  ///< Tests and values in turn, and last the value for when no test is true; without one, a missing value.
  coalesce,
  ln,
  exp,
  sqrt,
  abs,
  min,
  max,
  above,  ///< How far x is above a start, and 0 below it. A third argument is the x at which it stops rising.
  below,  ///< The same downwards.
  year,
  month,
  day,
  weekday,  ///< From 1 for Monday.
  hour,
  opaque,
};

/// The way out for what no operation can say. A model that has one needs its plugin, and cannot be exported.
class OpaqueFunction {
 public:
  virtual ~OpaqueFunction() = default;
  /// A number for each row, from the numeric arguments' cells. Called from several threads.
  virtual void evaluate(std::span<const std::span<const double>> arguments, std::span<double> out) const = 0;
  /// What `Transform::restore` needs to make this again.
  virtual Value save() const = 0;
};

struct OpaqueCall {
  std::shared_ptr<const OpaqueFunction> function;  ///< Empty in a loaded model, until its transform restores it.
  Value step;                                      ///< Set by the host: the transform's name and parameters.
  Value state;                                     ///< In a loaded model: what the function saved.
};

struct Expression {
  Operation operation = Operation::number;
  std::vector<Expression> arguments;
  std::size_t column = 0;
  double number = 0;
  std::string text;  ///< Also of a number that was written as a date.
  std::shared_ptr<OpaqueCall> call;
};

inline constexpr std::size_t deepest_expression = 100;

Expression column_at(std::size_t column);
Expression constant(double number);
Expression constant(std::string text);
Expression call(Operation operation, std::vector<Expression> arguments);
Expression call(std::shared_ptr<const OpaqueFunction> function, std::vector<Expression> arguments);
/// True where the condition holds. Elsewhere it is false or, for a missing cell, missing.
Expression expression_of(const Condition& condition, const Variable& variable);

Expression operator+(Expression left, Expression right);
Expression operator-(Expression left, Expression right);
Expression operator*(Expression left, Expression right);
Expression operator/(Expression left, Expression right);

/// A test is a number that is 1, 0 or missing.
enum class ValueType : std::uint8_t { number, date, text, test };

/// Throws an Error for an expression that makes no sense on these columns.
ValueType type_of(const Expression& expression, const Variables& columns);
/// As it is written: `+`, `and`, `ln`.
std::string_view name_of(Operation operation);
bool is_test(Operation operation);

/// Calls `visit` for the expression and for all that it is made of, the arguments first.
void visit_nodes(const Expression& expression, const std::function<void(const Expression&)>& visit);
void rewrite_nodes(Expression& expression, const std::function<void(Expression&)>& rewrite);
/// Ascending, and without repeats.
std::vector<std::size_t> columns_of(const Expression& expression);

/// Throws an Error that gives the mistake's place, and the nearest column or function.
Expression parse_expression(std::string_view text, const Variables& columns);
/// The names of the columns in a text, which is checked only for its syntax.
std::vector<std::string> names_in_expression(std::string_view text);
std::string to_text(const Expression& expression, const Variables& columns);

/// A numeric column, or for texts a nominal one.
Column evaluate(const Expression& expression, const Table& table, std::string name, const Context& context = Context());
/// The rows on which `result` is missing though no cell that the expression reads is, as for `ln(0)`.
std::size_t count_undefined(const Expression& expression, const Table& table, const Column& result);

}  // namespace assay
