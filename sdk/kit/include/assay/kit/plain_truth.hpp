// Real effects mostly come in all sizes. Where some lines only just beat chance, most of those just short of it are
// real too, and a model gains by keeping them. Where all that beat chance do so by far, the rest are noise.
#pragma once

#include <cstddef>

namespace assay::kit {

/// Whether a line beats by far what chance would give it. Both are in log-likelihood.
inline bool is_far_beyond(double gain, double chance) { return gain > 3 * chance; }

/// A model that leaves most of the screened columns unused has not told all.
inline bool uses_enough(std::size_t used_columns, std::size_t screened_columns) {
  return 2 * used_columns > screened_columns;
}

}  // namespace assay::kit
