// The fields of a PMML document: the table's, and those that are derived from them.
#pragma once

#include <assay/model/model.hpp>
#include <map>
#include <pugixml.hpp>
#include <set>

namespace deploy {

using Xml = pugi::xml_node;

Xml add(Xml parent, const char* name, const std::vector<std::pair<const char*, std::string>>& attributes = {});
[[noreturn]] void refuse(const std::string& what);

/// One of the tests that a condition makes of a cell that is not missing.
struct Comparison {
  std::string name;
  double number = 0;
  std::vector<std::string> texts;
};

/// All must hold.
std::vector<Comparison> comparisons_of(const assay::Condition& condition, const assay::Variable& variable);

/// Fields, each with its coefficient in every sum.
using Predictors = std::vector<std::pair<std::string, std::vector<double>>>;

Xml add_apply(Xml parent, const std::string& function);
void refer(Xml parent, const std::string& field);
/// With `fill` for a missing value.
void refer_or(Xml parent, const std::string& field, double fill);
void add_constant(Xml parent, double number);
void add_constant(Xml parent, const std::string& text);

class Fields {
 public:
  /// Adds the dictionaries, with a field that decodes each of the model's columns.
  Fields(const assay::Model& model, Xml root);

  /// The field that holds the column as the model reads it.
  const std::string& of(std::size_t column) const { return names_[column]; }
  /// The same with 0 for a missing cell, and where the conjunction does not hold.
  std::string or_zero(std::size_t column, const assay::Conjunction& conjunction);
  /// A field with the highest of several sums.
  std::string highest(const std::vector<double>& starts, const Predictors& predictors);
  /// A field that is 1 where the conjunction holds, and else 0.
  std::string indicator(const assay::Conjunction& conjunction);
  /// The name, with underscores after it if some field has it already.
  std::string claim(std::string name);

 private:
  Xml derive(const std::string& name, bool is_text = false);
  std::string next_name();
  std::string decode_number(const assay::Variable& variable);
  std::string decode_category(const assay::Variable& variable);
  /// A field for the expression, and one for each of its parts.
  std::string derive_formula(const assay::Expression& node);

  const assay::Model& model_;
  Xml derived_;
  std::set<std::string> taken_;
  std::set<std::string> text_fields_;
  std::vector<std::string> names_;
  std::map<assay::Conjunction, std::string> indicators_;
};

}  // namespace deploy
