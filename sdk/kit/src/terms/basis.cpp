#include "terms/basis.hpp"

#include <algorithm>
#include <cmath>

namespace assay::kit::terms {
namespace {

/// All pairs of their cuts are tried, so the work grows as the square of this.
constexpr std::size_t bins = 48;

void add_knots(const Column& column, Input& input) {
  const std::size_t count = input.bytes.bins;
  input.numbers = column.numbers();
  input.centres.resize(count + 1);
  std::vector<double> rows(count + 1);
  for (std::size_t row = 0; row < column.size(); ++row) {
    const std::size_t bin = input.bytes.codes[row];
    input.centres[bin] += (column[row] - input.centres[bin]) / ++rows[bin];
  }
  input.centres.pop_back();
  for (std::size_t bin = 0; bin < count; ++bin) {
    if (rows[bin] == 0) input.centres[bin] = input.bytes.cuts[std::min(bin, count - 2)];
  }
  input.knots = column.few_values(count);
  if (!input.knots.empty()) return;
  input.knots = input.bytes.cuts;
  // Skewed amounts often start at a common least value.
  const double least = column[column.order().front()];
  if (input.centres[0] == least) input.knots[0] = least;
}

/// 1 for a step that stays on as the column rises, -1 for one that stays off, and empty for a range between.
std::optional<int> direction_of(const Factor& factor, const Input& input) {
  if (factor.is_slope()) return factor.to > factor.from ? 1 : -1;
  const BinSet values = factor.passing & bin_run(0, input.bytes.bins);
  if (values.none() || values.count() == input.bytes.bins) return 0;
  if (values[0]) return -1;
  return values[input.bytes.bins - 1] ? std::optional(1) : std::nullopt;
}

}  // namespace

std::vector<Input> inputs_of(const Sample& sample, bool has_slopes, const Context& context) {
  std::vector<Input> inputs;
  for (ByteColumn& bytes : byte_columns(sample, bins, context)) {
    const Column& column = sample.inputs[inputs.size()];
    Input& input = inputs.emplace_back(Input{
        .bytes = std::move(bytes), .has_missing = column.has_missing(), .direction = sample.direction(inputs.size())});
    if (has_slopes && column.is_numeric() && input.bytes.bins > 2) add_knots(column, input);
  }
  return inputs;
}

std::optional<Basis> times(Basis basis, const Factor& factor) {
  const auto place = std::ranges::lower_bound(basis, factor.column, {}, &Factor::column);
  if (place == basis.end() || place->column != factor.column) {
    basis.insert(place, factor);
    return basis;
  }
  if (place->is_slope() || factor.is_slope()) return std::nullopt;
  place->passing &= factor.passing;
  return place->passing.none() ? std::nullopt : std::optional(basis);
}

Basis without(Basis basis, std::size_t position) {
  basis.erase(basis.begin() + static_cast<std::ptrdiff_t>(position));
  return basis;
}

std::size_t length_of(const Basis& basis, const std::vector<Input>& inputs) {
  std::size_t length = 0;
  for (const Factor& factor : basis) {
    const Condition condition =
        factor.is_slope() ? Condition() : inputs[factor.column].bytes.condition(factor.column, factor.passing);
    if (factor.is_slope())
      length += std::isinf(factor.to) ? 1 : 2;
    else
      length += std::max(count_tests(condition), condition.levels.size());
  }
  return length;
}

std::optional<int> sign_for(const Basis& basis, const std::vector<Input>& inputs) {
  int sign = 0;
  for (const Factor& factor : basis) {
    const Input& input = inputs[factor.column];
    if (input.direction == 0) continue;
    const std::optional<int> own = direction_of(factor, input);
    if (!own || *own * input.direction * sign < 0) return std::nullopt;
    if (*own != 0) sign = *own * input.direction;
  }
  return sign;
}

void multiply(const Basis& basis, const std::vector<Input>& inputs, std::size_t first, std::span<double> values) {
  for (const Factor& factor : basis) {
    const Input& input = inputs[factor.column];
    if (factor.is_slope()) {
      const double* cells = input.numbers.data() + first;
      const double from = factor.from;
      const double rate = factor.to > from ? factor.scale : -factor.scale;
      const double top = (factor.to - from) * rate;
      for (std::size_t i = 0; i < values.size(); ++i) {
        const double height = (cells[i] - from) * rate;
        const double raised = height > 0 ? height : 0;
        values[i] *= raised < top ? raised : top;
      }
      continue;
    }
    std::array<double, most_bins + 1> passes;
    for (std::size_t bin = 0; bin <= input.bytes.bins; ++bin) passes[bin] = factor.passing[bin] ? 1 : 0;
    const std::uint8_t* codes = input.bytes.codes.data() + first;
    for (std::size_t i = 0; i < values.size(); ++i) values[i] *= passes[codes[i]];
  }
}

}  // namespace assay::kit::terms
