#include "config/keys.hpp"

#include <algorithm>

namespace assay::host {
namespace {

using Type = Parameter::Type;

Key shaped(std::string name, std::string help, std::string schema) {
  return {text(std::move(name), {}, std::move(help)), std::move(schema)};
}

Key optional_choice(std::string name, std::vector<std::string> choices, std::string help) {
  Parameter chosen = choice(std::move(name), std::move(choices), std::move(help));
  chosen.default_value = {};
  return {chosen};
}

}  // namespace

const std::vector<Key>& top_keys() {
  static const std::vector<Key> keys{
      shaped(
          "data", "A table and its target, or a list of them.",
          R"({"anyOf": [{"$ref": "#/definitions/data"}, {"type": "array", "items": {"$ref": "#/definitions/data"}}]})"),
      shaped("pipelines", "Lists of steps, by name.",
             R"({"type": "object", "additionalProperties": {"$ref": "#/definitions/steps"}})"),
      shaped("evaluate", "How the pipelines are tested.", R"({"$ref": "#/definitions/evaluate"})"),
      shaped("report", "What the report shows.", R"({"$ref": "#/definitions/report"})"),
      shaped("anchors", "A place for YAML anchors that are used further down.", "{}"),
      {integer("seed", 1, "Fixes every random draw.")}};
  return keys;
}

const std::vector<Key>& data_keys() {
  static const std::vector<Key> keys{
      {text("file", {}, "Relative to the experiment. A glob makes a task of each match.")},
      {text("name", {}, "The task's name. By default, the file's stem.")},
      {parameter("target", Type::columns, "A column, a list of them, or \"*\" for each column from all the others.")},
      optional_choice("task", {"classification", "regression"}, "What to do with a target of a few whole numbers."),
      shaped(
          "types", "By column or glob: numeric, nominal, date, or the values in order.",
          R"({"type": "object", "additionalProperties": {"anyOf": [{"enum": ["numeric", "nominal", "date"]}, {"type": "array"}]}})"),
      {parameter("use", Type::columns, "The only inputs.")},
      {parameter("ignore", Type::columns, "Columns to leave out.")},
      shaped("missing", "Further spellings of a missing cell, for all columns or by column.", "{}"),
      optional_choice("decimal", {"point", "comma"}, "The decimal mark, where the cells leave it open."),
      optional_choice("dates", {"day-first", "month-first"}, "The order in a date, where the cells leave it open."),
      optional_choice("percent", {"points", "fraction"},
                      "Whether a cell without a sign writes 12% as 12 or as 0.12, in a column of percentages."),
      {parameter("header", Type::texts, "`false` for a table without a line of names, or the names that it lacks.")},
      {text("encoding", {}, "The text's encoding, such as windows-1251. Short for the reader's parameter.")},
      {text("sheet", {}, "The spreadsheet's sheet. Short for the reader's parameter.")},
      {parameter("group", Type::column, "Rows that share this column's value stay together in every split.")},
      {parameter("weight", Type::column,
                 "Each row's relative importance, as in a survey. Scaling it changes nothing.")},
      {parameter("frequency", Type::column, "Each row stands for so many copies of itself.")},
      {parameter("time", Type::column, "Orders the rows. Every split then tests on later rows than it trains on.")},
      {text("where", {}, "An expression. Only the rows on which it holds are used.")},
      shaped("reference", "By nominal column: the category that the others are measured against.",
             R"({"type": "object"})"),
      shaped("monotone", "By column: the way in which the positive class's probability, or the number, must follow it.",
             R"({"type": "object", "additionalProperties": {"enum": ["increasing", "decreasing"]}})"),
      {text("positive", {}, "The class that two-class metrics and odds are about.")},
      shaped("costs", "The price of each error, by actual and then predicted class.",
             R"({"anyOf": [{"const": "balanced"}, {"type": "object", "additionalProperties": {"type": "object"}}]})"),
      shaped("reader", "The reader, when the file's extension is not enough.", R"({"$ref": "#/definitions/reader"})")};
  return keys;
}

const std::vector<Key>& evaluate_keys() {
  static const std::vector<Key> keys{
      shaped("split", "A resampler. By default, stratified 10-fold cross-validation.",
             R"({"$ref": "#/definitions/resampler"})"),
      shaped(
          "metrics", "The first one ranks the pipelines.",
          R"({"anyOf": [{"$ref": "#/definitions/metric"}, {"type": "array", "items": {"$ref": "#/definitions/metric"}}]})"),
      {parameter("refit", Type::flag, "Also fit each pipeline on all rows, and save that model.")},
      {number("timeout", {}, "Seconds for one trial.").between(0.001, 1e9)}};
  return keys;
}

const std::vector<Key>& report_keys() {
  static const std::vector<Key> keys{
      {flag("points", true, "Plot a sample of single rows. Without this the report holds only summaries.")}};
  return keys;
}

std::vector<std::string> names_of(const std::vector<Key>& keys) {
  std::vector<std::string> names(keys.size());
  std::ranges::transform(keys, names.begin(), [](const Key& key) { return key.parameter.name; });
  return names;
}

const Parameter& key_named(const std::vector<Key>& keys, const std::string& name) {
  return std::ranges::find(keys, name, [](const Key& key) { return key.parameter.name; })->parameter;
}

}  // namespace assay::host
