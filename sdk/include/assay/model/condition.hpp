#pragma once

#include <assay/data/table.hpp>
#include <compare>

namespace assay {

/// A set of one column's cells. Trees, rules, terms and bins are all made of these.
struct Condition {
  enum class Test : std::uint8_t {
    interval,  ///< `low < x <= high`, on numbers or on the codes of an ordered column.
    among,     ///< One of `levels`.
    except,    ///< Any category but `levels`, even one that training never saw.
  };

  std::size_t column = 0;
  Test test = Test::interval;
  double low = -infinity;
  double high = infinity;
  std::vector<Code> levels;  ///< Ascending.
  bool missing = false;      ///< Whether a missing cell passes.

  static Condition at_most(std::size_t column, double high) { return {.column = column, .high = high}; }
  static Condition above(std::size_t column, double low) { return {.column = column, .low = low}; }
  static Condition between(std::size_t column, double low, double high) {
    return {.column = column, .low = low, .high = high};
  }
  /// A numeric cell is exactly `number`.
  static Condition equals(std::size_t column, double number);
  static Condition is(std::size_t column, Code level) { return among(column, {level}); }
  static Condition among(std::size_t column, std::vector<Code> levels);
  static Condition except(std::size_t column, std::vector<Code> levels);
  static Condition is_missing(std::size_t column) { return {.column = column, .test = Test::among, .missing = true}; }
  static Condition is_present(std::size_t column) { return {.column = column, .test = Test::except}; }

  /// `cell` is a number or a code, or NaN when it is missing.
  bool holds(double cell) const;
  bool holds(const Table& table, std::size_t row) const { return holds(table[column][row]); }

  bool takes_no_value() const { return test == Test::among && levels.empty(); }
  bool takes_every_value() const;
  bool is_equality() const;

  auto operator<=>(const Condition&) const = default;
};

/// Conditions that must all hold.
using Conjunction = std::vector<Condition>;

bool holds(const Conjunction& conjunction, const Table& table, std::size_t row);
/// Adds a condition, merging it with one that is already there for its column.
void narrow(Conjunction& conjunction, const Condition& condition);
/// The comparisons that a reader makes: two for a test with two bounds, and otherwise one.
std::size_t count_tests(const Condition& condition);

/// Where to cut between two neighbouring values: the shortest decimal in the middle half of the gap,
/// or for dates a whole day. Always `below <= cut < above`.
double readable_cut(double below, double above, const Variable& variable);

}  // namespace assay
