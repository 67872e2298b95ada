#pragma once

#include <assay/util/value.hpp>
#include <cmath>

namespace assay::host {

/// To five digits, which is all that a chart can show, and a third of the bytes.
inline Value brief(double number) {
  if (!std::isnormal(number) || (std::abs(number) >= 1e4 && std::abs(number) < 1e15)) return std::round(number);
  const double scale = std::pow(10.0, 4 - std::floor(std::log10(std::abs(number))));
  return std::isfinite(scale) ? std::round(number * scale) / scale : number;
}

inline Value brief(const std::vector<double>& numbers) {
  Value::List list;
  for (const double number : numbers) list.push_back(brief(number));
  return list;
}

}  // namespace assay::host
