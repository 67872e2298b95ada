// Where the search gets its counts: by packing the rows of each conjunction together, or from cubes.
#pragma once

#include <memory>

#include "rules/frame.hpp"

#pragma GCC visibility push(hidden)
namespace assay::kit {

/// The counts of every base, for each class and last for all of them.
class Counts {
 public:
  Counts(const Panels& panels, std::size_t classes)
      : panels_(&panels), size_(panels.size()), classes_(classes), cells_((classes + 1) * size_) {}

  std::size_t classes() const { return classes_; }
  float* of(std::size_t then) { return &cells_[then * size_]; }
  const float* of(std::size_t then) const { return &cells_[then * size_]; }
  float of(std::size_t then, Pattern event, std::size_t shift) const {
    return of(then)[event.plus + shift] - of(then)[event.minus + shift] + of(then)[event.again + shift];
  }

  /// Counts the frame's rows that are set in a mask, whose words lie `mask_stride` apart.
  void count(const SearchRows& frame, const Word* mask, std::size_t mask_stride, std::size_t first_base);
  void count_all(const SearchRows& frame);

  void set_all(std::size_t then, float weight) { std::fill_n(of(then) + panels_->all(), panel_columns, weight); }

 private:
  const Panels* panels_;
  std::size_t size_;
  std::size_t classes_;
  std::vector<float> cells_;
};

/// Follows one thread's conjunction. A level is named by how many events are left to add, and counts are given for the
/// bases of the columns after `column`.
class Counter {
 public:
  virtual ~Counter() = default;
  /// Makes level `left - 1` the rows of level `left`, whose counts are `whole`, on which the event holds.
  virtual void narrow(std::size_t left, std::size_t column, Pattern event, const Counts& whole, Counts& part) = 0;
  /// Counts the rows of level 2 that are in a base of the column.
  virtual void count_within(std::size_t base, std::size_t column, Counts& part) = 0;
};

std::unique_ptr<Counter> packing_counter(const Panels& panels, const SearchRows& frame, std::size_t length);

/// The counts of all conjunctions of bases on some rows, up to a length.
struct Cube {
  std::size_t first_base = 0;
  bool is_complement = false;  ///< Its rows are those outside the base, which are fewer.
  std::vector<float> counts;   ///< By class, then by base from the first on.
  std::vector<Cube> within;    ///< By base from the first on.
};

/// Cubes count fewer rows, but take memory and cannot skip a conjunction that is too rare to go on with. `least_share`
/// is that bound, as a share of a class.
bool cubes_pay(const Panels& panels, const Counts& counts, std::size_t length, double least_share);
/// The counts must be exact in single precision, since they are subtracted.
Cube cube_of(const Panels& panels, const SearchRows& frame, std::size_t classes, std::size_t length,
             const Context& context);
/// `shorter` is the frame's cube for `length - 1`.
std::unique_ptr<Counter> cube_counter(const Panels& panels, const SearchRows& frame, std::size_t classes,
                                      std::size_t length, const Cube& shorter);

}  // namespace assay::kit
#pragma GCC visibility pop
