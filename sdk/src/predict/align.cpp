#include <fmt/core.h>

#include <assay/error.hpp>
#include <assay/model/recipe.hpp>
#include <assay/predict.hpp>
#include <unordered_map>

namespace assay {
namespace {

Column with_levels_of(const Variable& trained, const Column& column, bool tells_new) {
  Variable variable = trained;
  // An unknown value has no place in an order, so there it counts as missing.
  const auto unknown = static_cast<Code>(trained.levels.size());
  if (tells_new && trained.type == Type::nominal) variable.levels.emplace_back();
  std::unordered_map<std::string_view, Code> known;
  for (Code code = 0; code < unknown; ++code) known.emplace(trained.levels[code], code);
  std::vector<Code> new_codes;
  for (const std::string& level : column.variable().levels) {
    const auto found = known.find(level);
    new_codes.push_back(found == known.end() ? unknown : found->second);
  }
  new_codes.push_back(static_cast<Code>(variable.levels.size()));
  return column.recode(std::make_shared<Variable>(std::move(variable)), new_codes);
}

Column conformed(const Variable& trained, const Column& column, bool tells_new) {
  if (column.is_numeric() != (trained.type == Type::numeric)) {
    throw Error(fmt::format("column \"{}\" must hold {}, as it did in training", trained.name,
                            column.is_numeric() ? "categories" : "numbers"));
  }
  const bool same = &trained == &column.variable() || trained.levels == column.variable().levels;
  return same ? column : with_levels_of(trained, column, tells_new);
}

}  // namespace

Table align(const Model& model, const Table& table) {
  std::unordered_map<std::string_view, const Column*> by_name;
  for (const Column& column : table.columns) by_name.emplace(column.name(), &column);
  Table aligned{.rows = table.rows};
  // Formulas see each new category by its own text.
  Table with_texts{.rows = table.rows};
  for (const auto& variable : model.columns) {
    const auto found = by_name.find(variable->name);
    if (!variable->formula && found == by_name.end())
      throw Error(fmt::format("the model uses column \"{}\", which the table lacks", variable->name));
    const Column column = variable->formula ? evaluate(*variable->formula, with_texts, variable->name) : *found->second;
    aligned.columns.push_back(conformed(*variable, column, form_of(model) != Form::opaque));
    with_texts.columns.push_back(variable->type == Type::ordered ? aligned.columns.back() : column);
    if (variable->is_date && !column.variable().is_date) with_texts.columns.back() = column.renamed(*variable);
  }
  return aligned;
}

}  // namespace assay
