#include <assay/kit/plain_truth.hpp>
#include <cmath>

namespace assay::kit {
namespace {

/// A number's cuts are so alike that more than these add little to chance.
constexpr std::size_t most_cuts = 48;
/// Wide enough that a table whose effects come in all sizes has some between chance and that many times it.
constexpr double far_factor = 3;

}  // namespace

double chance_gain(const Sample& sample) {
  double conditions = 1;
  for (const Column& column : sample.inputs.columns) {
    const std::size_t values = column.is_numeric() ? column.few_values(most_cuts).size() : column.level_count();
    conditions += 2 * static_cast<double>(values == 0 ? most_cuts : values);
  }
  return std::log(conditions);
}

double far_beyond(double chance) { return far_factor * chance; }

bool uses_enough(std::size_t used_columns, const Sample& sample) { return 2 * used_columns > sample.inputs.width(); }

}  // namespace assay::kit
