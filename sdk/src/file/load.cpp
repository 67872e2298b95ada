#include <fmt/core.h>

#include <algorithm>
#include <assay/error.hpp>
#include <assay/files.hpp>
#include <assay/model_file.hpp>
#include <assay/text.hpp>

#include "basics/json_view.hpp"
#include "expression/operations.hpp"
#include "names.hpp"

namespace assay {
namespace {

constexpr const char* not_a_model = "not a model; a run saves those as TASK/PIPELINE.model.json";

template <class Read>
auto list_of(const JsonView& value, const Read& read) {
  std::vector<std::decay_t<std::invoke_result_t<Read, const JsonView&>>> items;
  if (value.is_null()) return items;
  items.reserve(value.list().size());
  for (const JsonView item : value.list()) items.push_back(read(item));
  return items;
}

double to_number(const JsonView& value) {
  if (value.is_null()) return missing_number;
  if (value.is_text() && value.text() == "inf") return infinity;
  if (value.is_text() && value.text() == "-inf") return -infinity;
  return value.number();
}

double number_or(const JsonView& value, double fallback) { return value.is_null() ? fallback : to_number(value); }
bool is_set(const JsonView& value) { return !value.is_null() && value.flag(); }
std::string to_string(const JsonView& value) { return value.text(); }

Code to_code(const JsonView& value) {
  if (value.integer() < 0 || value.integer() > std::numeric_limits<std::int32_t>::max())
    throw Error("an index is out of range");
  return static_cast<Code>(value.integer());
}

std::size_t to_index(const JsonView& value) { return to_code(value); }

template <class Enum, class Names>
Enum to_enum(const JsonView& value, const Names& names) {
  if (value.is_null()) return Enum{};
  const auto found = std::ranges::find(names, value.text());
  if (found == names.end()) throw Error(fmt::format("\"{}\" is not a known word", value.text()));
  return static_cast<Enum>(found - names.begin());
}

Factor to_factor(const JsonView& value) {
  return {to_index(value["column"]), static_cast<int>(to_code(value["power"])), to_number(value["fill"])};
}

std::pair<JsonView, JsonView> to_pair(const JsonView& value) {
  const std::vector<JsonView> parts = list_of(value, std::identity());
  if (parts.size() != 2) throw Error("expected a list of two");
  return {parts[0], parts[1]};
}

std::pair<std::string, Code> to_spelling(const JsonView& value) {
  const auto [text, level] = to_pair(value);
  return {text.text(), to_code(level)};
}

std::pair<Code, double> to_class_weight(const JsonView& value) {
  const auto [code, weight] = to_pair(value);
  return {to_code(code), weight.number()};
}

std::string text_or_empty(const JsonView& value) { return value.is_null() ? "" : value.text(); }

int to_year(const JsonView& value) {
  constexpr Code last_year = 9999;
  return value.is_null() ? usual_first_year : static_cast<int>(std::min(to_code(value), last_year));
}

Expression to_expression(const JsonView& value) {
  if (!value["column"].is_null()) return column_at(to_index(value["column"]));
  if (!value["number"].is_null()) return {.number = value["number"].number(), .text = text_or_empty(value["text"])};
  if (!value["text"].is_null()) return constant(value["text"].text());
  const std::optional<Operation> operation = operations::named(value["operation"].text());
  if (!operation) throw Error(fmt::format("\"{}\" is not a known operation", value["operation"].text()));
  Expression expression = call(*operation, list_of(value["of"], to_expression));
  if (operation == Operation::opaque)
    expression.call = std::make_shared<OpaqueCall>(OpaqueCall{nullptr, value["step"].copy(), value["state"].copy()});
  return expression;
}

/// `earlier` are the columns that its formula may read.
std::shared_ptr<const Expression> to_formula(const JsonView& variable, const Variables& earlier) {
  if (!variable["formula"].is_null()) return std::make_shared<Expression>(to_expression(variable["formula"]));
  const Product product{list_of(variable["factors"], to_factor)};
  if (product.factors.empty()) return nullptr;
  if (std::ranges::max(product.factors, {}, &Factor::column).column >= earlier.size())
    throw Error("a factor is out of range");
  return std::make_shared<Expression>(derived_from(product, earlier).expression);
}

std::shared_ptr<const Variable> to_variable(const JsonView& value, const Variables& earlier = {}) {
  const Notation notation{to_enum<DecimalMark>(value["decimal"], file_names::decimal_marks),
                          to_enum<DateOrder>(value["dates"], file_names::date_orders),
                          list_of(value["missing"], to_string),
                          list_of(value["spellings"], to_spelling),
                          is_set(value["percent"]),
                          text_or_empty(value["currency"]),
                          to_enum<BarePercent>(value["bare"], file_names::bare_percents),
                          to_year(value["first_year"]),
                          is_set(value["partial"])};
  return std::make_shared<Variable>(Variable{value["name"].text(), to_enum<Type>(value["type"], file_names::types),
                                             list_of(value["levels"], to_string), is_set(value["date"]), notation,
                                             to_formula(value, earlier),
                                             to_enum<Calendar>(value["calendar"], file_names::calendars)});
}

Variables to_variables(const JsonView& value) {
  Variables variables;
  for (const JsonView& item : list_of(value, std::identity())) variables.push_back(to_variable(item, variables));
  return variables;
}

Condition to_condition(const JsonView& value) {
  const std::size_t column = to_index(value["column"]);
  Condition condition =
      Condition::between(column, number_or(value["above"], -infinity), number_or(value["at_most"], infinity));
  if (!value["equals"].is_null()) condition = Condition::equals(column, value["equals"].number());
  if (!value["among"].is_null()) condition = Condition::among(column, list_of(value["among"], to_code));
  if (!value["except"].is_null()) condition = Condition::except(column, list_of(value["except"], to_code));
  condition.missing = is_set(value["missing"]);
  return condition;
}

Outcome to_outcome(const JsonView& value) {
  if (value.is_null()) return {};
  return {to_index(value["rows"]), value["weight"].number(), list_of(value["classes"], to_number),
          number_or(value["mean"], 0), number_or(value["squares"], 0)};
}

Output to_output(const JsonView& value) {
  return {value["name"].text(), value["scores"].is_null() ? std::nullopt : std::optional(to_code(value["scores"]))};
}

Term to_term(const JsonView& value) {
  return {list_of(value["when"], to_condition), list_of(value["coefficients"], to_number),
          list_of(value["errors"], to_number), to_outcome(value["outcome"]), is_set(value["baseline"])};
}

Effect to_effect(const JsonView& value) {
  return {list_of(value["terms"], to_term),
          value["times"].is_null() ? std::nullopt : std::optional(to_index(value["times"])),
          list_of(value["otherwise"], to_number)};
}

SumOfTerms to_sum(const JsonView& value) {
  return {list_of(value["outputs"], to_output), to_term(value["intercept"]),
          list_of(value["effects"], to_effect), to_enum<SumOfTerms::Meaning>(value["meaning"], file_names::meanings),
          to_number(value["freedom"]),          to_enum<Link>(value["link"], file_names::links)};
}

Node to_node(const JsonView& value) {
  Node node{value["test"].is_null() ? Condition() : to_condition(value["test"]), list_of(value["children"], to_index),
            to_outcome(value["outcome"]), list_of(value["estimate"], to_number)};
  node.packed = list_of(value["packed"], to_class_weight);
  if (!value["formula"].is_null())
    node.formula = {to_sum(value["formula"]), to_number(value["least"]), to_number(value["most"])};
  return node;
}

Chart to_chart(const JsonView& value) {
  if (value.is_null()) return {};
  return {to_enum<Chart::Kind>(value["kind"], file_names::charts), value["y"].text(), to_index(value["first_series"]),
          is_set(value["log_x"])};
}

Summary to_summary(const JsonView& value) {
  const auto to_cell = [](const JsonView& cell) {
    const bool infinite = cell.is_text() && (cell.text() == "inf" || cell.text() == "-inf");
    return infinite ? Value(to_number(cell)) : cell.copy();
  };
  return {value["title"].text(), list_of(value["header"], to_string),
          list_of(value["rows"], [&](const JsonView& row) { return list_of(row, to_cell); }), to_chart(value["chart"])};
}

Binning to_binning(const JsonView& value) {
  return {value["column"].text(), is_set(value["date"]), list_of(value["cuts"], to_number)};
}

Value to_step(const JsonView& value) {
  Value step = value.copy();
  if (step.map().size() != 1) throw Error("a step does not name one algorithm");
  return step;
}

Tree to_tree(const JsonView& value) { return {list_of(value["nodes"], to_node)}; }

Rule to_rule(const JsonView& value) {
  return {list_of(value["when"], to_condition),  to_code(value["then"]),        to_outcome(value["outcome"]),
          list_of(value["estimate"], to_number), number_or(value["weight"], 1), to_number(value["p"]),
          to_number(value["p_adjusted"])};
}

RuleSet to_rules(const JsonView& value) {
  return {to_enum<RuleSet::Way>(value["way"], file_names::ways), list_of(value["rules"], to_rule),
          list_of(value["fallback"], to_number)};
}

Derivation to_derivation(const JsonView& value) {
  if (!value["keep"].is_null()) return Keep{to_index(value["keep"])};
  if (!value["bins"].is_null())
    return Bins{to_index(value["bins"]), list_of(value["cuts"], to_number), is_set(value["missing_bin"])};
  if (!value["fill"].is_null()) return Fill{to_index(value["fill"]), to_number(value["value"])};
  if (!value["merge"].is_null()) return Merge{to_index(value["merge"]), list_of(value["levels"], to_code)};
  if (!value["formula"].is_null()) return Derived{value["name"].text(), to_expression(value["formula"])};
  return Product{list_of(value["product"], to_factor)};
}

Opaque to_opaque(const JsonView& value) {
  if (value["state"].list().size() != 1) throw Error("it has no state");
  return {.text = value["text"].text(),
          .size = value["size"].is_null() ? std::nullopt : std::optional(to_index(value["size"])),
          .state = value["state"].copy(),
          .recipes =
              list_of(value["recipes"], [](const JsonView& recipe) { return Recipe{list_of(recipe, to_derivation)}; }),
          .maker = text_or_empty(value["maker"])};
}

Model to_model(const JsonView& file);

Ensemble to_ensemble(const JsonView& value) {
  return {to_enum<Ensemble::Way>(value["way"], file_names::ensemble_ways), list_of(value["members"], to_model),
          list_of(value["weights"], to_number), list_of(value["offsets"], to_number)};
}

decltype(Model::form) to_form(const JsonView& file) {
  if (!file["ensemble"].is_null()) return to_ensemble(file["ensemble"]);
  if (!file["tree"].is_null()) return to_tree(file["tree"]);
  if (!file["rules"].is_null()) return to_rules(file["rules"]);
  if (!file["forest"].is_null())
    return Forest{list_of(file["forest"]["trees"], to_tree), list_of(file["forest"]["starts"], to_number)};
  if (!file["opaque"].is_null()) return to_opaque(file["opaque"]);
  if (!file["terms"].is_null()) return to_sum(file["terms"]);
  throw Error("it has no form");
}

Model to_model(const JsonView& file) {
  return {.form = to_form(file),
          .summaries = list_of(file["summaries"], to_summary),
          .notes = list_of(file["notes"], to_string),
          .columns = to_variables(file["columns"]),
          .target = to_variable(file["target"]),
          .outcome = to_outcome(file["outcome"]),
          .positive = file["positive"].is_null() ? 0 : to_code(file["positive"]),
          .costs = list_of(file["costs"], to_number),
          .bins = list_of(file["bins"], to_binning),
          .events = number_or(file["events"], 1),
          .steps = list_of(file["steps"], to_step)};
}

}  // namespace

Model model_from_json(std::string_view json) {
  simdjson::dom::parser parser;
  const JsonView file = JsonView::parse(json, parser);
  if (!file.is_map() || file["format"].copy().type() != Value::Type::integer || file["target"].is_null()) {
    throw Error(not_a_model);
  }
  if (file["format"].integer() < file_names::first_format || file["format"].integer() > file_names::format) {
    throw Error(fmt::format("the model has format {}, and this assay reads up to format {}; use a later assay",
                            file["format"].integer(), file_names::format));
  }
  Model model;
  try {
    model = to_model(file);
  } catch (const Error& error) {
    throw Malformed(std::string("the model is malformed: ") + error.what());
  }
  check_well_formed(model);
  return model;
}

Model load_model(const std::string& path) {
  const FileBytes file = read_file(path);
  if (!trimmed(file.bytes).starts_with('{')) throw Error(path + ": " + not_a_model);

  try {
    return model_from_json(file.bytes);
  } catch (const Error& error) {
    throw Error(path + ": " + error.what());
  }
}

}  // namespace assay
