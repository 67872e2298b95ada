#include <algorithm>
#include <assay/error.hpp>
#include <assay/model/lineage.hpp>
#include <assay/text.hpp>
#include <cmath>
#include <map>

namespace assay {
namespace {

using Test = Condition::Test;

Condition on_numbers(const Condition& on_bins, const std::vector<double>& cuts) {
  std::vector<Code> bins;
  if (on_bins.test == Test::among) {
    std::ranges::copy_if(on_bins.levels, std::back_inserter(bins), [&](Code bin) { return bin <= cuts.size(); });
  } else if (on_bins.test == Test::interval) {
    const double first = std::max(0.0, std::floor(on_bins.low) + 1);
    const double last = std::min(static_cast<double>(cuts.size()), std::floor(on_bins.high));
    if (first <= last) return bin_range(0, cuts, static_cast<std::size_t>(first), static_cast<std::size_t>(last));
  } else {
    for (Code bin = 0; bin <= cuts.size(); ++bin) {
      if (on_bins.holds(bin)) bins.push_back(bin);
    }
  }
  if (bins.empty()) return Condition::among(0, {});
  if (bins.back() - bins.front() + 1 != bins.size()) {
    throw Malformed("the model is malformed: a condition joins bins that are not neighbours");
  }
  return bin_range(0, cuts, bins.front(), bins.back());
}

Condition on_categories(const Condition& on_merged, const std::vector<Code>& level_of) {
  const bool takes_new = on_merged.holds(level_of.back());
  std::vector<Code> listed;
  for (Code level = 0; level + 1 < level_of.size(); ++level) {
    if (on_merged.holds(level_of[level]) != takes_new) listed.push_back(level);
  }
  return takes_new ? Condition::except(0, std::move(listed)) : Condition::among(0, std::move(listed));
}

/// On a column with two values, a test that tells them apart reads `x = 1`.
void name_single_value(Condition& condition, const std::vector<double>& values) {
  if (values.size() != 2 || condition.holds(values[0]) == condition.holds(values[1])) return;
  const bool missing = condition.missing;
  condition = Condition::equals(condition.column, values[condition.holds(values[0]) ? 0 : 1]);
  condition.missing = missing;
}

/// `x != no` reads `x = yes` where that is all that is left.
void name_single_category(Condition& condition, const Variable& variable) {
  if (condition.test != Test::except || condition.levels.empty() ||
      condition.levels.size() + 1 != variable.levels.size())
    return;
  Code left = 0;
  while (!condition.holds(left)) ++left;
  condition.test = Test::among;
  condition.levels = {left};
}

/// A cut in a column that only stands in for another on a new scale, as (x - 5) / 2, goes back to that one's units.
void undo_scaling(Condition& condition, const Table& source) {
  const Variable& variable = source[condition.column].variable();
  if (!variable.formula || variable.formula->operation != Operation::divide) return;
  const Expression& difference = variable.formula->arguments[0];
  const Expression& scale = variable.formula->arguments[1];
  if (difference.operation != Operation::subtract || scale.operation != Operation::number || scale.number <= 0) return;
  const Expression& cell = difference.arguments[0];
  const Expression& shift = difference.arguments[1];
  if (cell.operation != Operation::column || shift.operation != Operation::number || !variable.name.starts_with('('))
    return;
  const Column& column = source[cell.column];
  const std::span<const Row> order = column.order();
  const auto cut_for = [&](double cut) {
    const auto above = std::ranges::partition_point(
        order, [&](Row row) { return (column[row] - shift.number) / scale.number <= cut; });
    if (above == order.begin() || above == order.end()) return cut * scale.number + shift.number;
    return readable_cut(column[*(above - 1)], column[*above], column.variable());
  };
  condition.column = cell.column;
  condition.low = cut_for(condition.low);
  condition.high = cut_for(condition.high);
  if (condition.low >= condition.high)
    condition = {.column = cell.column, .test = Test::among, .missing = condition.missing};
}

/// Empty unless the expression is `column = 'category'`.
std::optional<Condition> as_condition(const Expression& node, const Variables& columns) {
  if (node.operation != Operation::equal || node.arguments[0].operation != Operation::column ||
      node.arguments[1].operation != Operation::text)
    return std::nullopt;
  const std::vector<std::string>& levels = columns[node.arguments[0].column]->levels;
  const auto found = std::ranges::find(levels, node.arguments[1].text);
  if (found == levels.end()) return std::nullopt;
  return Condition::is(node.arguments[0].column, static_cast<Code>(found - levels.begin()));
}

}  // namespace

Lineage::Lineage(Table source) : source_(std::move(source)), current_{source_.variables()} {
  for (std::size_t column = 0; column < source_.width(); ++column) current_.of.push_back({column});
}

void Lineage::follow(const Recipe& recipe, const Table& result) {
  Origins next{result.variables()};
  for (const Derivation& derivation : recipe.columns) {
    const Column& cells = result[next.of.size()];
    const auto origin_of = [&]<class Way>(const Way& way) {
      if constexpr (std::is_same_v<Way, Keep>)
        return current_.of[way.column];
      else if constexpr (std::is_same_v<Way, Product>)
        return add_derived(derived_from(way, current_.variables).expression, cells, current_);
      else if constexpr (std::is_same_v<Way, Derived>)
        return add_derived(way.expression, cells, current_);
      else
        return follow(way);
    };
    next.of.push_back(std::visit(origin_of, derivation));
  }
  current_ = std::move(next);
  recipes_.push_back({recipe.columns});
}

Lineage::Origin Lineage::follow(const Bins& bins) {
  Origin origin = current_.of[bins.column];
  origin.cuts = bins.cuts;
  if (!std::isnan(origin.fill)) {
    origin.fill = static_cast<double>(std::ranges::lower_bound(bins.cuts, origin.fill) - bins.cuts.begin());
  } else if (bins.missing_bin) {
    origin.fill = static_cast<double>(bins.cuts.size() + 1);
  }
  const Variable& base = source_[origin.base].variable();
  bins_.push_back({base.name, base.is_date, bins.cuts});
  return origin;
}

Lineage::Origin Lineage::follow(const Fill& fill) const {
  Origin origin = current_.of[fill.column];
  if (std::isnan(origin.fill)) origin.fill = fill.value;
  return origin;
}

Lineage::Origin Lineage::follow(const Merge& merge) const {
  Origin origin = current_.of[merge.column];
  const bool merged_before = !origin.level_of.empty();
  const std::vector<Code> codes =
      merged_codes(merge, merged_before ? origin.level_of.back() + 1 : source_[origin.base].level_count());
  for (Code& level : origin.level_of) level = codes[level];
  if (!merged_before) origin.level_of = codes;
  origin.level_of.back() = codes.back();
  if (!std::isnan(origin.fill)) origin.fill = codes[static_cast<Code>(origin.fill)];
  return origin;
}

/// A column that takes the name of one that it reads is known by its formula instead.
Lineage::Origin Lineage::add_derived(const Expression& expression, const Column& cells, const Origins& reads) {
  Variable variable = cells.variable();
  variable.formula = std::make_shared<Expression>(restated(expression, reads));
  const auto is_namesake = [&](std::size_t column) { return reads.variables[column]->name == variable.name; };
  if (std::ranges::any_of(columns_of(expression), is_namesake))
    variable.name = to_text(*variable.formula, source_.variables());
  source_.columns.push_back(cells.renamed(std::move(variable)));
  return {.base = source_.width() - 1};
}

Expression Lineage::restated_test(const Condition& condition, const Origin& origin) const {
  const Condition on_base = restated(condition, origin);
  Expression test = expression_of(on_base, source_[origin.base].variable());
  if (std::isnan(origin.fill) || on_base.missing) return test;
  return call(Operation::all,
              {test, call(Operation::negation, {call(Operation::is_missing, {column_at(origin.base)})})});
}

Expression Lineage::restated(const Expression& expression, const Origins& reads) const {
  const auto is_recoded = [&](std::size_t column) {
    return reads.of[column].cuts || !reads.of[column].level_of.empty();
  };
  if (const auto condition = as_condition(expression, reads.variables); condition && is_recoded(condition->column))
    return restated_test(*condition, reads.of[condition->column]);
  Expression result = expression;
  for (Expression& argument : result.arguments) argument = restated(argument, reads);
  if (expression.operation != Operation::column) return result;

  const Origin& origin = reads.of[expression.column];
  const std::vector<std::string>& levels = reads.variables[expression.column]->levels;
  if (is_recoded(expression.column)) {
    result = call(Operation::choice, {});
    for (Code level = 0; level < levels.size(); ++level) {
      result.arguments.push_back(restated_test(Condition::is(0, level), origin));
      result.arguments.push_back(constant(levels[level]));
    }
    return result;
  }
  if (std::isnan(origin.fill)) return column_at(origin.base);
  Expression fill = levels.empty() ? constant(origin.fill) : constant(levels[static_cast<Code>(origin.fill)]);
  if (reads.variables[expression.column]->is_date) fill.text = date_text(origin.fill);
  return call(Operation::coalesce, {column_at(origin.base), fill});
}

Condition Lineage::restated(const Condition& condition, const Origin& origin) const {
  Condition result = condition;
  if (origin.cuts) result = on_numbers(condition, *origin.cuts);
  if (!origin.level_of.empty()) result = on_categories(condition, origin.level_of);
  result.column = origin.base;
  result.missing = condition.holds(origin.fill);
  return result;
}

/// A filled cell adds a constant, unless the slope has a condition. The filled column is then one of the model's.
void Lineage::restate_slope(Effect& effect, const Origins& reads) {
  const std::size_t column = effect.times.value();
  const Origin& origin = reads.of[column];
  effect.times = origin.base;
  if (std::isnan(origin.fill)) return;
  if (effect.terms.size() != 1 || !effect.terms[0].when.empty()) {
    effect.times = add_derived(column_at(column), Column(reads.variables[column], 0, nullptr), reads).base;
    return;
  }
  effect.otherwise = effect.terms[0].coefficients;
  for (double& added : effect.otherwise) added *= origin.fill;
}

std::size_t Lineage::position_of(const Variable& variable, std::size_t guess) const {
  const Variables& known = current_.variables;
  const auto is_it = [&](const auto& other) {
    return other->name == variable.name && other->levels.size() == variable.levels.size();
  };
  if (guess < known.size() && is_it(known[guess])) return guess;
  const auto found = std::ranges::find_if(known, is_it);
  if (found == known.end())
    throw Malformed("the model is malformed: it reads \"" + variable.name + "\", which its sample lacks");
  return found - known.begin();
}

/// A model may read only some of the current columns, and derive its own.
Lineage::Origins Lineage::origins_of(const Model& model) {
  Origins reads{model.columns};
  for (const auto& variable : model.columns) {
    if (variable->formula)
      reads.of.push_back(add_derived(*variable->formula, Column(variable, 0, nullptr), reads));
    else
      reads.of.push_back(current_.of[position_of(*variable, reads.of.size())]);
  }
  return reads;
}

void Lineage::restate_opaque(Model& model) const {
  Recipe own_columns;
  for (const auto& variable : model.columns)
    own_columns.columns.emplace_back(Keep{position_of(*variable, own_columns.columns.size())});
  std::vector<Recipe>& recipes = std::get<Opaque>(model.form).recipes;
  recipes.insert(recipes.begin(), own_columns);
  recipes.insert(recipes.begin(), recipes_.begin(), recipes_.end());
  model.columns = source_.variables();
  model.columns = inputs_of(model);
}

void Lineage::restate(Model& model) {
  model.bins = bins_;
  if (form_of(model) == Form::opaque) return restate_opaque(model);
  if (auto* ensemble = std::get_if<Ensemble>(&model.form)) {
    for (Model& member : ensemble->members) {
      restate(member);
      drop_unused_columns(member);
    }
  }
  const Origins reads = origins_of(model);
  std::map<std::size_t, std::vector<double>> two_values;
  const auto restate_condition = [&](Condition& condition) {
    const Origin& origin = reads.of[condition.column];
    condition = restated(condition, origin);
    undo_scaling(condition, source_);
    const Column& column = source_[condition.column];
    if (origin.level_of.empty()) name_single_category(condition, column.variable());
    if (!column.is_numeric()) return;
    const auto [values, is_new] = two_values.try_emplace(condition.column);
    if (is_new) values->second = column.few_values(2);
    name_single_value(condition, values->second);
  };
  visit_parts(model, restate_condition, [&](Effect& effect) {
    if (effect.times) restate_slope(effect, reads);
  });
  model.columns = source_.variables();
}

}  // namespace assay
