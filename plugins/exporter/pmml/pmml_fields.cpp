#include "pmml_fields.hpp"

#include <fmt/format.h>

#include <assay/error.hpp>
#include <assay/kit/exports.hpp>
#include <assay/text.hpp>
#include <cmath>

namespace deploy {
namespace {

using namespace assay;

/// Some scorers misread escapes.
void set_text(Xml element, const std::string& text) {
  const bool is_plain = text.find_first_of("<>&") == std::string::npos;
  element.append_child(is_plain ? pugi::node_pcdata : pugi::node_cdata).set_value(text.c_str());
}

template <class Item>
void is_not_in(Xml parent, const std::string& field, const std::vector<Item>& items) {
  const Xml test = add_apply(parent, "isNotIn");
  refer(test, field);
  for (const Item& item : items) add_constant(test, item);
}

void declare(Xml dictionary, const Variable& variable, bool is_target) {
  if (variable.is_date) refuse("dates as assay counts them");
  const bool numeric = variable.type == Type::numeric;
  const Xml field = add(dictionary, "DataField",
                        {{"name", variable.name},
                         {"optype", numeric ? "continuous" : "categorical"},
                         {"dataType", numeric ? "double" : "string"}});
  for (std::size_t i = 0; is_target && i < variable.levels.size(); ++i)
    add(field, "Value", {{"value", variable.levels[i]}});
}

}  // namespace

Xml add(Xml parent, const char* name, const std::vector<std::pair<const char*, std::string>>& attributes) {
  Xml node = parent.append_child(name);
  for (const auto& [key, value] : attributes) node.append_attribute(key) = value.c_str();
  return node;
}

Xml add_apply(Xml parent, const std::string& function) { return add(parent, "Apply", {{"function", function}}); }
void refer(Xml parent, const std::string& field) { add(parent, "FieldRef", {{"field", field}}); }
void add_constant(Xml parent, double number) {
  set_text(add(parent, "Constant", {{"dataType", "double"}}), exact_text(number));
}
void add_constant(Xml parent, const std::string& text) {
  set_text(add(parent, "Constant", {{"dataType", "string"}}), text);
}

/// Scorers differ on a FieldRef's own mapMissingTo.
void refer_or(Xml parent, const std::string& field, double fill) {
  const Xml choice = add_apply(parent, "if");
  refer(add_apply(choice, "isMissing"), field);
  add_constant(choice, fill);
  refer(choice, field);
}

void refuse(const std::string& what) { throw Error("PMML cannot express " + what + " exactly; `--as sql` can"); }

std::vector<Comparison> comparisons_of(const Condition& condition, const Variable& variable) {
  if (condition.takes_every_value()) return {{"isNotMissing"}};
  if (variable.type != Type::numeric || condition.takes_no_value()) {
    const std::vector<std::string> texts = kit::listed_texts(condition, variable);
    if (texts.empty()) return {{"isMissing"}};
    return {{condition.test == Condition::Test::except ? "isNotIn" : "isIn", 0, texts}};
  }
  if (condition.is_equality()) return {{"equal", condition.high}};
  std::vector<Comparison> both;
  if (condition.low > -infinity) both.push_back({"greaterThan", condition.low});
  if (condition.high < infinity) both.push_back({"lessOrEqual", condition.high});
  return both;
}

Fields::Fields(const Model& model, Xml root) : model_(model), taken_{model.target->name} {
  const Xml dictionary = add(root, "DataDictionary");
  for (const auto& variable : inputs_of(model)) {
    declare(dictionary, *variable, false);
    taken_.insert(variable->name);
  }
  declare(dictionary, *model.target, true);
  derived_ = add(root, "TransformationDictionary");
  for (const auto& variable : model.columns) {
    if (variable->formula)
      names_.push_back(derive_formula(*variable->formula));
    else
      names_.push_back(variable->type == Type::numeric ? decode_number(*variable) : decode_category(*variable));
  }
}

std::string Fields::claim(std::string name) {
  while (!taken_.insert(name).second) name += '_';
  return name;
}

std::string Fields::next_name() { return claim(fmt::format("assay term {}", taken_.size())); }

Xml Fields::derive(const std::string& name, bool is_text) {
  if (is_text) text_fields_.insert(name);
  return add(derived_, "DerivedField",
             {{"name", name},
              {"optype", is_text ? "categorical" : "continuous"},
              {"dataType", is_text ? "string" : "double"}});
}

std::string Fields::decode_number(const Variable& variable) {
  const std::vector<double> codes = CellMeaning(variable).missing_numbers();
  if (codes.empty()) return variable.name;
  std::string name = claim(variable.name + " decoded");
  const Xml choice = add_apply(derive(name), "if");
  is_not_in(choice, variable.name, codes);
  refer(choice, variable.name);
  return name;
}

std::string Fields::decode_category(const Variable& variable) {
  const CellMeaning meaning(variable);
  std::string text = claim(variable.name + " trimmed");
  refer(add_apply(derive(text, true), "trimBlanks"), variable.name);
  if (const auto spared = kit::decimals_to_spare(meaning)) {
    const std::string trimmed = std::exchange(text, claim(variable.name + " plain"));
    const Xml choice = add_apply(derive(text, true), "if");
    if (spared->empty())
      refer(add_apply(choice, "isNotMissing"), trimmed);
    else
      is_not_in(choice, trimmed, *spared);
    const Xml without_zeros = add_apply(choice, "replace");
    refer(without_zeros, trimmed);
    add_constant(without_zeros, std::string("^(-?[0-9]+)(?:([.][0-9]*[1-9])0+|[.]0+)$"));
    add_constant(without_zeros, std::string("$1$2"));
    refer(choice, trimmed);
  }
  std::string name = claim(variable.name + " decoded");
  const Xml choice = add_apply(derive(name, true), "if");
  is_not_in(choice, text, meaning.texts().back());
  Xml lookup = add(choice, "MapValues", {{"outputColumn", "category"}, {"dataType", "string"}});
  // An unknown value has no place in an order. Among other categories, a new one gets a name that none of them has.
  std::string other = "(other)";
  while (meaning.code_of(other)) other += '_';
  if (variable.type == Type::nominal) lookup.append_attribute("defaultValue") = other.c_str();
  add(lookup, "FieldColumnPair", {{"field", text}, {"column", "cell"}});
  const Xml table = add(lookup, "InlineTable");
  for (Code code = 0; code < meaning.missing_code(); ++code) {
    for (const std::string& spelling : meaning.texts()[code]) {
      const Xml row = add(table, "row");
      set_text(add(row, "cell"), spelling);
      set_text(add(row, "category"), variable.levels[code]);
    }
  }
  return name;
}

std::string Fields::or_zero(std::size_t column, const Conjunction& conjunction) {
  const std::string holds = indicator(conjunction);
  std::string name = next_name();
  const Xml product = add_apply(derive(name), "*");
  refer_or(product, of(column), 0);
  refer(product, holds);
  return name;
}

std::string Fields::highest(const std::vector<double>& starts, const Predictors& predictors) {
  std::string name = next_name();
  const Xml greatest = add_apply(derive(name), "max");
  for (std::size_t i = 0; i < starts.size(); ++i) {
    const Xml sum = add_apply(greatest, "sum");
    add_constant(sum, starts[i]);
    add_constant(sum, 0);
    for (const auto& [field, coefficients] : predictors) {
      if (coefficients[i] == 0) continue;
      const Xml product = add_apply(sum, "*");
      add_constant(product, coefficients[i]);
      refer(product, field);
    }
  }
  return name;
}

std::string Fields::indicator(const Conjunction& conjunction) {
  std::string& name = indicators_[conjunction];
  if (!name.empty()) return name;
  name = next_name();
  Xml parent = derive(name);
  if (conjunction.empty()) add_constant(parent, 1);
  for (const Condition& condition : conjunction) {
    if (&condition != &conjunction.back()) parent = add_apply(parent, "*");
    const Xml by_presence = add_apply(parent, "if");
    refer(add_apply(by_presence, "isMissing"), of(condition.column));
    add_constant(by_presence, condition.missing ? 1 : 0);
    const Xml by_value = add_apply(by_presence, "if");
    const std::vector<Comparison> tests = comparisons_of(condition, *model_.columns[condition.column]);
    const Xml all = tests.size() > 1 ? add_apply(by_value, "and") : by_value;
    for (const Comparison& test : tests) {
      const Xml call = add_apply(all, test.name);
      refer(call, of(condition.column));
      if (!test.name.starts_with("is")) add_constant(call, test.number);
      for (const std::string& text : test.texts) add_constant(call, text);
    }
    add_constant(by_value, 1);
    add_constant(by_value, 0);
  }
  return name;
}

}  // namespace deploy
