#pragma once

#include <assay/description.hpp>
#include <assay/model/opaque.hpp>
#include <assay/model/rules.hpp>
#include <assay/model/tree.hpp>
#include <variant>

namespace assay {

/// How the report draws a summary, whose first column is along the x axis.
struct Chart {
  enum class Kind : std::uint8_t {
    table,
    lines,
    histogram,  ///< The first two columns are each bar's ends, and the others are classes.
  };

  Kind kind = Kind::table;
  std::string y;                 ///< The axis's title.
  std::size_t first_series = 1;  ///< The columns from this one on are drawn.
  bool is_log_x = false;
};

/// A small table of statistics that is shown with a model.
struct Summary {
  std::string title;
  std::vector<std::string> header;
  std::vector<Value::List> rows;  ///< Texts, numbers, and nulls for empty cells.
  Chart chart;
};

/// Where a column was cut into bins.
struct Binning {
  std::string column;
  bool is_date = false;
  std::vector<double> cuts;
};

struct Model;

/// Several whole models of one target, each of which finds its columns by name.
struct Ensemble {
  enum class Way : std::uint8_t {
    average,  ///< The weighted mean of their numbers or probabilities.
    sum,  ///< `offsets` plus the weighted sum of their numbers or, as the classes' scores, of their log probabilities.
    votes,  ///< Each adds its weight to the score of the class that it predicts, which starts at `offsets`.
  };

  Way way = Way::average;
  std::vector<Model> members;
  std::vector<double> weights;  ///< One for each member.
  std::vector<double> offsets;  ///< One for each class, or for the number. Empty means 0.
};

/// In an ensemble's sum, a smaller probability counts as this.
inline constexpr double least_probability = 1e-6;

/// A whole fitted pipeline, as plain data. A trainer sets the form and, if it likes, the summaries and
/// notes. The host does the rest: it folds the transforms into the form, so that it reads the table's
/// own columns and predicts without any plugin.
struct Model {
  std::variant<Tree, SumOfTerms, RuleSet, Forest, Opaque, Ensemble> form;
  std::vector<Summary> summaries;
  std::vector<std::string> notes;

  Variables columns;  ///< What the form's column numbers refer to.
  std::shared_ptr<const Variable> target;
  Outcome outcome;  ///< Of all the training rows.
  Code positive = 0;
  Costs costs;
  std::vector<Binning> bins;
  double events = 1;  ///< The elementary conditions that training could choose from; adjusted p-values allow for them.
  Value::List steps;  ///< Each is a map from an algorithm's name to its parameters.

  Task task() const { return target->type == Type::numeric ? Task::regression : Task::classification; }
};

inline Form form_of(const Model& model) { return static_cast<Form>(model.form.index()); }

/// Leaves, rules or terms; 0 for an opaque model that does not say.
std::size_t size_of(const Model& model);
/// The tests on all paths, or in all rules or terms.
std::size_t count_conditions(const Model& model);

/// What a reader has to read: each coefficient, answer, cut and named category. A tree's split counts once.
std::size_t length_of(const Model& model);

/// Visits, for reading or changing, the two kinds of place in which a form names a column.
void visit_parts(Model& model, const std::function<void(Condition&)>& on_condition,
                 const std::function<void(Effect&)>& on_effect);
/// The columns that a table must have for this model: all but the derived ones.
Variables inputs_of(const Model& model);
/// Whether any part of it is opaque.
bool needs_plugin(const Model& model);
/// Adds a numeric column that the form can then read, and returns its number. Call `frame` first.
std::size_t add_derived_column(Model& model, const Derived& derived);
/// Forgets the columns that the form does not read.
void drop_unused_columns(Model& model);
/// Forgets the categories that no condition names, in each column that has more than `most_spare` of those. They then
/// count as new ones, which changes no answer.
void drop_unused_categories(Model& model, std::size_t most_spare);
/// Up to so many, a saved model keeps them, so that `predict` can point out the really new ones.
inline constexpr std::size_t usual_spare_categories = 100;

/// Throws an Error that says what is wrong unless the model is safe to predict with and to print.
void check_well_formed(const Model& model);

}  // namespace assay
