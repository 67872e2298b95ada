#include <fmt/format.h>

#include <algorithm>
#include <assay/kit/exports.hpp>
#include <assay/plugin.hpp>
#include <ostream>

#include "answers.hpp"
#include "sql_cells.hpp"

namespace deploy {
namespace {

using namespace assay;
using Texts = std::vector<std::string>;

/// PostgreSQL compiles a query that it expects to be costly, which for a large model takes minutes and gains nothing.
/// It takes each of these conditions, which always hold, to keep one row in 200.
std::string against_compiling(const Model& model, const Dialect& sql) {
  constexpr std::size_t most_to_compile = 500;
  if (sql.kind() != Dialect::postgresql || length_of(model) + count_conditions(model) <= most_to_compile) return "";
  return "\n  WHERE FLOOR(RANDOM()) = 0 AND FLOOR(RANDOM() / 2) = 0 AND FLOOR(RANDOM() / 3) = 0 /* spares compiling */";
}

std::string kept_name(std::size_t position) { return fmt::format("assay_kept{}", position); }

/// The first stages give the inputs their meaning, and pick up the columns to keep.
void read_inputs(const Model& model, const Texts& kept, const Dialect& sql, Stages& stages) {
  std::vector<std::pair<std::string, Texts>> inputs;
  for (const auto& variable : inputs_of(model)) {
    const std::string name = sql.name(variable->name);
    inputs.emplace_back(name, decoding_steps("d." + name, CellMeaning(*variable), sql));
  }
  for (std::size_t i = 0; i < kept.size(); ++i) inputs.emplace_back(kept_name(i), Texts{"d." + sql.name(kept[i])});
  if (inputs.empty()) inputs.emplace_back("one", Texts{"1"});
  const std::size_t count =
      std::ranges::max(inputs, {}, [](const auto& input) { return input.second.size(); }).second.size();
  for (std::size_t stage = 0; stage < count; ++stage) {
    Texts cells;
    for (const auto& [name, steps] : inputs)
      cells.push_back(stage < steps.size() ? steps[stage] + " AS " + name : name);
    stages.select(cells);
  }
}

class Sql final : public Exporter {
 public:
  static Description describe() {
    return {.name = "sql",
            .summary =
                "One SELECT that gives what `assay predict` does. With `points`, `odds` or `pdo` it adds a scorecard's "
                "score.",
            .takes = {Form::tree, Form::terms, Form::rules, Form::forest, Form::ensemble},
            .parameters = kit::PointsScale::parameters(
                {choice("dialect", {"sqlite", "postgresql", "sqlserver", "mysql"}, "The database."),
                 text("table", "data", "The table to read; a point separates it from its schema."),
                 parameter("keep", Parameter::Type::texts, "Columns to copy into the result, such as a key.")})};
  }
  explicit Sql(const Parameters& parameters)
      : sql_(parameters.text("dialect")),
        table_(parameters.text("table")),
        kept_(parameters.has("keep") ? parameters["keep"].texts() : Texts()) {
    if (parameters.has("points") || parameters.has("odds") || parameters.has("pdo")) scale_.emplace(parameters);
  }

  void write(const Model& trained, std::ostream& out) const override {
    Model model = trained;
    drop_unused_categories(model, 0);
    const Texts& classes = model.target->levels;
    if (scale_ && (classes.size() != 2 || form_of(model) != Form::terms))
      throw Error("a score is for a sum of terms with two classes");
    Stages stages(sql_, sql_.table(table_) + " AS d" + against_compiling(model, sql_));
    read_inputs(model, kept_, sql_, stages);
    Texts labels;
    for (const std::string& name : classes) labels.push_back(sql_.text(name));
    const std::string query = stages.query(results(model, answer_of(model, labels, sql_, stages)));
    // SQL Server joins the stages into one expression again, so its limit is on all of them together.
    sql_.check_size(query);
    if (std::ranges::any_of(inputs_of(model), [](const auto& variable) { return variable->notation.percent; }))
      out << "-- The columns that had percent signs in training must hold 12 for 12%.\n";
    out << query;
  }

 private:
  Texts results(const Model& model, const Answer& answer) const {
    Texts columns{answer.value + " AS prediction"};
    for (std::size_t c = 0; c < answer.probabilities.size(); ++c)
      columns.push_back(answer.probabilities[c] + " AS " + sql_.name("p(" + model.target->levels[c] + ")"));
    if (scale_)
      columns.push_back(fmt::format("{} + {} * ({} - {}) AS score", sql_.number(scale_->offset),
                                    sql_.number(scale_->factor), answer.scores[1 - model.positive],
                                    answer.scores[model.positive]));
    for (std::size_t i = 0; i < kept_.size(); ++i) columns.push_back(kept_name(i) + " AS " + sql_.name(kept_[i]));
    return columns;
  }

  Dialect sql_;
  std::string table_;
  Texts kept_;
  std::optional<kit::PointsScale> scale_;
};

}  // namespace
}  // namespace deploy

ASSAY_PLUGIN(deploy::Sql)
