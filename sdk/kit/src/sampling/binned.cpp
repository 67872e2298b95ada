#include <assay/kit/binned.hpp>
#include <assay/kit/discretizer.hpp>
#include <assay/model/recipe.hpp>

namespace assay::kit {

Binned::Binned(const Sample& sample, std::size_t bins, const Context& context)
    : codes(sample.inputs), cuts(codes.width()) {
  context.sized_for(codes.rows * codes.width()).parallel_for(codes.width(), [&](std::size_t i) {
    const Column& column = sample.inputs[i];
    if (column.is_numeric())
      codes.columns[i] = bin_codes(column, cuts[i] = quantile_cuts(column, sample.weight_span(), bins));
    for (Code code = 1; column.variable().type == Type::ordered && code < column.level_count(); ++code)
      cuts[i].push_back(code - 1);
  });
}

Condition Binned::run(std::size_t column, Code first, Code last) const {
  return bin_range(column, cuts[column], first, last);
}

}  // namespace assay::kit
