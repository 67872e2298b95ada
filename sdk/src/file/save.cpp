#include <assay/model_file.hpp>
#include <assay/text.hpp>
#include <cmath>

#include "names.hpp"

namespace assay {
namespace {

/// A finished piece of the file. A large model as values would take ten times the memory.
struct Json {
  std::string text;
};

Json saved(const Variable& variable);
Json saved(const Outcome& outcome);
Json saved(const SumOfTerms& sum);
Json saved(const Derivation& derivation);
Json saved(const Factor& factor);
Json saved(const Condition& condition);
Json saved(const Output& output);
Json saved(const Term& term);
Json saved(const Effect& effect);
Json saved(const Node& node);
Json saved(const Tree& tree);
Json saved(const Rule& rule);
Json saved(const Recipe& recipe);
Json saved(const Summary& summary);
Json saved(const Binning& binning);
Json saved(const Expression& expression);
Json saved(const Model& model);

/// JSON has no infinity, so that is a text.
Json saved(double number) {
  if (std::isinf(number)) return {number > 0 ? "\"inf\"" : "\"-inf\""};
  return {std::isnan(number) ? "null" : exact_text(number)};
}

Json saved(std::integral auto whole) { return {std::to_string(whole)}; }
Json saved(bool flag) { return {flag ? "true" : "false"}; }
Json saved(const Value& value) {
  return value.type() == Value::Type::number ? saved(value.number()) : Json{to_json(value)};
}
Json saved(const std::string& text) { return saved(Value(text)); }
Json saved(const std::pair<std::string, Code>& spelling) {
  return saved(Value(Value::List{spelling.first, spelling.second}));
}
Json saved(const std::pair<Code, double>& entry) {
  return {"[" + saved(entry.first).text + "," + saved(entry.second).text + "]"};
}
Json saved(const std::shared_ptr<const Variable>& variable) { return saved(*variable); }

template <class T>
Json saved(const std::vector<T>& items) {
  Json list{"["};
  for (const T& item : items) list.text.append(&item == items.data() ? "" : ",").append(saved(item).text);
  list.text += ']';
  return list;
}

/// A map that leaves out empty lists.
class Entries {
 public:
  template <class T>
  Entries& add(const char* key, const T& content, bool wanted = true) {
    if (!wanted) return *this;
    const Json json = saved(content);
    return json.text == "[]" ? *this : keep(key, json);
  }
  Entries& keep(const char* key, const Json& json) {
    text_.append(text_.size() == 1 ? "\"" : ",\"").append(key).append("\":").append(json.text);
    return *this;
  }
  Json done() { return {std::move(text_) + '}'}; }

 private:
  std::string text_ = "{";
};

template <class Names, class Enum>
Value word(const Names& names, Enum value) {
  return names.at(static_cast<std::size_t>(value));
}

Json saved(const Factor& factor) {
  return Entries()
      .add("column", factor.column)
      .add("power", factor.power)
      .add("fill", factor.fill, !std::isnan(factor.fill))
      .done();
}

Json saved(const Expression& expression) {
  Entries entries;
  if (expression.operation == Operation::column) return entries.add("column", expression.column).done();
  if (expression.operation == Operation::text) return entries.add("text", expression.text).done();
  if (expression.operation == Operation::number)
    return entries.add("number", expression.number).add("text", expression.text, !expression.text.empty()).done();
  entries.add("operation", std::string(name_of(expression.operation))).add("of", expression.arguments);
  if (const auto& call = expression.call)
    entries.add("step", call->step).keep("state", saved(call->function ? call->function->save() : call->state));
  return entries.done();
}

Json saved(const Variable& variable) {
  const Notation& notation = variable.notation;
  return Entries()
      .add("name", variable.name)
      .add("type", word(file_names::types, variable.type))
      .add("levels", variable.levels)
      .add("date", true, variable.is_date)
      .add("decimal", word(file_names::decimal_marks, notation.decimal), notation.decimal != DecimalMark::unknown)
      .add("dates", word(file_names::date_orders, notation.dates), notation.dates != DateOrder::unknown)
      .add("missing", notation.missing)
      .add("spellings", notation.spellings)
      .add("percent", true, notation.percent)
      .add("bare", word(file_names::bare_percents, notation.bare), notation.bare != BarePercent::unknown)
      .add("currency", notation.currency, !notation.currency.empty())
      .add("calendar", word(file_names::calendars, variable.calendar), variable.calendar != Calendar::dates)
      .add("first_year", notation.first_year, notation.first_year != usual_first_year)
      .add("partial", true, notation.is_partial)
      .add("formula", variable.formula ? *variable.formula : Expression(), variable.formula != nullptr)
      .done();
}

Json saved(const Condition& condition) {
  Entries entries;
  entries.add("column", condition.column);
  if (condition.is_equality()) {
    entries.add("equals", condition.high);
  } else if (condition.test == Condition::Test::interval) {
    entries.add("above", condition.low, condition.low > -infinity)
        .add("at_most", condition.high, condition.high < infinity);
  } else {
    entries.keep(condition.test == Condition::Test::among ? "among" : "except", saved(condition.levels));
  }
  return entries.add("missing", true, condition.missing).done();
}

Json saved(const Outcome& outcome) {
  return Entries()
      .add("rows", outcome.rows)
      .add("weight", outcome.weight)
      .add("classes", outcome.classes)
      .add("mean", outcome.mean, outcome.mean != 0)
      .add("squares", outcome.squares, outcome.squares != 0)
      .done();
}

Json saved(const Output& output) {
  return Entries().add("name", output.name).add("scores", output.scores.value_or(0), output.scores.has_value()).done();
}

Json saved(const Term& term) {
  return Entries()
      .add("when", term.when)
      .add("coefficients", term.coefficients)
      .add("errors", term.errors)
      .add("outcome", term.outcome, term.outcome.weight > 0)
      .add("baseline", true, term.is_baseline)
      .done();
}

Json saved(const Effect& effect) {
  return Entries()
      .add("times", effect.times.value_or(0), effect.times.has_value())
      .add("terms", effect.terms)
      .add("otherwise", effect.otherwise)
      .done();
}

Json saved(const SumOfTerms& sum) {
  return Entries()
      .add("outputs", sum.outputs)
      .add("meaning", word(file_names::meanings, sum.meaning))
      .add("freedom", sum.degrees_of_freedom)
      .add("link", word(file_names::links, sum.link), sum.link != Link::identity)
      .add("intercept", sum.intercept)
      .add("effects", sum.effects)
      .done();
}

Json saved(const Node& node) {
  Entries entries;
  entries.add("test", node.test, node.test != Condition()).add("children", node.children);
  entries.add("outcome", node.outcome).add("estimate", node.estimate).add("packed", node.packed);
  if (node.formula) {
    entries.add("formula", node.formula->sum);
    entries.add("least", node.formula->least).add("most", node.formula->most);
  }
  return entries.done();
}

Json saved(const Tree& tree) { return Entries().add("nodes", tree.nodes).done(); }

Json saved(const Forest& forest) { return Entries().add("starts", forest.starts).add("trees", forest.trees).done(); }

Json saved(const Ensemble& ensemble) {
  return Entries()
      .add("way", word(file_names::ensemble_ways, ensemble.way))
      .add("weights", ensemble.weights)
      .add("offsets", ensemble.offsets)
      .add("members", ensemble.members)
      .done();
}

Json saved(const Rule& rule) {
  return Entries()
      .add("when", rule.when)
      .add("then", rule.then)
      .add("outcome", rule.outcome)
      .add("estimate", rule.estimate)
      .add("weight", rule.weight, rule.weight != 1)
      .add("p", rule.p, !std::isnan(rule.p))
      .add("p_adjusted", rule.p_adjusted, !std::isnan(rule.p_adjusted))
      .done();
}

Json saved(const RuleSet& set) {
  return Entries()
      .add("way", word(file_names::ways, set.way))
      .add("rules", set.rules)
      .add("fallback", set.fallback)
      .done();
}

Json saved(const Keep& keep) { return Entries().add("keep", keep.column).done(); }
Json saved(const Bins& bins) {
  return Entries().add("bins", bins.column).add("cuts", bins.cuts).add("missing_bin", bins.missing_bin).done();
}
Json saved(const Fill& fill) { return Entries().add("fill", fill.column).add("value", fill.value).done(); }
Json saved(const Merge& merge) { return Entries().add("merge", merge.column).add("levels", merge.levels).done(); }
Json saved(const Product& product) { return Entries().add("product", product.factors).done(); }
Json saved(const Derived& derived) {
  return Entries().add("name", derived.name).add("formula", derived.expression).done();
}

Json saved(const Derivation& derivation) {
  return std::visit([](const auto& way) { return saved(way); }, derivation);
}
Json saved(const Recipe& recipe) { return saved(recipe.columns); }

Json saved(const Opaque& opaque) {
  // In a list, so that any state, even an empty one, is told from none.
  const Value state = opaque.predictor ? Value::List{opaque.predictor->save()} : opaque.state;
  return Entries()
      .add("state", state)
      .add("text", opaque.text)
      .add("size", opaque.size.value_or(0), opaque.size.has_value())
      .add("recipes", opaque.recipes)
      .add("maker", opaque.maker, !opaque.maker.empty())
      .done();
}

Json saved(const Chart& chart) {
  return Entries()
      .add("kind", word(file_names::charts, chart.kind))
      .add("y", chart.y)
      .add("first_series", chart.first_series)
      .add("log_x", true, chart.is_log_x)
      .done();
}

Json saved(const Summary& summary) {
  Entries entries;
  entries.add("title", summary.title).add("header", summary.header).add("rows", summary.rows);
  if (summary.chart.kind != Chart::Kind::table) entries.keep("chart", saved(summary.chart));
  return entries.done();
}

Json saved(const Binning& binning) {
  return Entries().add("column", binning.column).add("date", true, binning.is_date).add("cuts", binning.cuts).done();
}

Json saved(const Model& model) {
  return Entries()
      .add("format", file_names::format)
      .add("steps", model.steps)
      .add("target", model.target)
      .add("outcome", model.outcome)
      .add("positive", model.positive, model.task() == Task::classification)
      .add("costs", model.costs)
      .add("columns", model.columns)
      .add("bins", model.bins)
      .keep(file_names::forms.at(model.form.index()),
            std::visit([](const auto& form) { return saved(form); }, model.form))
      .add("events", model.events, model.events > 1)
      .add("summaries", model.summaries)
      .add("notes", model.notes)
      .done();
}

}  // namespace

std::string model_to_json(const Model& model) { return saved(model).text + "\n"; }

}  // namespace assay
