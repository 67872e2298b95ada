#include <assay/model_file.hpp>
#include <cmath>

#include "names.hpp"

namespace assay {
namespace {

Value saved(const Variable& variable);
Value saved(const Factor& factor);
Value saved(const Condition& condition);
Value saved(const Output& output);
Value saved(const Term& term);
Value saved(const Effect& effect);
Value saved(const Node& node);
Value saved(const Tree& tree);
Value saved(const Rule& rule);
Value saved(const Recipe& recipe);
Value saved(const Summary& summary);
Value saved(const Binning& binning);

/// JSON has no infinity, so that is a text.
Value saved(double number) {
  if (std::isinf(number)) return number > 0 ? "inf" : "-inf";
  const bool whole = std::abs(number) < 1e15 && number == std::floor(number);
  return whole ? Value(static_cast<std::int64_t>(number)) : Value(number);
}

Value saved(const Value& value) { return value.type() == Value::Type::number ? saved(value.number()) : value; }
Value saved(const std::shared_ptr<const Variable>& variable) { return saved(*variable); }

template <class T>
Value saved(const std::vector<T>& items) {
  Value::List list;
  list.reserve(items.size());
  for (const T& item : items) list.push_back(saved(item));
  return list;
}

/// A map that leaves out what is at its default.
class Entries {
 public:
  Entries& add(const char* key, Value value, bool wanted = true) {
    const bool empty = value.type() == Value::Type::list && value.list().empty();
    if (wanted && !empty) map_.emplace_back(key, std::move(value));
    return *this;
  }
  Value done() { return std::move(map_); }

 private:
  Value::Map map_;
};

template <class Names, class Enum>
Value word(const Names& names, Enum value) {
  return names.at(static_cast<std::size_t>(value));
}

Value saved(const Factor& factor) {
  return Entries()
      .add("column", factor.column)
      .add("power", factor.power)
      .add("fill", factor.fill, !std::isnan(factor.fill))
      .done();
}

Value saved(const Variable& variable) {
  const Notation& notation = variable.notation;
  Value::List spellings;
  for (const auto& [text, level] : notation.spellings) spellings.emplace_back(Value::List{text, level});
  return Entries()
      .add("name", variable.name)
      .add("type", word(file_names::types, variable.type))
      .add("levels", variable.levels)
      .add("date", true, variable.is_date)
      .add("decimal", word(file_names::decimal_marks, notation.decimal), notation.decimal != DecimalMark::unknown)
      .add("dates", word(file_names::date_orders, notation.dates), notation.dates != DateOrder::unknown)
      .add("missing", notation.missing)
      .add("spellings", spellings)
      .add("factors", saved(variable.factors))
      .done();
}

Value saved(const Condition& condition) {
  Value::Map map{{"column", condition.column}};
  if (condition.is_equality()) {
    map.emplace_back("equals", condition.high);
  } else if (condition.test == Condition::Test::interval) {
    if (condition.low > -infinity) map.emplace_back("above", condition.low);
    if (condition.high < infinity) map.emplace_back("at_most", condition.high);
  } else {
    map.emplace_back(condition.test == Condition::Test::among ? "among" : "except", condition.levels);
  }
  if (condition.missing) map.emplace_back("missing", true);
  return map;
}

Value saved(const Outcome& outcome) {
  const bool numeric = outcome.classes.empty();
  return Entries()
      .add("rows", outcome.rows)
      .add("weight", saved(outcome.weight))
      .add("classes", saved(outcome.classes))
      .add("mean", outcome.mean, numeric)
      .add("squares", saved(outcome.squares), numeric)
      .done();
}

Value saved(const Output& output) {
  return Entries().add("name", output.name).add("scores", output.scores.value_or(0), output.scores.has_value()).done();
}

Value saved(const Term& term) {
  return Entries()
      .add("when", saved(term.when))
      .add("coefficients", saved(term.coefficients))
      .add("errors", saved(term.errors))
      .add("outcome", saved(term.outcome), term.outcome.weight > 0)
      .add("baseline", true, term.is_baseline)
      .done();
}

Value saved(const Effect& effect) {
  return Entries()
      .add("times", effect.times.value_or(0), effect.times.has_value())
      .add("terms", saved(effect.terms))
      .add("otherwise", saved(effect.otherwise))
      .done();
}

Value saved(const SumOfTerms& sum) {
  return Entries()
      .add("outputs", saved(sum.outputs))
      .add("meaning", word(file_names::meanings, sum.meaning))
      .add("freedom", saved(sum.freedom))
      .add("intercept", saved(sum.intercept))
      .add("effects", saved(sum.effects))
      .done();
}

Value saved(const Node& node) {
  Entries entries;
  entries.add("test", saved(node.test), node.test != Condition()).add("children", node.children);
  entries.add("outcome", saved(node.outcome)).add("estimate", saved(node.estimate));
  if (node.formula) {
    entries.add("formula", saved(node.formula->sum));
    entries.add("least", saved(node.formula->least)).add("most", saved(node.formula->most));
  }
  return entries.done();
}

Value saved(const Tree& tree) { return Entries().add("nodes", saved(tree.nodes)).done(); }

Value saved(const Forest& forest) { return Entries().add("trees", saved(forest.trees)).done(); }

Value saved(const Rule& rule) {
  return Entries()
      .add("when", saved(rule.when))
      .add("then", rule.then)
      .add("outcome", saved(rule.outcome))
      .add("estimate", saved(rule.estimate))
      .add("weight", rule.weight, rule.weight != 1)
      .add("p", rule.p, !std::isnan(rule.p))
      .add("p_adjusted", rule.p_adjusted, !std::isnan(rule.p_adjusted))
      .done();
}

Value saved(const RuleSet& set) {
  return Entries()
      .add("way", word(file_names::ways, set.way))
      .add("rules", saved(set.rules))
      .add("fallback", saved(set.fallback))
      .done();
}

Value::Map entries_of(const Keep& keep) { return {{"keep", keep.column}}; }
Value::Map entries_of(const Bins& bins) {
  return {{"bins", bins.column}, {"cuts", bins.cuts}, {"missing_bin", bins.missing_bin}};
}
Value::Map entries_of(const Fill& fill) { return {{"fill", fill.column}, {"value", fill.value}}; }
Value::Map entries_of(const Merge& merge) { return {{"merge", merge.column}, {"levels", merge.levels}}; }
Value::Map entries_of(const Product& product) { return {{"product", saved(product.factors)}}; }

Value saved(const Recipe& recipe) {
  Value::List columns;
  for (const Derivation& derivation : recipe.columns)
    columns.emplace_back(std::visit([](const auto& way) { return entries_of(way); }, derivation));
  return columns;
}

Value saved(const Opaque& opaque) {
  // In a list, so that any state, even an empty one, is told from none.
  const Value state = opaque.predictor ? Value::List{opaque.predictor->save()} : opaque.state;
  return Entries()
      .add("state", state)
      .add("text", opaque.text)
      .add("size", opaque.size.value_or(0), opaque.size.has_value())
      .add("recipes", saved(opaque.recipes))
      .done();
}

Value saved(const Summary& summary) {
  return Entries().add("title", summary.title).add("header", summary.header).add("rows", saved(summary.rows)).done();
}

Value saved(const Binning& binning) {
  return Entries()
      .add("column", binning.column)
      .add("date", true, binning.is_date)
      .add("cuts", saved(binning.cuts))
      .done();
}

}  // namespace

std::string model_to_json(const Model& model) {
  const Value file = Entries()
                         .add("format", file_names::format)
                         .add("steps", model.steps)
                         .add("target", saved(model.target))
                         .add("outcome", saved(model.outcome))
                         .add("positive", model.positive, model.task() == Task::classification)
                         .add("costs", saved(model.costs))
                         .add("columns", saved(model.columns))
                         .add("bins", saved(model.bins))
                         .add(file_names::forms.at(model.form.index()),
                              std::visit([](const auto& form) { return saved(form); }, model.form))
                         .add("events", saved(model.events), model.events > 1)
                         .add("summaries", saved(model.summaries))
                         .add("notes", model.notes)
                         .done();
  return to_json(file) + "\n";
}

}  // namespace assay
