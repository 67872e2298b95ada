#pragma once

#include <assay/util/buffer.hpp>

namespace assay {

struct Predictions {
  Buffer<double> values;         ///< Each row's number, or the code of its class.
  Buffer<double> probabilities;  ///< At `row * class_count + class`.
  std::size_t class_count = 0;

  Predictions() = default;
  Predictions(std::size_t rows, std::size_t classes)
      : values(rows), probabilities(rows * classes), class_count(classes) {}

  std::span<double> probabilities_of(std::size_t row) const {
    return probabilities.span().subspan(row * class_count, class_count);
  }
};

}  // namespace assay
