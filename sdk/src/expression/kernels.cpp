#include <cmath>

#include "expression/operations.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "expression/kernels.cpp"
#include <hwy/foreach_target.h>
// Must follow foreach_target.h.
#include <hwy/contrib/math/math-inl.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace assay::operations::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

/// Highway's exponential holds up to 706.
constexpr double widest_exponent = 700;

/// Every cell goes through the same instructions, so that its place in the table changes no bit. Cells outside the
/// vector function's range are done singly.
template <bool is_log>
void transform_cells(std::span<const double> in, double* out) {
  const hn::ScalableTag<double> doubles;
  const std::size_t lanes = hn::Lanes(doubles);
  const double least = is_log ? std::numeric_limits<double>::min() : -widest_exponent;
  const double most = is_log ? std::numeric_limits<double>::max() : widest_exponent;
  std::array<double, hn::MaxLanes(doubles)> cells{};
  std::array<double, hn::MaxLanes(doubles)> results{};
  for (std::size_t first = 0; first < in.size(); first += lanes) {
    const std::size_t count = std::min(lanes, in.size() - first);
    if (count < lanes) std::copy_n(&in[first], count, cells.begin());
    const auto x = hn::LoadU(doubles, count < lanes ? cells.data() : &in[first]);
    const auto is_inside = hn::And(hn::Ge(x, hn::Set(doubles, least)), hn::Le(x, hn::Set(doubles, most)));
    const auto safe = hn::IfThenElse(is_inside, x, hn::Set(doubles, 1));
    const auto y = is_log ? hn::Log(doubles, safe) : hn::Exp(doubles, safe);
    if (count == lanes && hn::AllTrue(doubles, is_inside)) {
      hn::StoreU(y, doubles, out + first);
      continue;
    }
    hn::StoreU(y, doubles, results.data());
    for (std::size_t i = 0; i < count; ++i) {
      const double cell = in[first + i];
      if (!(cell >= least && cell <= most)) results[i] = is_log ? std::log(cell) : std::exp(cell);
      out[first + i] = std::isfinite(results[i]) ? results[i] : missing_number;
    }
  }
}

void vector_logs(std::span<const double> in, double* out) { transform_cells<true>(in, out); }
void vector_exponentials(std::span<const double> in, double* out) { transform_cells<false>(in, out); }

}  // namespace assay::operations::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace assay::operations {

HWY_EXPORT(vector_logs);
HWY_EXPORT(vector_exponentials);

void natural_logs(std::span<const double> in, double* out) { HWY_DYNAMIC_DISPATCH(vector_logs)(in, out); }
void exponentials(std::span<const double> in, double* out) { HWY_DYNAMIC_DISPATCH(vector_exponentials)(in, out); }

}  // namespace assay::operations
#endif
