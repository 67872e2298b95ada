#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <span>

namespace assay {

/// Equal cells over a range of numbers. A larger number never has an earlier cell, and numbers outside
/// the range go to the first or the last. NaN goes to the first.
class Grid {
 public:
  Grid(double low, double high, std::uint32_t cells)
      : low_(low), scale_(high > low ? std::min(cells / (high - low), 1e300) : 0), last_(cells - 1) {}

  std::uint32_t size() const { return static_cast<std::uint32_t>(last_) + 1; }
  std::uint32_t operator()(double number) const {
    const double position = (number - low_) * scale_;
    const double inside = position > 0 ? position : 0;
    return static_cast<std::uint32_t>(static_cast<std::int32_t>(inside < last_ ? inside : last_));
  }
  /// The cell of each number, for a grid of at most 65,536.
  void locate(std::span<const double> numbers, std::uint16_t* cells) const;

 private:
  double low_;
  double scale_;
  double last_;
};

}  // namespace assay
