#pragma once

#include <fast_float/fast_float.h>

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

}  // namespace assay
