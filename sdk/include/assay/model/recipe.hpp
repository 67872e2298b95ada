#pragma once

#include <assay/data/sample.hpp>
#include <assay/model/condition.hpp>
#include <assay/model/expression.hpp>
#include <variant>

namespace assay {

/// The column as it is.
struct Keep {
  std::size_t column = 0;
};

/// A numeric column as ordered bins. A value equal to a cut goes into the lower one.
struct Bins {
  std::size_t column = 0;
  std::vector<double> cuts;  ///< Ascending.
  bool missing_bin = false;  ///< Missing cells get a last bin of their own.
};

/// The column with its missing cells set to a number or a code.
struct Fill {
  std::size_t column = 0;
  double value = 0;
};

/// A nominal column in which `levels`, and categories that are new at prediction, become one last level.
struct Merge {
  std::size_t column = 0;
  std::vector<Code> levels;  ///< Ascending.
};

inline constexpr int most_power = 1000;

/// A power of a numeric column.
struct Factor {
  std::size_t column = 0;
  int power = 1;
  double fill = missing_number;  ///< Stands in for a missing cell.
};

/// A product of powers of numeric columns.
struct Product {
  std::vector<Factor> factors;
};

/// A named column from any expression. The model keeps its formula, and so still reads the table's own columns.
struct Derived {
  std::string name;
  Expression expression;
};

using Derivation = std::variant<Keep, Bins, Fill, Merge, Product, Derived>;

/// A fitted transform: how each of the next step's inputs is made from this one's.
struct Recipe {
  std::vector<Derivation> columns;
  bool used_target = false;  ///< Later p-values are then optimistic, and the model says so.
  /// Training rows in place of the step's own, with the same inputs: fewer, more or reweighted. No test row is changed.
  std::optional<Sample> rows;
  /// By position in `columns`: other cells for the training rows, as where a row must not see its own target.
  std::map<std::size_t, Column> training_cells;
};

/// The recipe that changes nothing, as a start.
Recipe keep_all(const Sample& sample);

/// Adds the column, in place of the sample's input of that name if the recipe keeps one.
void put(Recipe& recipe, const Sample& sample, Derived derived);
/// The columns that a `formulas` parameter defines. Each may use the earlier ones, and comes back in terms of
/// `columns`.
std::vector<Derived> parse_formulas(const Value& formulas, const Variables& columns);
/// What the next step trains on.
Sample apply(const Recipe& recipe, Sample sample, const Context& context);
/// Throws an Error when the recipe does not fit the table.
Table apply(const Recipe& recipe, const Table& table, const Context& context);

/// A numeric column as the codes of its bins, which have no names.
Column bin_codes(const Column& column, std::span<const double> cuts);

/// The numbers in the bins from `first` to `last`.
Condition bin_range(std::size_t column, std::span<const double> cuts, std::size_t first, std::size_t last);

/// The code that each level has after a merge, and then the code of the merged level.
std::vector<Code> merged_codes(const Merge& merge, Code level_count);

/// The product as an expression, named by its factors.
Derived derived_from(const Product& product, const Variables& columns);

}  // namespace assay
