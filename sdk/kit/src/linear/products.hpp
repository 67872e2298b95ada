#pragma once

#include <cstddef>
#include <span>

#pragma GCC visibility push(hidden)
namespace assay::kit {

/// The kernel reads whole tiles of columns and whole vectors of rows, so both must be padded with zeros.
inline constexpr std::size_t tile_columns = 4;
inline constexpr std::size_t vector_rows = 32;

struct Block {
  const double* cells;
  std::size_t stride;  ///< From one column to the next.
  std::size_t rows;
  std::size_t columns;
  std::span<const double* const> upcoming;  ///< Stretches of as many rows, to fetch while the products are made.
};

/// Adds the product of columns i < `leading` and j >= i to `sums[i * sums_stride + j]`, and may add others beside.
void add_products(const Block& block, std::size_t leading, double* sums, std::size_t sums_stride);

}  // namespace assay::kit
#pragma GCC visibility pop
