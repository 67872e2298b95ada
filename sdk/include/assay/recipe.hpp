#pragma once

#include <assay/condition.hpp>
#include <assay/sample.hpp>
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

/// A product of powers of numeric columns.
struct Product {
  std::vector<Factor> factors;
};

using Derivation = std::variant<Keep, Bins, Fill, Merge, Product>;

/// A fitted transform: how each of the next step's inputs is made from this one's.
struct Recipe {
  std::vector<Derivation> columns;
  bool used_target = false;  ///< Later p-values are then optimistic, and the model says so.
};

/// The recipe that changes nothing, as a start.
Recipe keep_all(const Sample& sample);

/// Throws an Error when the recipe does not fit the table.
Table apply(const Recipe& recipe, const Table& table, const Context& context);

/// A numeric column as the codes of its bins, which have no names.
Column bin_codes(const Column& column, std::span<const double> cuts);

/// The numbers in the bins from `first` to `last`.
Condition bin_range(std::size_t column, std::span<const double> cuts, std::size_t first, std::size_t last);

/// The code that each level has after a merge, and then the code of the merged level.
std::vector<Code> merged_codes(const Merge& merge, Code level_count);

/// The product's cells, as a column named by its formula.
Column multiply(const std::vector<Factor>& factors, const Table& table);

}  // namespace assay
