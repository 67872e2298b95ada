#include "sort.hpp"

#include <hwy/contrib/sort/vqsort.h>

#include <algorithm>
#include <bit>
#include <cmath>

namespace assay {
namespace {

/// An integer that orders as the number does. Adding 0 makes the two zeros one.
std::uint64_t ordered_bits(double number) {
  const auto bits = std::bit_cast<std::uint64_t>(number + 0.0);
  return bits ^ (static_cast<std::uint64_t>(static_cast<std::int64_t>(bits) >> 63) | (std::uint64_t{1} << 63U));
}

/// Finishes the order of rows whose keys agreed in all the bits that were sorted.
void settle(std::span<Row> run, std::span<const double> numbers) {
  const auto by_number = [numbers](Row a, Row b) { return numbers[a] < numbers[b]; };
  if (!std::ranges::is_sorted(run, by_number)) std::ranges::stable_sort(run, by_number);
}

}  // namespace

Buffer<Row> sort_rows(std::span<const double> numbers) {
  // Each key is the number's leading bits above its row. The top bit stays clear, because vqsort
  // mishandles the largest key.
  const auto row_mask = std::bit_ceil(numbers.size()) - 1;
  const Buffer<std::uint64_t> keys(numbers.size());
  std::size_t count = 0;
  for (std::size_t row = 0; row < numbers.size(); ++row) {
    keys[count] = ((ordered_bits(numbers[row]) >> 1U) & ~row_mask) | row;
    count += std::isnan(numbers[row]) ? 0 : 1;
  }
  thread_local const hwy::Sorter sorter;
  sorter(keys.data(), count, hwy::SortAscending());

  Buffer<Row> order(count);
  for (std::size_t i = 0; i < count; ++i) order[i] = static_cast<Row>(keys[i] & row_mask);
  for (std::size_t i = 1; i < count; ++i) {
    if ((keys[i] ^ keys[i - 1]) > row_mask) continue;
    const std::size_t first = i - 1;
    while (i < count && (keys[i] ^ keys[first]) <= row_mask) ++i;
    settle(order.span().subspan(first, i - first), numbers);
  }
  return order;
}

}  // namespace assay
