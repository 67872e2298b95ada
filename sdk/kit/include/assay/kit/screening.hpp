// Which columns tell more about the target than the best of so many would by chance.
#pragma once

#include <assay/model/model.hpp>
#include <assay/parameters.hpp>
#include <functional>

namespace assay::kit {

struct Screening {
  std::vector<std::size_t> kept;  ///< Ascending.
  /// Those that are left out for a kept column that says the same, each with that one.
  std::vector<std::pair<std::size_t, std::size_t>> stand_ins;
};

/// `false-columns`, the `rate` below.
Parameter screening_parameter();

/// Forward selection at a false discovery rate (Benjamini and Gavrilov, 2009); a rate of 1 keeps all. A column is
/// tested alone, then against what boosted trees on the kept ones leave, within their leaves and within the values of
/// other columns. The `proven` ones need no test.
Screening screen(const Sample& sample, double rate, Context& context, std::span<const std::size_t> proven = {});

/// Trains on the kept columns. The model is framed, and its notes say what was left out.
Model train_on_kept(const Sample& sample, const Screening& screening, const Context& context,
                    const std::function<Model(const Sample&)>& train);

}  // namespace assay::kit
