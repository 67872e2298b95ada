#pragma once

#include <assay/model.hpp>
#include <assay/recipe.hpp>

namespace assay {

/// Follows a table's columns through recipes, so that a model trained on the result can be rewritten
/// to read the table itself.
class Lineage {
 public:
  explicit Lineage(Table source);

  void follow(const Recipe& recipe);
  /// Rewrites the form in the source's columns and units, and sets the model's `columns` and `bins`.
  void restate(Model& model) const;

 private:
  /// How a current column's cells come from one column of the source.
  struct Origin {
    std::size_t base = 0;
    double fill = missing_number;  ///< The current number or code of a cell that is missing in the base.
    std::optional<std::vector<double>> cuts;
    std::vector<Code> level_of;  ///< After merging: the current code of each base level, then of a new one.
  };

  Origin derive(const Keep& keep) const;
  Origin derive(const Bins& bins);
  Origin derive(const Fill& fill) const;
  Origin derive(const Merge& merge) const;
  Origin derive(const Product& product);
  Condition restated(const Condition& condition) const;

  Table source_;  ///< With the products that recipes made appended.
  std::vector<Origin> origins_;
  std::vector<Binning> bins_;
  std::vector<Recipe> recipes_;
};

}  // namespace assay
