#include <assay/util/grid.hpp>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "recipe/grid.cpp"
#include <hwy/foreach_target.h>
// Must follow foreach_target.h.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace assay::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

/// Locates as many numbers as fill whole vectors, and returns how many.
std::size_t locate_vectors(std::span<const double> numbers, double low, double scale, double last,
                           std::uint16_t* cells) {
  const hn::ScalableTag<double> doubles;
  const hn::Rebind<std::int32_t, decltype(doubles)> integers;
  const hn::Rebind<std::uint16_t, decltype(doubles)> shorts;
  const std::size_t lanes = hn::Lanes(doubles);
  std::size_t i = 0;
  for (; i + lanes <= numbers.size(); i += lanes) {
    const auto position =
        hn::Mul(hn::Sub(hn::LoadU(doubles, &numbers[i]), hn::Set(doubles, low)), hn::Set(doubles, scale));
    const auto inside =
        hn::Min(hn::IfThenElseZero(hn::Gt(position, hn::Zero(doubles)), position), hn::Set(doubles, last));
    hn::StoreU(hn::DemoteTo(shorts, hn::DemoteTo(integers, inside)), shorts, cells + i);
  }
  return i;
}

}  // namespace assay::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace assay {

HWY_EXPORT(locate_vectors);

void Grid::locate(std::span<const double> numbers, std::uint16_t* cells) const {
  std::size_t i = HWY_DYNAMIC_DISPATCH(locate_vectors)(numbers, low_, scale_, last_, cells);
  for (; i < numbers.size(); ++i) cells[i] = static_cast<std::uint16_t>((*this)(numbers[i]));
}

}  // namespace assay
#endif
