// The rows of a search as bits.
//
// A column is stored as its bases: "the cell is at most j". Every event is a sum and difference of up to three of
// those, so its counts follow from theirs. Columns of one shape form a panel in which the same base of each lies side
// by side, and one vector instruction then serves several columns.
#pragma once

#include <assay/kit/rule_search.hpp>

#pragma GCC visibility push(hidden)
namespace assay::kit {

using Word = std::uint32_t;
inline constexpr std::size_t word_rows = 32;
inline constexpr Word every_row = ~Word{0};
/// Also the most that a vector can read past the last base.
inline constexpr std::size_t panel_columns = 64;

/// An event of a panel's first column as `plus - minus + again`, in positions among the bases.
struct Pattern {
  std::uint32_t plus;
  std::uint32_t minus;
  std::uint32_t again;
};

struct Panel {
  std::size_t first_column = 0;
  std::size_t columns = 0;
  std::size_t first_base = 0;
  std::size_t bases_each = 0;
  std::vector<Pattern> patterns;
};

/// The columns in the order of the search. After the bases come a stretch for "all rows" and one for "no row".
struct Panels {
  explicit Panels(const Events& events);

  std::vector<const Events::OfColumn*> columns;
  std::vector<Panel> panels;
  std::vector<std::size_t> panel_of;  ///< By column.
  std::size_t bases = 0;

  std::uint32_t all() const { return static_cast<std::uint32_t>(bases + panel_columns); }
  std::uint32_t none() const { return all() + panel_columns; }
  std::size_t size() const { return none() + 2 * panel_columns; }
  /// No column from this one on has an earlier base.
  std::size_t first_base_from(std::size_t column) const {
    return column == columns.size() ? bases : panel(column).first_base + shift_of(column);
  }
  const Panel& panel(std::size_t column) const { return panels[panel_of[column]]; }
  /// What to add to its panel's patterns.
  std::size_t shift_of(std::size_t column) const { return column - panel(column).first_column; }
};

/// A weight to seven bits, so that rows of nearly the same weight share a segment.
double coarse_weight(double weight);
inline constexpr double coarse_error = 1.0 / 128;

/// Words whose rows have one class and one coarse weight.
struct Segment {
  std::size_t first_word = 0;
  std::size_t rows = 0;
  Code then = 0;
  float weight = 1;

  std::size_t words() const { return (rows + word_rows - 1) / word_rows; }
};

/// Some rows, for the bases from `first_base` on. Each word of all the bases lies together.
struct SearchRows {
  std::vector<Segment> segments;
  std::vector<Word> bits;
  std::size_t first_base = 0;
  std::size_t stride = 0;

  std::size_t words() const { return segments.empty() ? 0 : segments.back().first_word + segments.back().words(); }
  std::size_t rows() const;
  const Word* at(std::size_t word, std::size_t base) const { return &bits[word * stride + base - first_base]; }
};

SearchRows frame_of(const Sample& sample, const Panels& panels, const Context& context);

/// Sets `mask` to the frame's rows on which the event holds, and returns how many they are.
std::size_t mask_of(const Panels& panels, const SearchRows& frame, Pattern event, std::size_t shift,
                    std::vector<Word>& mask);

/// Makes `part` the rows of `whole` that are set in `mask`, packed together.
void project(const SearchRows& whole, const Word* mask, std::size_t first_base, std::size_t bases, SearchRows& part);

/// Sets `counts[class * counts_stride + base - first_base]` to the weight of the rows that are in the base and set in a
/// mask, whose words lie `mask_stride` apart. It writes the classes in order, each up to a vector too far.
void count_bases(const SearchRows& frame, const Word* mask, std::size_t mask_stride, std::size_t first_base,
                 std::size_t bases, float* counts, std::size_t counts_stride, std::size_t classes);

struct Summand {
  const float* counts;
  std::size_t stride;  ///< From class to class.
  float times;
};

/// Sets `count` sums for each class and, after the classes, their totals.
void add_up(std::span<const Summand> summands, std::size_t count, float* sums, std::size_t stride, std::size_t classes);

/// A demand on counts in single precision, loosened by what their rounding can do.
struct Sieve {
  float least_own;
  float most_foreign;
  float slope;
  float bar;
};

struct Passed {
  std::uint32_t column;
  std::uint32_t pattern;
};

/// `own` and `total` have the counts of the bases. Appends the events of the columns from `first_column` on that pass.
void sift(const Panels& panels, std::size_t first_column, const float* own, const float* total, const Sieve& sieve,
          std::vector<Passed>& passed);

/// out = plus - minus + again, from `first` to `end`.
void combine(const float* plus, const float* minus, const float* again, std::size_t first, std::size_t end, float* out);

}  // namespace assay::kit
#pragma GCC visibility pop
