// Which expressions make sense, and what they give.
#include <fmt/format.h>

#include <algorithm>
#include <assay/error.hpp>
#include <assay/text.hpp>
#include <cmath>

#include "expression/operations.hpp"

namespace assay {
namespace {

using Types = std::vector<ValueType>;

void require(bool holds, const Expression& node, const std::string& what) {
  if (!holds)
    throw Error(fmt::format("`{}` {}", node.operation == Operation::negate ? "-" : name_of(node.operation), what));
}

bool all_are(const Types& types, ValueType type) { return std::ranges::count(types, type) == std::ssize(types); }

void check_count(const Expression& node) {
  const operations::Syntax& syntax = operations::syntax_of(node.operation);
  const std::size_t count = node.arguments.size();
  if (count >= syntax.fewest && count <= syntax.most) return;
  const char* bound = syntax.fewest == syntax.most ? "" : (count < syntax.fewest ? "at least " : "at most ");
  require(false, node,
          fmt::format("takes {}{}", bound, counted(count < syntax.fewest ? syntax.fewest : syntax.most, "argument")));
}

/// Of values that may each stand in another's place.
ValueType common_type(const Types& types, const Expression& node) {
  if (all_are(types, ValueType::text)) return ValueType::text;
  require(std::ranges::count(types, ValueType::text) == 0, node, "cannot mix texts with numbers");
  return all_are(types, ValueType::date) ? ValueType::date : ValueType::number;
}

ValueType type_of_choice(const Expression& node, const Types& types) {
  Types values;
  for (std::size_t i = 0; i < types.size(); ++i) {
    if (operations::is_test_of_choice(node, i))
      require(types[i] == ValueType::test, node, "needs a test, as in x > 0 or smoker = 'yes'");
    else
      values.push_back(types[i]);
  }
  return common_type(values, node);
}

ValueType type_of_test(const Expression& node, const Types& types) {
  const auto is_constant = [](const Expression& item) {
    return item.operation == Operation::number || item.operation == Operation::text;
  };
  if (node.operation == Operation::among)
    require(std::all_of(node.arguments.begin() + 1, node.arguments.end(), is_constant), node,
            "takes a list of numbers or texts");
  if (node.operation <= Operation::among) {
    const bool are_texts = common_type(types, node) == ValueType::text;
    require(!are_texts || node.operation >= Operation::equal, node,
            "cannot order texts; list the column's values in order under `types`");
  } else if (node.operation != Operation::is_missing) {
    require(all_are(types, ValueType::test), node, "needs tests, as in x > 0 or smoker = 'yes'");
  }
  return ValueType::test;
}

ValueType type_of_arithmetic(const Expression& node, const Types& types) {
  require(std::ranges::count(types, ValueType::text) == 0, node, "needs numbers, and gets text");
  const auto dates = std::ranges::count(types, ValueType::date);
  switch (node.operation) {
    case Operation::add: return dates == 1 ? ValueType::date : ValueType::number;
    case Operation::subtract: return dates == 1 ? types[0] : ValueType::number;
    case Operation::min:
    case Operation::max: return common_type(types, node);
    case Operation::opaque: require(node.call != nullptr, node, "has no function"); return ValueType::number;
    default: require(node.operation < Operation::year || dates == 1, node, "needs a date"); return ValueType::number;
  }
}

ValueType type_at(const Expression& node, const Variables& columns, std::size_t depth) {
  if (depth > deepest_expression) throw Error(fmt::format("it is nested more than {} deep", deepest_expression));
  check_count(node);
  if (node.operation == Operation::text) return ValueType::text;
  if (node.operation == Operation::number) {
    require(std::isfinite(node.number), node, "is not finite");
    return node.text.empty() ? ValueType::number : ValueType::date;
  }
  if (node.operation == Operation::column) {
    require(node.column < columns.size(), node, "is out of range");
    if (columns[node.column]->type != Type::numeric) return ValueType::text;
    return columns[node.column]->is_date ? ValueType::date : ValueType::number;
  }
  Types types;
  for (const Expression& argument : node.arguments) types.push_back(type_at(argument, columns, depth + 1));
  if (node.operation == Operation::choice) return type_of_choice(node, types);
  if (node.operation == Operation::coalesce) return common_type(types, node);
  if (is_test(node.operation)) return type_of_test(node, types);
  const ValueType type = type_of_arithmetic(node, types);
  return type == ValueType::test ? ValueType::number : type;
}

}  // namespace

ValueType type_of(const Expression& expression, const Variables& columns) { return type_at(expression, columns, 0); }

}  // namespace assay
