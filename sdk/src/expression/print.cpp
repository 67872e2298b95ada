#include <algorithm>
#include <assay/text.hpp>
#include <cctype>
#include <cmath>

#include "expression/operations.hpp"

namespace assay {
namespace {

using operations::Binding;

std::string quoted(const std::string& text, char mark) {
  std::string result(1, mark);
  for (const char byte : text) result.append(byte == mark ? 2 : 1, byte);
  return result + mark;
}

std::string name_text(const std::string& name) {
  const auto is_letter = [](unsigned char byte) { return std::isalpha(byte) != 0 || byte == '_' || byte >= 0x80; };
  const auto is_inner = [&](unsigned char byte) { return is_letter(byte) || std::isdigit(byte) != 0 || byte == '.'; };
  const bool is_plain = !name.empty() && is_letter(name[0]) && std::ranges::all_of(name, is_inner);
  return is_plain && normalized(printable(name), true) != "not" ? name : quoted(name, '"');
}

Binding binding_of(const Expression& node) {
  const bool is_negative = node.operation == Operation::number && node.text.empty() && std::signbit(node.number);
  return is_negative ? Binding::sign : operations::syntax_of(node.operation).binding;
}

struct Printer {
  const Variables& columns;

  /// In brackets unless it binds more tightly than its parent, or `may_tie`.
  std::string operand(const Expression& parent, std::size_t index, bool may_tie = false) const {
    const Expression& node = parent.arguments[index];
    const bool is_tight = binding_of(node) > binding_of(parent) || (may_tie && binding_of(node) == binding_of(parent));
    return is_tight ? text(node) : "(" + text(node) + ")";
  }

  std::string list(std::span<const Expression> items) const {
    std::vector<std::string> parts;
    for (const Expression& item : items) parts.push_back(text(item));
    return "(" + join(parts, ", ") + ")";
  }

  std::string infix(const Expression& node) const {
    const Binding binding = binding_of(node);
    const std::string sign = binding == Binding::power ? "^" : " " + std::string(name_of(node.operation)) + " ";
    std::string result = operand(node, 0, binding == Binding::sum || binding == Binding::product);
    for (std::size_t i = 1; i < node.arguments.size(); ++i) result += sign + operand(node, i);
    return result;
  }

  std::string text(const Expression& node) const {
    switch (node.operation) {
      case Operation::column: return name_text(columns[node.column]->name);
      case Operation::number: return node.text.empty() ? exact_text(node.number) : quoted(node.text, '\'');
      case Operation::text: return quoted(node.text, '\'');
      case Operation::negate: return "-" + operand(node, 0);
      case Operation::negation: return "not " + operand(node, 0);
      case Operation::is_missing: return operand(node, 0) + " is missing";
      case Operation::among: return operand(node, 0) + " in " + list(std::span(node.arguments).subspan(1));
      default:
        return binding_of(node) == Binding::atom ? std::string(name_of(node.operation)) + list(node.arguments)
                                                 : infix(node);
    }
  }
};

}  // namespace

std::string to_text(const Expression& expression, const Variables& columns) {
  return Printer{columns}.text(expression);
}

}  // namespace assay
