// Expressions as derived fields. A test is a field of 1, 0 or a missing value. An `if` without an else is missing.
#include <cmath>

#include "pmml_fields.hpp"

namespace deploy {
namespace {

using namespace assay;
using Names = std::vector<std::string>;

Xml apply_to(Xml parent, const std::string& function, const Names& fields) {
  const Xml call = add_apply(parent, function);
  for (const std::string& field : fields) refer(call, field);
  return call;
}

/// Returns where to put the value for when the field compares so with the number.
Xml only_if(Xml parent, const char* comparison, const std::string& field, double number) {
  const Xml choice = add_apply(parent, "if");
  add_constant(apply_to(choice, comparison, {field}), number);
  return choice;
}

void one_or_zero(Xml choice) {
  add_constant(choice, 1);
  add_constant(choice, 0);
}

/// `and` is 0 as soon as one test is, and `or` 1. Otherwise a missing test makes them missing, as in arithmetic.
void logic(Xml parent, const Names& tests, bool is_and) {
  const Xml choice = add_apply(parent, "if");
  const Xml decided = add_apply(choice, "equal");
  const Xml extreme = add_apply(decided, is_and ? "min" : "max");
  for (const std::string& test : {tests[0], tests[1]}) refer_or(extreme, test, is_and ? 1 : 0);
  add_constant(decided, is_and ? 0 : 1);
  add_constant(choice, is_and ? 0 : 1);
  apply_to(choice, "*", tests);
}

void choice_of(Xml parent, const Names& fields) {
  for (std::size_t i = 0; i + 1 < fields.size(); i += 2) {
    parent = add_apply(parent, "if");
    const Xml is_true = add_apply(parent, "equal");
    refer_or(is_true, fields[i], 0);
    add_constant(is_true, 1);
    refer(parent, fields[i + 1]);
  }
  if (fields.size() % 2 == 1) refer(parent, fields.back());
}

void power(Xml parent, const Expression& exponent, const Names& fields) {
  if (exponent.operation != Operation::number) refuse("a power whose exponent varies");
  const bool is_whole = exponent.number == std::floor(exponent.number);
  if (!is_whole) parent = only_if(parent, exponent.number > 0 ? "greaterOrEqual" : "greaterThan", fields[0], 0);
  if (is_whole && exponent.number < 0) parent = only_if(parent, "notEqual", fields[0], 0);
  apply_to(parent, "pow", fields);
}

void test(Xml parent, const Expression& node, const Names& fields) {
  constexpr std::array comparisons{"lessThan", "lessOrEqual", "greaterThan", "greaterOrEqual", "equal", "notEqual"};
  if (node.operation == Operation::all || node.operation == Operation::any)
    return logic(parent, fields, node.operation == Operation::all);
  if (node.operation == Operation::negation) return one_or_zero(only_if(parent, "equal", fields[0], 0));
  const Xml choice = add_apply(parent, "if");
  const auto position = static_cast<std::size_t>(node.operation) - static_cast<std::size_t>(Operation::less);
  apply_to(choice, node.operation == Operation::is_missing ? "isMissing" : comparisons.at(position), fields);
  one_or_zero(choice);
}

void operation(Xml parent, const Expression& node, const Names& fields) {
  constexpr double widest_exponent = 709.78;
  // Scorers differ on what a missing argument makes of a comparison.
  const bool takes_missing = node.operation == Operation::choice || node.operation == Operation::is_missing ||
                             node.operation == Operation::all || node.operation == Operation::any;
  for (std::size_t i = 0; i < fields.size() && !takes_missing; ++i) {
    parent = add_apply(parent, "if");
    apply_to(parent, "isNotMissing", {fields[i]});
  }
  if (is_test(node.operation)) return test(parent, node, fields);
  switch (node.operation) {
    case Operation::number: return add_constant(parent, node.number);
    case Operation::text: return add_constant(parent, node.text);
    case Operation::power: return power(parent, node.arguments[1], fields);
    case Operation::choice: return choice_of(parent, fields);
    case Operation::divide: parent = only_if(parent, "notEqual", fields[1], 0); break;
    case Operation::ln: parent = only_if(parent, "greaterThan", fields[0], 0); break;
    case Operation::sqrt: parent = only_if(parent, "greaterOrEqual", fields[0], 0); break;
    case Operation::exp: parent = only_if(parent, "lessThan", fields[0], widest_exponent); break;
    case Operation::min:
    case Operation::max:  // PMML's own would skip a missing value.
      parent = add_apply(parent, "if");
      apply_to(parent, node.operation == Operation::min ? "lessOrEqual" : "greaterOrEqual", fields);
      refer(parent, fields[0]);
      return refer(parent, fields[1]);
    default:
      if (node.operation >= Operation::year) refuse("a date's parts or an opaque transform");
  }
  apply_to(parent, std::string(name_of(node.operation)), fields);
}

/// The same with fewer kinds of operation, and two arguments to each; empty when it is so already.
std::optional<Expression> simpler(const Expression& node) {
  const std::vector<Expression>& parts = node.arguments;
  const Operation operation = node.operation;
  if (operation == Operation::negate) return constant(0) - parts[0];
  if (operation == Operation::above || operation == Operation::below) {
    const bool rises = operation == Operation::above;
    const Expression cell =
        parts.size() == 2 ? parts[0] : call(rises ? Operation::min : Operation::max, {parts[0], parts[2]});
    return call(Operation::max, {rises ? cell - parts[1] : parts[1] - cell, constant(0)});
  }
  if (operation == Operation::among) {
    Expression any = call(Operation::any, {});
    for (const Expression& item : std::span(parts).subspan(1))
      any.arguments.push_back(call(Operation::equal, {parts[0], item}));
    return any;
  }
  const bool chains = operation == Operation::add || operation == Operation::multiply || operation == Operation::all ||
                      operation == Operation::any || operation == Operation::min || operation == Operation::max ||
                      operation == Operation::coalesce;
  if (chains && parts.size() == 1) return parts[0];
  if (chains && parts.size() > 2) {
    const auto middle = parts.begin() + std::ssize(parts) / 2;
    return call(operation, {call(operation, {parts.begin(), middle}), call(operation, {middle, parts.end()})});
  }
  if (operation == Operation::coalesce)
    return call(Operation::choice, {call(Operation::is_missing, {parts[0]}), parts[1], parts[0]});
  return std::nullopt;
}

}  // namespace

std::string Fields::derive_formula(const Expression& node) {
  if (node.operation == Operation::column) return of(node.column);
  if (const std::optional<Expression> plain = simpler(node)) return derive_formula(*plain);
  Names fields;
  std::size_t categories = 0;
  for (const Expression& argument : node.arguments) {
    fields.push_back(derive_formula(argument));
    categories += text_fields_.contains(fields.back()) && argument.operation != Operation::text ? 1 : 0;
  }
  if (is_test(node.operation) && categories > 1 && fields[0] != fields[1])
    refuse("a comparison of two columns of categories");
  const bool is_text =
      node.operation == Operation::text || (node.operation == Operation::choice && text_fields_.contains(fields[1]));
  std::string name = next_name();
  operation(derive(name, is_text), node, fields);
  return name;
}

}  // namespace deploy
