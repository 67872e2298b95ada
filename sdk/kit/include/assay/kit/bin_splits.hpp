// The best division in two of a column's bins, for any statistics that add up.
#pragma once

#include <algorithm>
#include <assay/kit/byte_table.hpp>

namespace assay::kit {

struct BinSplit {
  double merit = -infinity;  ///< Of both sides together, less the price of the categories that it names.
  BinSet left;
};

/// A `Judge` has `width`, the statistics of a bin, and takes a pointer to those in:
///   weight(sums), merit(sums), allows(left, right), and key(sums, total), by which categories are put in order.
template <class Judge>
class BinSplitter {
 public:
  /// `sums` has each bin's statistics in turn, the missing cells' last. Only the bins in `present` are divided.
  BinSplitter(const ByteColumn& column, const double* sums, const BinSet& present, const Judge& judge)
      : column_(column),
        sums_(sums),
        present_(present),
        judge_(judge),
        total_(judge.width),
        left_(judge.width),
        right_(judge.width) {
    for (std::size_t bin = 0; bin <= column.bins; ++bin) {
      if (!present[bin] || !(judge.weight(of(bin)) > 0)) continue;
      filled_.push_back(bin);
      for (std::size_t i = 0; i < judge.width; ++i) total_[i] += of(bin)[i];
    }
  }

  BinSplit ordered() {
    const bool has_missing = !filled_.empty() && filled_.back() == column_.bins;
    sweep(filled_, filled_.size(), 0);
    if (has_missing) {
      std::rotate(filled_.begin(), filled_.end() - 1, filled_.end());
      sweep(filled_, filled_.size(), 0, 2);
    }
    // The cut goes to the middle of any empty bins after it.
    std::size_t last = 0;
    std::size_t next = column_.bins;
    for (const std::size_t bin : filled_) {
      if (bin < column_.bins && best_.left[bin])
        last = std::max(last, bin);
      else
        next = std::min(next, bin);
    }
    best_.left |= bin_run(0, next == column_.bins ? next : (last + next) / 2 + 1) & present_;
    return best_;
  }

  /// The left side has at most `most` categories, and no empty one.
  BinSplit nominal(std::size_t most, double price_each) {
    std::vector<double> keys(column_.bins + 1);
    for (const std::size_t bin : filled_) keys[bin] = judge_.key(of(bin), total_.data());
    std::ranges::stable_sort(filled_, {}, [&](std::size_t bin) { return keys[bin]; });
    sweep(filled_, most, price_each);
    std::ranges::reverse(filled_);
    sweep(filled_, most, price_each);
    for (const std::size_t bin : filled_) sweep({&bin, 1}, 1, price_each);
    return best_;
  }

 private:
  const double* of(std::size_t bin) const { return sums_ + bin * judge_.width; }

  void sweep(std::span<const std::size_t> order, std::size_t most, double price_each, std::size_t fewest = 1) {
    std::ranges::fill(left_, 0);
    BinSet left;
    for (std::size_t count = 1; count <= std::min(most, order.size()) && count < filled_.size(); ++count) {
      left[order[count - 1]] = true;
      for (std::size_t i = 0; i < judge_.width; ++i) {
        left_[i] += of(order[count - 1])[i];
        right_[i] = total_[i] - left_[i];
      }
      const double merit =
          judge_.merit(left_.data()) + judge_.merit(right_.data()) - price_each * static_cast<double>(count - 1);
      if (count >= fewest && merit > best_.merit && judge_.allows(left_.data(), right_.data())) best_ = {merit, left};
    }
  }

  const ByteColumn& column_;
  const double* sums_;
  BinSet present_;
  const Judge& judge_;
  std::vector<std::size_t> filled_;
  std::vector<double> total_;
  std::vector<double> left_;
  std::vector<double> right_;
  BinSplit best_;
};

/// What the monotone splits above a node leave of its values.
struct Bounds {
  double least = -infinity;
  double most = infinity;

  bool allow(double left, double right, int direction) const {
    return direction * (right - left) >= 0 && std::min(left, right) >= least && std::max(left, right) <= most;
  }

  /// Of the left and the right child.
  std::array<Bounds, 2> divided(double left, double right, int direction) const {
    const double middle = std::clamp((left + right) / 2, least, most);
    if (direction == 0) return {*this, *this};
    if (direction > 0) return {Bounds{least, middle}, Bounds{middle, most}};
    return {Bounds{middle, most}, Bounds{least, middle}};
  }
};

}  // namespace assay::kit
