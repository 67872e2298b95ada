#pragma once

#include <assay/model/model.hpp>
#include <assay/model/recipe.hpp>

namespace assay {

/// Follows a table's columns through recipes, so that a model trained on the result can be rewritten
/// to read the table itself.
class Lineage {
 public:
  explicit Lineage(Table source);

  /// `result` is what the recipe made.
  void follow(const Recipe& recipe, const Table& result);
  /// Rewrites the form in the source's columns and units, and sets the model's `columns` and `bins`.
  void restate(Model& model);

 private:
  /// How a current column's cells come from one of the source, or from a derived one that was added to it.
  struct Origin {
    std::size_t base = 0;
    double fill = missing_number;  ///< The current number or code of a cell that is missing in the base.
    std::optional<std::vector<double>> cuts;
    std::vector<Code> level_of;  ///< After merging: the current code of each base level, then of a new one.
  };

  /// A table as the source gives it.
  struct Origins {
    Variables variables;
    std::vector<Origin> of;
  };

  Origin follow(const Bins& bins);
  Origin follow(const Fill& fill) const;
  Origin follow(const Merge& merge) const;
  Origin add_derived(const Expression& expression, const Column& cells, const Origins& reads);
  Expression restated(const Expression& expression, const Origins& reads) const;
  Expression restated_test(const Condition& condition, const Origin& origin) const;
  Condition restated(const Condition& condition, const Origin& origin) const;
  void restate_slope(Effect& effect, const Origins& reads);
  void restate_opaque(Model& model) const;
  std::size_t position_of(const Variable& variable, std::size_t guess) const;
  Origins origins_of(const Model& model);

  Table source_;
  Origins current_;
  std::vector<Binning> bins_;
  std::vector<Recipe> recipes_;
};

}  // namespace assay
