// Gives a phrase's names and constants their meaning in a table.
#include <fmt/format.h>

#include <algorithm>
#include <assay/data/cells.hpp>
#include <assay/data/meaning.hpp>
#include <assay/error.hpp>
#include <assay/text.hpp>

#include "expression/operations.hpp"
#include "expression/syntax.hpp"

namespace assay {
namespace {

using operations::Phrase;

bool is_constant(const Expression& node) {
  return node.operation == Operation::number || node.operation == Operation::text;
}

std::vector<std::string> function_names() {
  std::vector<std::string> names;
  for (auto i = static_cast<int>(Operation::choice); i < static_cast<int>(Operation::opaque); ++i)
    names.emplace_back(name_of(static_cast<Operation>(i)));
  return names;
}

Operation function_named(const std::string& written) {
  const std::string name = normalized(written, true);
  const std::vector<std::string> names = function_names();
  if (std::ranges::count(names, name) > 0) return operations::named(name).value();
  throw Error(fmt::format("there is no function \"{}\"{}", written,
                          name == "log" ? "; did you mean \"ln\"?" : suggestion(name, names)));
}

/// The category that a constant stands for, by the rules for a cell.
Code category_of(const Expression& item, const Variable& variable) {
  const std::string text = item.operation == Operation::text ? item.text : exact_text(item.number);
  const std::optional<Code> code = CellMeaning(variable).code_of(text);
  if (code && *code < variable.levels.size()) return *code;
  throw Error(fmt::format("\"{}\" has no value '{}'{}", variable.name, text,
                          code ? "; write `is missing`" : suggestion(text, variable.levels)));
}

/// `grade >= 'mid'` as a list of values.
Expression among_ordered(const Expression& node, std::size_t side, const Variable& variable) {
  const double code = category_of(node.arguments[1 - side], variable);
  const bool takes_lower = (node.operation <= Operation::at_most) == (side == 0);
  const bool takes_equal = node.operation == Operation::at_most || node.operation == Operation::at_least;
  const double cut = takes_lower == takes_equal ? code : code - 1;
  const std::size_t column = node.arguments[side].column;
  return expression_of(takes_lower ? Condition::at_most(column, cut) : Condition::above(column, cut), variable);
}

class Resolver {
 public:
  Resolver(std::string_view text, const Variables& columns) : text_(text), columns_(columns) {
    for (const auto& column : columns) names_.push_back(column->name);
  }

  Expression resolve(const Phrase& phrase, std::size_t depth = 0) const {
    if (depth > deepest_expression) operations::fail_at(text_, phrase.place, "it is nested too deeply");
    Expression node{phrase.operation};
    for (const Phrase& part : phrase.parts) node.arguments.push_back(resolve(part, depth + 1));
    try {
      give_meaning(phrase, node);
      type_of(node, columns_);
    } catch (const Error& error) {
      operations::fail_at(text_, phrase.place, error.what());
    }
    return node;
  }

 private:
  void give_meaning(const Phrase& phrase, Expression& node) const {
    if (phrase.operation == Operation::opaque) node.operation = function_named(phrase.text);
    if (phrase.operation == Operation::column) node.column = column_named(phrase.text);
    if (phrase.operation == Operation::text) node.text = phrase.text;
    if (phrase.operation == Operation::number)
      node.number = parse_number(phrase.text, DecimalMark::point).value_or(infinity);
    if (node.operation == Operation::negate && node.arguments[0].operation == Operation::number)
      node = constant(-node.arguments[0].number);
    read_dates(node);
    read_flags(node);
    if (node.operation >= Operation::less && node.operation <= Operation::among) read_categories(node);
  }

  std::size_t column_named(const std::string& name) const {
    const bool is_glob = name.find_first_of("*?[") != std::string::npos;
    const std::vector<std::size_t> found = find_names(name, names_);
    if (found.size() == 1 && (!is_glob || names_[found[0]] == name)) return found[0];
    const auto has_value = [&](const auto& column) { return std::ranges::count(column->levels, name) > 0; };
    if (std::ranges::any_of(columns_, has_value))
      throw Error(fmt::format("there is no column \"{0}\"; a text needs single quotes, as in '{0}'", name));
    throw Error(fmt::format("there is no column \"{}\"{}", name, suggestion(name, names_)));
  }

  /// A text beside a date is one too.
  void read_dates(Expression& node) const {
    const auto is_date = [&](const Expression& item) { return type_of(item, columns_) == ValueType::date; };
    if (std::ranges::none_of(node.arguments, is_date)) return;
    for (Expression& item : node.arguments) {
      if (item.operation != Operation::text) continue;
      const std::optional<double> days = parse_moment(item.text);
      if (!days) throw Error(fmt::format("'{}' is not a date such as '2024-03-01'", item.text));
      item = {.number = *days, .text = item.text};
    }
  }

  /// A number in the place of a test is true unless it is 0.
  void read_flags(Expression& node) const {
    const bool is_logic = node.operation >= Operation::all && node.operation <= Operation::negation;
    for (std::size_t i = 0; i < node.arguments.size(); ++i) {
      const bool needs_test =
          is_logic || (node.operation == Operation::choice && operations::is_test_of_choice(node, i));
      if (needs_test && type_of(node.arguments[i], columns_) == ValueType::number)
        node.arguments[i] = call(Operation::unequal, {node.arguments[i], constant(0)});
    }
  }

  void read_categories(Expression& node) const {
    for (std::size_t side = 0; side < 2; ++side) {
      const Expression& subject = node.arguments[side];
      if (subject.operation != Operation::column || columns_[subject.column]->type == Type::numeric) continue;
      const Variable& variable = *columns_[subject.column];
      if (node.operation < Operation::equal) {
        if (variable.type == Type::ordered && is_constant(node.arguments[1 - side]))
          node = among_ordered(node, side, variable);
        return;
      }
      for (Expression& item : node.arguments) {
        if (is_constant(item)) item = constant(variable.levels[category_of(item, variable)]);
      }
    }
  }

  std::string_view text_;
  const Variables& columns_;
  std::vector<std::string> names_;
};

}  // namespace

Expression parse_expression(std::string_view text, const Variables& columns) {
  return Resolver(text, columns).resolve(operations::parse_phrase(text));
}

std::vector<std::string> names_in_expression(std::string_view text) {
  const Phrase whole = operations::parse_phrase(text);
  std::vector<std::string> names;
  for (std::vector pending{&whole}; !pending.empty();) {
    const Phrase& phrase = *pending.back();
    pending.pop_back();
    if (phrase.operation == Operation::column) names.push_back(phrase.text);
    for (const Phrase& part : phrase.parts) pending.push_back(&part);
  }
  return names;
}

}  // namespace assay
