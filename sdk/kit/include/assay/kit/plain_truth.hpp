// Real effects mostly come in all sizes. Where some lines only just beat chance, most of those just short of it are
// real too, and a model gains by keeping them. Where all that beat chance do so by far, they are the plain truth, and
// the rest is noise.
#pragma once

#include <assay/data/sample.hpp>

namespace assay::kit {

/// What the best of all conditions on the sample's inputs seldom gains by chance, in log-likelihood.
double chance_gain(const Sample& sample);

/// And what each further category in a set adds to that, since the set is the best of many.
inline constexpr double chance_of_category = 1.5;

/// What a line of a plain truth gains at least, where chance would give that.
double far_beyond(double chance);

/// A model that leaves most of a screened sample's columns unused has not told all.
bool uses_enough(std::size_t used_columns, const Sample& sample);

}  // namespace assay::kit
