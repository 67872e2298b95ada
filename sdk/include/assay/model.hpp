#pragma once

#include <assay/description.hpp>
#include <assay/opaque.hpp>
#include <assay/rules.hpp>
#include <assay/tree.hpp>
#include <variant>

namespace assay {

/// A small table of statistics that is shown with a model.
struct Summary {
  std::string title;
  std::vector<std::string> header;
  std::vector<Value::List> rows;  ///< Texts, numbers, and nulls for empty cells.
};

/// Where a column was cut into bins.
struct Binning {
  std::string column;
  bool is_date = false;
  std::vector<double> cuts;
};

/// A whole fitted pipeline, as plain data. A trainer sets the form and, if it likes, the summaries and
/// notes. The host does the rest: it folds the transforms into the form, so that it reads the table's
/// own columns and predicts without any plugin.
struct Model {
  std::variant<Tree, SumOfTerms, RuleSet, Forest, Opaque> form;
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

/// Visits, for reading or changing, the two kinds of place in which a form names a column.
void visit_parts(Model& model, const std::function<void(Condition&)>& on_condition,
                 const std::function<void(Effect&)>& on_effect);
/// The columns that a table must have for this model: all but the products.
Variables inputs_of(const Model& model);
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
