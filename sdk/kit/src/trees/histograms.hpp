#pragma once

#include <assay/kit/node_view.hpp>
#include <atomic>

#pragma GCC visibility push(hidden)
namespace assay::kit {

/// The columns that the grower counts into histograms: nominal and ordered ones, and numeric ones with
/// few values. A large node counts all of them into one array, so that its largest child can be had by
/// subtraction. A small node counts a column when it is asked for.
class Histograms {
 public:
  Histograms(const Sample& sample, const Context& context);

  bool covers(std::size_t column) const { return inputs_[column].has_value(); }
  /// Whether a node of so many rows repays an array of all the counts.
  bool repays_counts(std::size_t rows) const { return !counted_.empty() && rows * counted_.size() >= size_; }
  /// With fractional weights, subtraction would leave crumbs in bins that are empty.
  bool subtracts_exactly() const { return whole_weights_; }

  Buffer<double> count(std::span<const Row> rows, const Context& context) const;
  void subtract(const Buffer<double>& counts, std::span<const Row> rows, const Context& context) const;

  /// From the node's `counts`, or from its rows when those are empty.
  Histogram view(std::size_t column, const NodeView& node, const Buffer<double>& counts) const;

 private:
  struct Input {
    Column codes;
    std::vector<double> values;
    std::size_t offset = 0;
    std::size_t place = 0;  ///< Within a row of `by_row_`.
  };

  /// Where the codes of an input with one-byte codes are.
  struct Layout {
    const std::uint8_t* by_row = nullptr;
    std::size_t stride = 1;

    const std::uint8_t* start(const Input& input) const {
      return by_row != nullptr ? by_row + input.place
                               : reinterpret_cast<const std::uint8_t*>(input.codes.bytes().data());
    }
  };
  /// Scattered rows cost a cache miss for each column. Once there were many, the codes are also stored row by row.
  Layout layout_for(std::size_t rows, std::size_t columns) const;

  void add_rows(double* counts, std::span<const Row> rows, double sign, const Context& context) const;
  void count_columns(std::size_t first, std::size_t end, double* counts, std::span<const Row> rows, double sign,
                     Layout layout) const;
  template <std::size_t Together, class Cell>
  void add_columns(std::size_t first, double* counts, std::span<const Row> rows, double sign, Layout layout) const;
  Histogram view_counts(const Input& input, const NodeView& node, const double* counts) const;
  Histogram view_rows(const Input& input, const NodeView& node) const;

  const Sample& sample_;
  std::vector<std::optional<Input>> inputs_;
  std::vector<Input*> counted_;  ///< Those with one-byte codes first.
  std::size_t narrow_count_ = 0;
  std::size_t width_;
  std::size_t size_ = 0;
  double center_ = 0;  ///< A numeric target is counted as its deviation from this.
  bool whole_weights_;
  mutable std::atomic<std::size_t> scattered_cells_ = 0;
  mutable std::atomic<bool> is_transposed_ = false;
  mutable Buffer<std::uint8_t> by_row_;
};

}  // namespace assay::kit
#pragma GCC visibility pop
