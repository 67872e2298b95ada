#pragma once

#include <assay/plugin/stages.hpp>

namespace assay::kit {

/// A transform that cuts each numeric column on its own. A subclass only finds one column's cuts.
class Discretizer : public Transform {
 public:
  /// A discretizer's own parameters, followed by `columns`, `keep-values` and `missing-bin`.
  static std::vector<Parameter> parameters(std::vector<Parameter> own = {});
  /// The same with `monotone`, for one that looks at the target.
  static std::vector<Parameter> supervised_parameters(std::vector<Parameter> own = {});

  Discretizer(const Parameters& parameters, bool uses_target);
  Recipe fit(const Sample& sample, Context& context) const final;

 protected:
  /// Ascending cuts. Called for several columns at once.
  virtual std::vector<double> cuts(const Column& column, const Sample& sample) const = 0;

 private:
  Value columns_;
  std::size_t keep_values_;
  bool missing_bin_;
  bool uses_target_;
  bool monotone_;
};

/// The rows of a column that have neighbouring values, or one value.
struct Run {
  double low = 0;
  double high = 0;
  double weight = 0;
};

/// One run for each distinct value, in ascending order.
std::vector<Run> distinct_values(const Column& column, std::span<const double> weights);

/// Cuts for at most so many bins of about equal weight. A very common value gets a bin of its own.
std::vector<double> quantile_cuts(const Column& column, std::span<const double> weights, std::size_t bins);

/// A sample with the column as its one input, and only the rows on which that has a value.
Sample rows_with_value(const Column& column, const Sample& sample);

/// The readable cuts between all neighbouring runs.
std::vector<double> cuts_between(std::span<const Run> runs, const Variable& variable);
/// The readable cuts before the runs at these positions.
std::vector<double> cuts_before(std::span<const std::size_t> positions, std::span<const Run> runs,
                                const Variable& variable);

}  // namespace assay::kit
