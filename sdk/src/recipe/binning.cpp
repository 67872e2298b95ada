#include "binning.hpp"

#include <algorithm>
#include <array>
#include <assay/print.hpp>
#include <cmath>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "recipe/binning.cpp"
#include <hwy/foreach_target.h>
// Must follow foreach_target.h.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace assay::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

/// Bins as many cells as fill whole vectors, by comparing each with every cut. Returns how many.
std::size_t compare_with_cuts(std::span<const double> cells, std::span<const double> cuts, std::uint8_t* codes) {
  const hn::ScalableTag<double> doubles;
  const hn::Rebind<std::int32_t, decltype(doubles)> integers;
  const hn::Rebind<std::uint8_t, decltype(doubles)> bytes;
  const std::size_t lanes = hn::Lanes(doubles);
  const auto one = hn::Set(doubles, 1);
  const auto missing = hn::Set(doubles, static_cast<double>(cuts.size() + 1));
  std::size_t row = 0;
  for (; row + lanes <= cells.size(); row += lanes) {
    const auto numbers = hn::LoadU(doubles, &cells[row]);
    auto bin = hn::IfThenElseZero(hn::IsNaN(numbers), missing);
    for (const double cut : cuts) bin = hn::IfThenElse(hn::Gt(numbers, hn::Set(doubles, cut)), hn::Add(bin, one), bin);
    hn::StoreU(hn::DemoteTo(bytes, hn::DemoteTo(integers, bin)), bytes, codes + row);
  }
  return row;
}

}  // namespace assay::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
#include <assay/util/grid.hpp>

namespace assay {
namespace {

HWY_EXPORT(compare_with_cuts);
constexpr std::size_t few_cuts = 24;

Code search_bin(std::span<const double> cuts, double cell) {
  if (std::isnan(cell)) return static_cast<Code>(cuts.size() + 1);
  return static_cast<Code>(std::ranges::lower_bound(cuts, cell) - cuts.begin());
}

/// A fine grid leaves at most one cut to compare with, except where the cuts crowd together.
template <class Cell>
void look_up_bins(std::span<const double> cells, std::span<const double> cuts, Cell* codes) {
  const Grid grid(cuts.front(), cuts.back(), 4096);
  std::vector<Code> first_bin(grid.size() + 1);
  for (const double cut : cuts) ++first_bin[grid(cut) + 1];
  for (std::size_t i = 1; i < first_bin.size(); ++i) first_bin[i] += first_bin[i - 1];
  std::vector<double> tops(cuts.begin(), cuts.end());
  tops.push_back(infinity);
  const Code* first = first_bin.data();
  const double* top = tops.data();
  std::array<std::uint16_t, 1024> places{};
  for (std::size_t begin = 0; begin < cells.size(); begin += places.size()) {
    const std::size_t size = std::min(places.size(), cells.size() - begin);
    const auto block = cells.subspan(begin, size);
    grid.locate(block, places.data());
#pragma GCC unroll 4
    for (std::size_t i = 0; i < size; ++i) {
      Code bin = first[places[i]];
      bin += static_cast<Code>(block[i] > top[bin]);
      *codes++ = static_cast<Cell>(block[i] <= top[bin] ? bin : search_bin(cuts, block[i]));
    }
  }
}

template <class Cell>
void write_bins(std::span<const double> cells, std::span<const double> cuts, Cell* codes) {
  if (cuts.size() > few_cuts && cells.size() > 2048) return look_up_bins(cells, cuts, codes);
  std::size_t row = 0;
  if constexpr (sizeof(Cell) == 1) {
    if (cuts.size() <= few_cuts) row = HWY_DYNAMIC_DISPATCH(compare_with_cuts)(cells, cuts, codes);
  }
  for (; row < cells.size(); ++row) codes[row] = static_cast<Cell>(search_bin(cuts, cells[row]));
}

Column binned(const Column& column, std::span<const double> cuts, Variable variable) {
  return Column::coded(std::make_shared<Variable>(std::move(variable)), column.size(), column.has_missing(),
                       [&](auto codes) { write_bins(column.numbers(), cuts, codes.data()); });
}

}  // namespace

Column bin_column(const Column& column, const Bins& bins) {
  Variable variable{.name = column.name(), .type = Type::ordered};
  for (std::size_t bin = 0; bin <= bins.cuts.size(); ++bin) {
    variable.levels.push_back(to_text(bin_range(0, bins.cuts, bin, bin), column.variable()));
  }
  // Its code is the one that missing cells have anyway.
  if (bins.missing_bin) variable.levels.push_back(to_text(Condition::is_missing(0), column.variable()));
  return binned(column, bins.cuts, std::move(variable));
}

Column bin_codes(const Column& column, std::span<const double> cuts) {
  return binned(column, cuts, {.type = Type::ordered, .levels = std::vector<std::string>(cuts.size() + 1)});
}

Condition bin_range(std::size_t column, std::span<const double> cuts, std::size_t first, std::size_t last) {
  return Condition::between(column, first == 0 ? -infinity : cuts[first - 1],
                            last == cuts.size() ? infinity : cuts[last]);
}

}  // namespace assay
#endif
