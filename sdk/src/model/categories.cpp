#include <algorithm>
#include <assay/data/meaning.hpp>
#include <assay/model/model.hpp>

namespace assay {
namespace {

using Marks = std::vector<bool>;

/// For each kept level, its code among those.
std::vector<Code> new_codes(const Marks& kept) {
  std::vector<Code> codes(kept.size());
  for (std::size_t level = 1; level < kept.size(); ++level) codes[level] = codes[level - 1] + (kept[level - 1] ? 1 : 0);
  return codes;
}

Variable with_only(const Variable& variable, const Marks& kept) {
  Variable fewer{variable.name, variable.type, {}, false, variable.notation};
  fewer.notation.is_partial = true;
  for (std::size_t level = 0; level < kept.size(); ++level) {
    if (kept[level]) fewer.levels.push_back(variable.levels[level]);
  }
  std::erase_if(fewer.notation.spellings, [&](const auto& spelling) { return !kept[spelling.second]; });
  const std::vector<Code> codes = new_codes(kept);
  for (auto& spelling : fewer.notation.spellings) spelling.second = codes[spelling.second];
  return fewer;
}

/// Without its own entry, `NA` would be a missing cell, and `aabb` would be taken for `AABB`.
void keep_mistakable(const Variable& variable, Marks& kept) {
  const CellMeaning meaning(with_only(variable, kept));
  for (std::size_t level = 0; level < kept.size(); ++level)
    kept[level] = kept[level] || meaning.code_of(variable.levels[level]);
  for (const auto& [text, level] : variable.notation.spellings) kept[level] = kept[level] || meaning.code_of(text);
}

void visit_conditions(Model& model, const std::function<void(Condition&)>& visit) {
  visit_parts(model, visit, [](Effect& /*effect*/) {});
}

}  // namespace

void drop_unused_categories(Model& model, std::size_t most_spare) {
  if (form_of(model) == Form::opaque) return;
  if (auto* ensemble = std::get_if<Ensemble>(&model.form)) {
    for (Model& member : ensemble->members) drop_unused_categories(member, most_spare);
    return;
  }
  std::vector<Marks> kept;
  for (const auto& column : model.columns) {
    kept.emplace_back(column->levels.size(), column->formula != nullptr);
    if (!column->formula) continue;
    for (const std::size_t read : columns_of(*column->formula)) kept[read].assign(kept[read].size(), true);
  }
  visit_conditions(model, [&](const Condition& condition) {
    for (const Code level : condition.levels) kept[condition.column][level] = true;
  });
  std::vector<std::vector<Code>> codes(kept.size());
  for (std::size_t column = 0; column < kept.size(); ++column) {
    const Variable& variable = *model.columns[column];
    if (variable.type != Type::nominal || std::cmp_less_equal(std::ranges::count(kept[column], false), most_spare))
      continue;
    keep_mistakable(variable, kept[column]);
    codes[column] = new_codes(kept[column]);
    model.columns[column] = std::make_shared<Variable>(with_only(variable, kept[column]));
  }
  visit_conditions(model, [&](Condition& condition) {
    if (codes[condition.column].empty()) return;
    for (Code& level : condition.levels) level = codes[condition.column][level];
  });
}

}  // namespace assay
