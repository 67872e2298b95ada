#pragma once

#include <fast_float/fast_float.h>

#include <array>
#include <bit>
#include <cmath>
#include <string_view>

namespace assay {

/// Reads a finite number as a program writes it, with nothing around it.
inline bool parse_plain_number(std::string_view cell, double& number, char decimal = '.') {
  const char* end = cell.data() + cell.size();
  const auto result = fast_float::from_chars_advanced(cell.data(), end, number,
                                                      fast_float::parse_options(fast_float::general, decimal));
  return result.ec == std::errc() && result.ptr == end && std::isfinite(number);
}

/// The same for a decimal of 8 to 16 characters whose mark is among the first 8, and false for anything else. These
/// fill tables of measurements, where fast_float's branches on the sign and on the length are seldom predicted.
inline bool parse_measurement(std::string_view cell, double& number, char decimal) {
  static constexpr std::array powers{1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14};
  constexpr std::uint64_t each = 0x0101010101010101;
  const auto others = [](std::uint64_t bytes) { return ((bytes + 0x76 * each) | bytes) & 0x80 * each; };
  const auto first_bytes = [](std::size_t count) { return (std::uint64_t{1} << 4 * count << 4 * count) - 1; };
  const auto value_of = [](std::uint64_t digits) {
    return static_cast<double>(fast_float::parse_eight_digits_unrolled(digits + '0' * each));
  };
  if (cell.size() < 8) return false;
  const auto sign = static_cast<std::uint64_t>(cell[0] == '-');
  cell.remove_prefix(sign);
  if (cell.size() < 8 || cell.size() > 16) return false;

  std::uint64_t head = fast_float::read_u64(cell.data()) ^ '0' * each;
  const std::size_t mark = std::countr_zero(others(head)) / 8;
  if (mark == 0 || mark == 8 || cell[mark] != decimal) return false;
  head = (head & ~first_bytes(mark + 1)) | (head & first_bytes(mark)) << 8U;
  const std::uint64_t tail =
      (fast_float::read_u64(&cell[cell.size() - 8]) ^ '0' * each) & ~first_bytes(16 - cell.size());
  if ((others(head) | others(tail)) != 0) return false;
  // Fifteen digits and the power are exact, so the one division rounds correctly.
  const double size = (value_of(head) * powers[cell.size() - 8] + value_of(tail)) / powers[cell.size() - 1 - mark];
  number = std::bit_cast<double>(std::bit_cast<std::uint64_t>(size) | sign << 63U);
  return true;
}

}  // namespace assay
