#include "linear/products.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "linear/products.cpp"
#include <hwy/foreach_target.h>
// Must follow foreach_target.h.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace assay::kit::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

/// Three columns by four: twelve sums and their operands fill the sixteen registers of AVX2.
void add_tile(const double* left, const double* right, const double* upcoming, const Block& block, double* sums,
              std::size_t sums_stride) {
  const hn::CappedTag<double, vector_rows> tag;
  const std::size_t stride = block.stride;
  hn::Vec<decltype(tag)> tile[3 * tile_columns];
#pragma GCC unroll 12
  for (auto& sum : tile) sum = hn::Zero(tag);
  for (std::size_t row = 0; row < block.rows; row += hn::Lanes(tag)) {
    __builtin_prefetch(upcoming + row, 0, 2);
    const auto a = hn::LoadU(tag, left + row);
    const auto b = hn::LoadU(tag, left + stride + row);
    const auto c = hn::LoadU(tag, left + 2 * stride + row);
#pragma GCC unroll 4
    for (std::size_t j = 0; j < tile_columns; ++j) {
      const auto other = hn::LoadU(tag, right + j * stride + row);
      tile[j] = hn::MulAdd(a, other, tile[j]);
      tile[tile_columns + j] = hn::MulAdd(b, other, tile[tile_columns + j]);
      tile[2 * tile_columns + j] = hn::MulAdd(c, other, tile[2 * tile_columns + j]);
    }
  }
#pragma GCC unroll 12
  for (std::size_t i = 0; i < 3 * tile_columns; ++i)
    sums[i / tile_columns * sums_stride + i % tile_columns] += hn::GetLane(hn::SumOfLanes(tag, tile[i]));
}

void add_tiles(const Block& block, std::size_t leading, double* sums, std::size_t sums_stride) {
  std::size_t fetched = 0;
  for (std::size_t i = 0; i < leading; i += 3) {
    for (std::size_t j = i; j < block.columns; j += tile_columns) {
      const double* left = block.cells + i * block.stride;
      add_tile(left, block.cells + j * block.stride, fetched < block.upcoming.size() ? block.upcoming[fetched++] : left,
               block, sums + i * sums_stride + j, sums_stride);
    }
  }
}

}  // namespace assay::kit::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace assay::kit {

HWY_EXPORT(add_tiles);

void add_products(const Block& block, std::size_t leading, double* sums, std::size_t sums_stride) {
  HWY_DYNAMIC_DISPATCH(add_tiles)(block, leading, sums, sums_stride);
}

}  // namespace assay::kit
#endif
