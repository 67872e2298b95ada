#include "histograms.hpp"

#include <algorithm>
#include <array>
#include <assay/model/recipe.hpp>
#include <bit>
#include <cmath>

namespace assay::kit {
namespace {

constexpr std::size_t columns_together = 4;
constexpr std::size_t counted_together = 7;
constexpr std::size_t most_counted_classes = 8;

/// What a thread's last histogram points into. All cells but those of `codes` are 0.
struct Scratch {
  std::vector<double> cells;
  std::vector<std::uint64_t> seen;
  std::vector<Code> codes;
  std::size_t dirty_width = 0;

  /// Inlined, it would look the thread's address up again at every use.
  [[gnu::noinline]] static Scratch& cleared(std::size_t slots, std::size_t width) {
    thread_local Scratch scratch;
    double* cells = scratch.cells.data();
    for (std::size_t i = 0, dirty = scratch.dirty_width; i < dirty; ++i) {
      for (const Code code : scratch.codes) cells[code * dirty + i] = 0;
    }
    scratch.dirty_width = 0;
    scratch.codes.clear();
    scratch.cells.resize(std::max(scratch.cells.size(), slots * width));
    return scratch;
  }
};

Histogram histogram_of(std::span<const Code> codes, Code missing_code, const double* cells, std::size_t width,
                       std::span<const double> values) {
  if (codes.empty() || codes.back() != missing_code) return {codes, std::nullopt, cells, width, values};
  return {codes.first(codes.size() - 1), missing_code, cells, width, values};
}

}  // namespace

Histograms::Histograms(const Sample& sample, const Context& context)
    : sample_(sample),
      inputs_(sample.inputs.width()),
      width_(sample.task() == Task::classification ? sample.class_count() : 2),
      center_(sample.task() == Task::classification ? 0 : outcome_of(sample).mean),
      whole_weights_(
          std::ranges::all_of(sample.weight_span(), [](double w) { return w == std::floor(w) && w < 1e6; })) {
  // With few rows to a value, scanning the rows in order is quicker than counting them.
  const std::size_t few = std::min(most_narrow_levels, std::max<std::size_t>(4, sample.rows() / (4 * width_)));
  context.parallel_for(inputs_.size(), [&](std::size_t i) {
    const Column& column = sample.inputs[i];
    if (!column.is_numeric()) {
      inputs_[i] = {column};
    } else if (std::vector<double> values = column.few_values(few); !values.empty()) {
      inputs_[i] = {bin_codes(column, std::span(values).first(values.size() - 1)), values};
    }
  });
  for (auto& input : inputs_) {
    if (!input) continue;
    input->offset = size_;
    size_ += (input->codes.level_count() + 1) * width_;
    counted_.push_back(&*input);
  }
  const auto is_narrow = [](const Input* input) { return input->codes.level_count() <= most_narrow_levels; };
  narrow_count_ = counted_.size() - std::ranges::stable_partition(counted_, is_narrow).size();
  for (std::size_t i = 0; i < narrow_count_; ++i) counted_[i]->place = i;
}

Histograms::Layout Histograms::layout_for(std::size_t rows, std::size_t columns) const {
  const std::size_t cells = sample_.rows() * narrow_count_;
  if (rows * 12 > sample_.rows() || cells < 1'000'000) return {};
  if (is_transposed_) return {by_row_.data(), narrow_count_};
  const std::size_t before = scattered_cells_.fetch_add(rows * columns);
  if (before > cells / 8 || before + rows * columns <= cells / 8) return {};
  by_row_ = Buffer<std::uint8_t>(cells);
  constexpr std::size_t block = 512;
  for (std::size_t first = 0; first < sample_.rows(); first += block) {
    const std::size_t count = std::min(block, sample_.rows() - first);
    for (std::size_t i = 0, stride = narrow_count_; i < stride; ++i) {
      const std::uint8_t* from = Layout().start(*counted_[i]) + first;
      std::uint8_t* to = &by_row_[first * stride + i];
#pragma GCC unroll 8
      for (std::size_t row = 0; row < count; ++row) to[row * stride] = from[row];
    }
  }
  is_transposed_ = true;
  return {by_row_.data(), narrow_count_};
}

/// Several columns at a time share the row's lookups, and keep the processor from waiting on one counter.
template <std::size_t Together, class Cell>
void Histograms::add_columns(std::size_t first, double* counts, std::span<const Row> rows, double sign,
                             Layout layout) const {
  std::array<const Cell*, Together> codes{};
  std::array<double*, Together> cells{};
  for (std::size_t i = 0; i < Together; ++i) {
    codes[i] = reinterpret_cast<const Cell*>(layout.start(*counted_[first + i]));
    cells[i] = counts + counted_[first + i]->offset;
  }
  const std::span<const double> weights = sample_.weight_span();
  const std::size_t width = width_;
  if (sample_.task() == Task::classification) {
    const Codes classes = sample_.target.codes();
    for (const Row row : rows) {
      const double weight = weights.empty() ? sign : sign * weights[row];
      const std::size_t label = classes[row];
#pragma GCC unroll 4
      for (std::size_t i = 0; i < Together; ++i) cells[i][codes[i][row * layout.stride] * width + label] += weight;
    }
    return;
  }
  const double* targets = sample_.target.numbers().data();
  for (const Row row : rows) {
    const double weight = weights.empty() ? sign : sign * weights[row];
    const double sum = weight * (targets[row] - center_);
#pragma GCC unroll 4
    for (std::size_t i = 0; i < Together; ++i) {
      double* totals = cells[i] + std::size_t{codes[i][row * layout.stride]} * 2;
      totals[0] += weight;
      totals[1] += sum;
    }
  }
}

/// The common case, classes without weights, counts in integers: those take half the cache and a third of the time.
void Histograms::count_columns(std::size_t first, std::size_t end, double* counts, std::span<const Row> rows,
                               double sign, Layout layout) const {
  constexpr std::size_t slots = most_narrow_levels + 1;
  constexpr std::size_t ahead = 24;
  std::array<const std::uint8_t*, counted_together> codes{};
  for (std::size_t i = 0; i < counted_together; ++i) codes[i] = layout.start(*counted_[std::min(first + i, end - 1)]);
  // A line of padding keeps the columns' counters for one code out of one set of the cache.
  std::array<std::array<std::array<Row, slots + 16>, counted_together>, most_counted_classes> tallies;
  std::fill_n(tallies.begin(), width_, decltype(tallies)::value_type{});
  const auto* classes = reinterpret_cast<const std::uint8_t*>(sample_.target.bytes().data());
  for (std::size_t position = 0; position < rows.size(); ++position) {
    __builtin_prefetch(codes[0] + rows[std::min(position + ahead, rows.size() - 1)] * layout.stride);
    auto& tally = tallies[classes[rows[position]]];
    const std::size_t at = rows[position] * layout.stride;
#pragma GCC unroll 8
    for (std::size_t i = 0; i < counted_together; ++i) ++tally[i][codes[i][at]];
  }
  for (std::size_t i = first; i < end; ++i) {
    double* cells = counts + counted_[i]->offset;
    for (std::size_t c = 0, width = width_; c < width; ++c) {
      for (std::size_t code = 0, last = counted_[i]->codes.level_count(); code <= last; ++code)
        cells[code * width + c] += sign * tallies[c][i - first][code];
    }
  }
}

void Histograms::add_rows(double* counts, std::span<const Row> rows, double sign, const Context& context) const {
  const Layout layout = layout_for(rows.size(), narrow_count_);
  const Context& threads = context.sized_for(rows.size() * counted_.size());
  const bool plain =
      !sample_.weights && sample_.class_count() > 0 && width_ <= most_counted_classes && rows.size() > 500 * width_;
  const std::size_t done = plain ? narrow_count_ : 0;
  threads.parallel_blocks(done, counted_together, [&](std::size_t first, std::size_t end) {
    count_columns(first, end, counts, rows, sign, layout);
  });
  threads.parallel_blocks(counted_.size() - done, columns_together, [&](std::size_t first, std::size_t end) {
    first += done;
    end += done;
    if (first + columns_together <= narrow_count_)
      return add_columns<columns_together, std::uint8_t>(first, counts, rows, sign, layout);
    for (; first < end; ++first) {
      if (first < narrow_count_)
        add_columns<1, std::uint8_t>(first, counts, rows, sign, layout);
      else
        add_columns<1, Code>(first, counts, rows, sign, {});
    }
  });
}

Buffer<double> Histograms::count(std::span<const Row> rows, const Context& context) const {
  Buffer<double> counts(size_);
  std::ranges::fill(counts, 0);
  add_rows(counts.data(), rows, 1, context);
  return counts;
}

void Histograms::subtract(const Buffer<double>& counts, std::span<const Row> rows, const Context& context) const {
  add_rows(counts.data(), rows, -1, context);
}

Histogram Histograms::view(std::size_t column, const NodeView& node, const Buffer<double>& counts) const {
  const Input& input = inputs_[column].value();
  return counts.empty() ? view_rows(input, node) : view_counts(input, node, counts.data() + input.offset);
}

Histogram Histograms::view_counts(const Input& input, const NodeView& node, const double* counts) const {
  const std::size_t slots = input.codes.level_count() + 1;
  Scratch& scratch = Scratch::cleared(slots, width_);
  scratch.codes.resize(slots);
  Code* next = scratch.codes.data();
  const bool two_classes = node.has_classes() && width_ == 2;
  for (Code code = 0; code < slots; ++code) {
    const double* totals = counts + code * width_;
    *next = code;
    next += (two_classes ? totals[0] + totals[1] : node.weight_of(totals)) > 0 ? 1 : 0;
  }
  scratch.codes.resize(static_cast<std::size_t>(next - scratch.codes.data()));
  if (!node.has_classes()) {
    for (const std::size_t code : scratch.codes) {
      scratch.cells[2 * code] = counts[2 * code];
      scratch.cells[2 * code + 1] = counts[2 * code + 1] - counts[2 * code] * (node.outcome.mean - center_);
    }
    scratch.dirty_width = width_;
    counts = scratch.cells.data();
  }
  return histogram_of(scratch.codes, input.codes.missing_code(), counts, width_, input.values);
}

Histogram Histograms::view_rows(const Input& input, const NodeView& node) const {
  const std::size_t slots = input.codes.level_count() + 1;
  Scratch& scratch = Scratch::cleared(slots, width_);
  scratch.seen.assign((slots + 63) / 64, 0);
  double* cells = scratch.cells.data();
  std::uint64_t* seen = scratch.seen.data();
  const bool narrow = slots <= most_narrow_levels + 1;
  const Layout layout = narrow ? layout_for(node.rows.size(), 1) : Layout();
  const Codes codes(layout.start(input), sample_.rows(), narrow);
  const std::span<const double> weights = sample_.weight_span();
  const auto count_rows = [&](const auto& add) {
    codes.visit([&, stride = layout.stride, width = width_](auto column) {
      for (const Row row : node.rows) {
        const std::size_t code = column.data()[row * stride];
        seen[code / 64] |= std::uint64_t{1} << (code % 64);
        add(cells + code * width, row, weights.empty() ? 1 : weights[row]);
      }
    });
  };
  if (node.has_classes()) {
    count_rows(
        [classes = sample_.target.codes()](double* totals, Row row, double weight) { totals[classes[row]] += weight; });
  } else {
    count_rows([targets = sample_.target.numbers(), mean = node.outcome.mean](double* totals, Row row, double weight) {
      totals[0] += weight;
      totals[1] += weight * (targets[row] - mean);
    });
  }
  scratch.codes.resize(std::min(slots, node.rows.size()));
  Code* next = scratch.codes.data();
  for (std::size_t word = 0; word < scratch.seen.size(); ++word) {
    for (std::uint64_t bits = seen[word]; bits != 0; bits &= bits - 1)
      *next++ = static_cast<Code>(word * 64) + static_cast<Code>(std::countr_zero(bits));
  }
  scratch.codes.resize(static_cast<std::size_t>(next - scratch.codes.data()));
  scratch.dirty_width = width_;
  return histogram_of(scratch.codes, input.codes.missing_code(), cells, width_, input.values);
}

}  // namespace assay::kit
