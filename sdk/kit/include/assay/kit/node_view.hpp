#pragma once

#include <assay/data/sample.hpp>

// What the grower shows a split rule.
//
// The target on some rows is summed up as `totals`: the weight of each class or, for a number, the
// weight and then the weighted sum of the deviations from the node's mean.
namespace assay::kit {

/// A node's rows in the order of one numeric column.
struct SortedRows {
  /// With two classes an entry's top bit is the row's class, which spares the scan a lookup.
  static constexpr Row class_bit = Row{1} << 31U;

  std::span<const Row> entries;  ///< The rows that have a value.
  std::span<const Row> missing;
  const double* values = nullptr;

  Row row(std::size_t position) const { return entries[position] & ~class_bit; }
  double value(std::size_t position) const { return values[row(position)]; }
  /// Whether a cut can fall just before this position.
  bool rises_at(std::size_t position) const { return value(position - 1) < value(position); }
};

/// A node's totals for each category, bin or number of a column that has few.
struct Histogram {
  std::span<const Code> codes;  ///< Those that occur in the node, in ascending order, without the missing one.
  std::optional<Code> missing;  ///< The code of the missing cells, if the node has any.
  const double* cells = nullptr;
  std::size_t width = 0;
  std::span<const double> values;  ///< The number that each code of a numeric column stands for.

  const double* totals(Code code) const { return cells + code * width; }
  double value(Code code) const { return values.empty() ? code : values[code]; }
};

class NodeView {
 public:
  const Sample& sample;
  const Outcome& outcome;
  std::span<const Row> rows;  ///< Ascending.
  std::size_t depth;
  std::vector<double> totals;

  /// A numeric column with many values is seen through `sorted`, and any other through `histogram`.
  virtual bool is_sorted(std::size_t column) const = 0;
  virtual SortedRows sorted(std::size_t column) const = 0;
  /// Valid until this thread asks for another.
  virtual Histogram histogram(std::size_t column) const = 0;

  bool has_classes() const { return !outcome.classes.empty(); }
  double weight_of(const double* some_totals) const {
    if (!has_classes()) return some_totals[0];
    double weight = 0;
    for (std::size_t i = 0; i < totals.size(); ++i) weight += some_totals[i];
    return weight;
  }
  /// Gains that differ by less than this are tied: rounding can explain the difference.
  double tolerance() const { return 1e-11 * (has_classes() ? outcome.weight : outcome.squares); }

 protected:
  NodeView(const Sample& whole, const Outcome& own, std::span<const Row> own_rows, std::size_t own_depth)
      : sample(whole),
        outcome(own),
        rows(own_rows),
        depth(own_depth),
        totals(own.classes.empty() ? std::vector<double>{own.weight, 0} : own.classes) {}
  ~NodeView() = default;
};

}  // namespace assay::kit
