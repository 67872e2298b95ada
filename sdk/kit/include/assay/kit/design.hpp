// A sample's inputs as the numeric columns of a linear model.
#pragma once

#include <assay/data/sample.hpp>
#include <assay/model/condition.hpp>
#include <map>

namespace assay::kit {

/// A numeric column, or 1 where a condition holds and 0 elsewhere.
struct Regressor {
  Column column;
  std::size_t input = 0;  ///< The column's number in the model.
  std::optional<Condition> when;
  double fill = missing_number;  ///< Stands in for a missing number.

  std::string name() const;
};

using Regressors = std::vector<Regressor>;

/// The rows that a linear model is fitted on.
struct Rows {
  std::size_t count = 0;
  const Row* listed = nullptr;      ///< Without a list, those from `offset` on.
  std::span<const double> weights;  ///< By row of the table; empty when each counts once.
  std::size_t offset = 0;

  static Rows all(const Sample& sample) { return {sample.rows(), nullptr, sample.weight_span()}; }
  static Rows some(const Sample& sample, std::span<const Row> rows) {
    return {rows.size(), rows.data(), sample.weight_span()};
  }
  Row operator[](std::size_t i) const { return listed == nullptr ? static_cast<Row>(offset + i) : listed[i]; }
  double weight(std::size_t i) const { return weights.empty() ? 1 : weights[(*this)[i]]; }
};

/// Writes the regressor's values less `origin`, for as many rows from position `first` on as `out` holds.
void read_values(const Regressor& regressor, const Rows& rows, std::size_t first, double origin, std::span<double> out);

struct Design {
  Regressors regressors;
  std::map<std::size_t, std::vector<Condition>> baselines;  ///< By input: the levels that have no regressor.
  std::vector<std::string> notes;
};

struct DesignOptions {
  bool intercept = true;  ///< Without one, the first nominal input has no baseline.
  /// Whether regressors far beyond the number of rows may be left out, since they would depend on the earlier ones.
  bool in_order = true;
};

/// Each numeric input, and an indicator for every level of the others but the first. A nominal input's rarest levels
/// share one when it has over 200. Throws an Error past 5,000 regressors.
Design design_of(const Sample& sample, const DesignOptions& options = {});

/// Keeps the regressors at these ascending positions. The levels that lose theirs join the baseline.
void keep_regressors(Design& design, std::span<const std::size_t> positions);
/// Names the regressors that are not among the ascending `kept` as dependent ones. Empty when there are none.
std::vector<std::string> note_dependent(const Regressors& all, std::span<const std::size_t> kept, const Sample& sample,
                                        const std::string& where = "");

}  // namespace assay::kit
