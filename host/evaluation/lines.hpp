#pragma once

// What a reader takes from a model, one statement at a time.

#include <assay/model/model.hpp>

namespace assay::host {

/// A rule, a term, or an upper branch of a tree.
struct Line {
  enum class Figure : std::uint8_t { precision, mean, coefficient };

  std::string text;
  Conjunction when;
  std::optional<std::size_t> times;
  Figure figure = Figure::precision;
  Code about = 0;  ///< The class that the figure is about.
  /// By class, or for the number. Only the sign counts, but in a term. A branch says nothing of its own, and has none.
  std::vector<double> pulls;
  double trained = missing_number;  ///< The figure on the training rows.
};

/// The model without all that its lines do not need. Empty if it has none, or too many to read.
std::optional<Model> outline_of(const Model& model);

/// With the branches of so many levels, which an outline has at least.
std::vector<Line> lines_of(const Model& outline, std::size_t levels);

inline constexpr std::size_t upper_levels = 3;
/// Another tree may make the same split a level further down.
inline constexpr std::size_t outlined_levels = upper_levels + 1;

/// 0 where it does not hold. The table is aligned to the line's model.
std::vector<double> values_of(const Line& line, const Table& table);

}  // namespace assay::host
