#include <fmt/core.h>

#include <algorithm>
#include <assay/error.hpp>
#include <assay/model/recipe.hpp>
#include <assay/text.hpp>
#include <cmath>
#include <numeric>

#include "binning.hpp"

namespace assay {
namespace {

void require(bool holds, const char* otherwise) {
  if (!holds) throw Malformed(std::string("the recipe is malformed: ") + otherwise);
}

struct Deriver {
  const Table& table;
  const Context& context;

  const Column& input(std::size_t column) const {
    require(column < table.width(), "a column is out of range");
    return table[column];
  }

  Column operator()(const Keep& keep) const { return input(keep.column); }

  Column operator()(const Bins& bins) const {
    require(input(bins.column).is_numeric(), "only numeric columns can be binned");
    require(std::ranges::adjacent_find(bins.cuts, std::greater_equal()) == bins.cuts.end() &&
                std::ranges::all_of(bins.cuts, [](double cut) { return std::isfinite(cut); }),
            "cuts must be finite and ascending");
    return bin_column(table[bins.column], bins);
  }

  Column operator()(const Fill& fill) const {
    const Column& column = input(fill.column);
    if (column.is_numeric()) {
      require(std::isfinite(fill.value), "a fill value is not finite");
      const Buffer<double> cells(column.size());
      std::ranges::replace_copy_if(
          column.numbers(), cells.begin(), [](double cell) { return std::isnan(cell); }, fill.value);
      return {column.shared_variable(), cells.size(), cells.memory(), false};
    }
    require(fill.value >= 0 && fill.value < column.level_count(), "a fill value is no category");
    std::vector<Code> new_codes(column.level_count());
    std::iota(new_codes.begin(), new_codes.end(), 0);
    new_codes.push_back(static_cast<Code>(fill.value));
    return column.recode(column.shared_variable(), new_codes);
  }

  Column operator()(const Merge& merge) const {
    const Column& column = input(merge.column);
    require(column.variable().type == Type::nominal, "only nominal columns can be merged");
    require(std::ranges::adjacent_find(merge.levels, std::greater_equal()) == merge.levels.end() &&
                (merge.levels.empty() || merge.levels.back() < column.level_count()),
            "merged levels must be the column's own, in ascending order");
    std::vector<Code> new_codes = merged_codes(merge, column.level_count());
    Variable variable{.name = column.name(), .type = Type::nominal};
    for (Code code = 0; code < column.level_count(); ++code) {
      if (new_codes[code] != new_codes.back()) variable.levels.push_back(column.variable().levels[code]);
    }
    variable.levels.emplace_back("(other)");
    ++new_codes.back();  // Missing cells stay missing.
    return column.recode(std::make_shared<Variable>(std::move(variable)), new_codes);
  }

  Column operator()(const Product& product) const {
    require(!product.factors.empty(), "a product has no factor");
    for (const Factor& factor : product.factors) {
      require(input(factor.column).is_numeric() && factor.power >= 1 && factor.power <= most_power,
              "a factor must be a positive power of a numeric column");
    }
    const Derived derived = derived_from(product, table.variables());
    Column column = (*this)(derived);
    if (count_undefined(derived.expression, table, column) > 0)
      throw Error(fmt::format("{} is too large for a number; rescale the column", derived.name));
    return column;
  }

  Column operator()(const Derived& derived) const try {
    return evaluate(derived.expression, table, derived.name, context);
  } catch (const Error& error) {
    throw Malformed(fmt::format("the recipe is malformed: in \"{}\", {}", derived.name, error.what()));
  }
};

void note_undefined(const Recipe& recipe, const Table& inputs, const Table& made, const Context& context) {
  for (std::size_t i = 0; i < made.width(); ++i) {
    const auto* derived = std::get_if<Derived>(&recipe.columns[i]);
    if (const std::size_t count = derived ? count_undefined(derived->expression, inputs, made[i]) : 0; count > 0)
      context.notice(derived->name + " is undefined, and so missing, on " + counted(count, "training row"));
  }
}

}  // namespace

std::vector<Code> merged_codes(const Merge& merge, Code level_count) {
  std::vector<Code> codes(level_count + 1, static_cast<Code>(level_count - merge.levels.size()));
  Code next = 0;
  for (Code code = 0; code < level_count; ++code) {
    if (!std::ranges::binary_search(merge.levels, code)) codes[code] = next++;
  }
  return codes;
}

Recipe keep_all(const Sample& sample) {
  Recipe recipe;
  for (std::size_t column = 0; column < sample.inputs.width(); ++column) recipe.columns.emplace_back(Keep{column});
  return recipe;
}

Table apply(const Recipe& recipe, const Table& table, const Context& context) {
  std::vector<std::optional<Column>> made(recipe.columns.size());
  context.sized_for(table.rows * made.size()).parallel_for(made.size(), [&](std::size_t i) {
    made[i] = std::visit(Deriver{table, context}, recipe.columns[i]);
  });
  Table result{.rows = table.rows};
  for (auto& column : made) result.columns.push_back(std::move(column).value());
  return result;
}

void put(Recipe& recipe, const Sample& sample, Derived derived) {
  const auto is_namesake = [&](const Derivation& derivation) {
    if (const auto* keep = std::get_if<Keep>(&derivation)) return sample.inputs[keep->column].name() == derived.name;
    return std::holds_alternative<Derived>(derivation) && std::get<Derived>(derivation).name == derived.name;
  };
  const auto place = std::ranges::find_if(recipe.columns, is_namesake);
  if (place == recipe.columns.end())
    recipe.columns.emplace_back(std::move(derived));
  else
    *place = std::move(derived);
}

Sample apply(const Recipe& recipe, Sample sample, const Context& context) {
  const std::shared_ptr<const Table> unselected =
      sample.unselected || !recipe.used_target ? sample.unselected : std::make_shared<Table>(sample.inputs);
  if (recipe.rows) {
    const auto levels_of = [](const Column& column) { return std::pair(column.is_numeric(), column.level_count()); };
    require(recipe.rows->rows() > 0 && recipe.rows->rows() == recipe.rows->inputs.rows,
            "its training rows are none, or of uneven length");
    require(std::ranges::equal(recipe.rows->inputs.columns, sample.inputs.columns, {}, levels_of, levels_of),
            "its training rows have other columns");
    sample = *recipe.rows;
  }
  sample.unselected = unselected;
  Table made = apply(recipe, sample.inputs, context);
  note_undefined(recipe, sample.inputs, made, context);
  sample.inputs = std::move(made);
  for (const auto& [position, cells] : recipe.training_cells) {
    require(position < sample.inputs.width() && cells.size() == sample.rows() && cells.is_numeric() &&
                sample.inputs[position].is_numeric(),
            "its training cells do not fit");
    sample.inputs.columns[position] = cells.renamed(sample.inputs[position].variable());
  }
  return sample;
}

Derived derived_from(const Product& product, const Variables& columns) {
  Expression whole = call(Operation::multiply, {});
  std::vector<std::string> names;
  for (const auto& [column, power, fill] : product.factors) {
    const std::string& name = columns.at(column)->name;
    const bool needs_brackets = name.find_first_of("*^") != std::string::npos;
    names.push_back(power == 1 ? name : fmt::format("{}^{}", needs_brackets ? "(" + name + ")" : name, power));
    const Expression base =
        std::isnan(fill) ? column_at(column) : call(Operation::coalesce, {column_at(column), constant(fill)});
    whole.arguments.push_back(power == 1 ? base : call(Operation::power, {base, constant(power)}));
  }
  const bool is_power = whole.arguments.size() == 1 && product.factors[0].power > 1;
  return {join(names, "*"), is_power ? whole.arguments[0] : whole};
}

std::vector<Derived> parse_formulas(const Value& formulas, const Variables& columns) {
  constexpr std::size_t most_nodes = 1'000'000;  // Formulas that repeat each other could double at every step.
  Table visible;
  std::vector<Expression> meanings;
  for (const auto& column : columns) {
    meanings.push_back(column_at(visible.width()));
    visible.columns.emplace_back(column, 0, nullptr);
  }
  std::vector<Derived> all;
  for (const auto& [name, text] : formulas.map()) {
    Expression expression = parse_expression(text.text(), visible.variables());
    const Column empty = evaluate(expression, visible, name);
    std::size_t nodes = 0;
    rewrite_nodes(expression, [&](Expression& node) {
      if (node.operation != Operation::column) return;
      node = Expression(meanings[node.column]);
      visit_nodes(node, [&](const Expression& /*part*/) { ++nodes; });
      if (nodes > most_nodes) throw Error("the formulas are too long; divide them among several steps");
    });
    type_of(expression, columns);
    const std::size_t position = visible.find(name).value_or(visible.width());
    visible.columns.resize(std::max(visible.width(), position + 1), empty);
    visible.columns[position] = empty;
    meanings.resize(visible.width());
    meanings[position] = expression;
    all.push_back({name, std::move(expression)});
  }
  return all;
}

}  // namespace assay
