#include <algorithm>
#include <assay/kit/byte_table.hpp>
#include <assay/kit/discretizer.hpp>
#include <assay/model/recipe.hpp>
#include <numeric>

namespace assay::kit {
namespace {

/// A cut may pass this share of an average bin's rows to become rounder.
constexpr double rounding_share = 0.4;

std::vector<double> round_cuts(const Column& column, const Sample& sample, std::size_t bins) {
  std::vector<double> cuts = quantile_cuts(column, sample.weight_span(), bins);
  if (cuts.size() < 3 || !column.few_values(bins).empty()) return cuts;
  const std::span<const Row> order = column.order();
  const auto rows_below = [&](double cut) {
    return std::ranges::partition_point(order, [&](Row row) { return column[row] <= cut; }) - order.begin();
  };
  std::vector<double> rounder = cuts;
  for (std::size_t i = 0; i < cuts.size(); ++i) {
    const double reach =
        std::min(i > 0 ? cuts[i] - cuts[i - 1] : infinity, i + 1 < cuts.size() ? cuts[i + 1] - cuts[i] : infinity);
    for (const double share : {0.99, 0.3}) {
      const double cut = readable_cut(cuts[i] - share * reach, cuts[i] + share * reach, column.variable());
      const bool keeps_order = (i == 0 || cut > rounder[i - 1]) && (i + 1 == cuts.size() || cut < cuts[i + 1]);
      if (!keeps_order || std::abs(rows_below(cut) - rows_below(cuts[i])) > rounding_share * order.size() / bins)
        continue;
      rounder[i] = cut;
      break;
    }
  }
  return rounder;
}

/// The bin of each code. Beyond the most, neighbouring values or the rarest categories share one.
std::vector<std::uint8_t> bins_of_levels(const Column& column, ByteColumn& bytes) {
  const Code count = column.level_count();
  std::vector<std::uint8_t> bin_of(count + 1);
  if (bytes.is_ordered) {
    const Code step = std::max<Code>(1, (count + most_bins - 1) / most_bins);
    for (Code level = 0; level < count; ++level) {
      bin_of[level] = static_cast<std::uint8_t>(level / step);
      if (level > 0 && level % step == 0) bytes.cuts.push_back(level - 1);
    }
    bytes.bins = bytes.cuts.size() + 1;
  } else {
    std::vector<std::size_t> rows(count + 1);
    for (std::size_t row = 0; row < column.size(); ++row) ++rows[column.codes()[row]];
    bytes.levels.resize(count);
    std::iota(bytes.levels.begin(), bytes.levels.end(), 0);
    std::ranges::stable_sort(bytes.levels, std::greater(), [&](Code level) { return rows[level]; });
    bytes.levels.resize(std::min<std::size_t>(count, most_bins - 1));
    std::ranges::sort(bytes.levels);
    std::ranges::fill(bin_of, bytes.levels.size());
    for (std::size_t bin = 0; bin < bytes.levels.size(); ++bin)
      bin_of[bytes.levels[bin]] = static_cast<std::uint8_t>(bin);
    bytes.bins = bytes.levels.size() + 1;
  }
  bin_of.back() = static_cast<std::uint8_t>(bytes.bins);
  return bin_of;
}

ByteColumn byte_column(const Column& column, const Sample& sample, std::size_t bins) {
  ByteColumn bytes{.codes = std::vector<std::uint8_t>(column.size()),
                   .is_ordered = column.variable().type != Type::nominal};
  if (column.is_numeric()) {
    bytes.cuts = round_cuts(column, sample, bins);
    bytes.bins = bytes.cuts.size() + 1;
    const Column binned = bin_codes(column, bytes.cuts);
    binned.codes().visit([&](auto codes) { std::ranges::copy(codes, bytes.codes.begin()); });
    return bytes;
  }
  const std::vector<std::uint8_t> bin_of = bins_of_levels(column, bytes);
  column.codes().visit(
      [&](auto codes) { std::ranges::transform(codes, bytes.codes.begin(), [&](Code code) { return bin_of[code]; }); });
  return bytes;
}

}  // namespace

Condition ByteColumn::condition(std::size_t column, const BinSet& passing) const {
  Condition result = Condition::among(column, {});
  if (is_ordered) {
    std::size_t first = 0;
    while (first < bins && !passing[first]) ++first;
    std::size_t last = first;
    while (last + 1 < bins && passing[last + 1]) ++last;
    if (first < bins) result = bin_range(column, cuts, first, last);
  } else {
    const bool takes_others = passing[levels.size()];
    if (takes_others) result.test = Condition::Test::except;
    for (std::size_t bin = 0; bin < levels.size(); ++bin) {
      if (passing[bin] != takes_others) result.levels.push_back(levels[bin]);
    }
  }
  result.missing = passing[bins];
  return result;
}

BinSet ByteColumn::complement(const BinSet& set) const { return bin_run(0, bins + 1) & ~set; }

BinSet bin_run(std::size_t first, std::size_t end) { return (~BinSet() << first) & ~(~BinSet() << end); }

std::vector<ByteColumn> byte_columns(const Sample& sample, std::size_t bins, const Context& context) {
  std::vector<ByteColumn> columns(sample.inputs.width());
  context.sized_for(sample.rows() * columns.size()).parallel_for(columns.size(), [&](std::size_t i) {
    columns[i] = byte_column(sample.inputs[i], sample, std::min(bins, most_bins));
  });
  return columns;
}

}  // namespace assay::kit
