// The search for the conjunction whose rows' slopes add up to most.
#pragma once

#include <assay/kit/binned.hpp>

/// The first and second derivatives of the log-likelihood in one class's score.
struct Slope {
  double first = 0;
  double second = 0;
};

struct Proposal {
  assay::Conjunction when;
  std::vector<assay::Row> rows;
  double merit = -assay::infinity;  ///< What one Newton step would gain, less the price of the conditions.
};

struct Beam {
  const assay::Sample& sample;
  const assay::kit::Binned& binned;
  const std::vector<Slope>& slopes;  ///< By row.
  double ridge;
  double price;
  std::size_t max_length;

  /// The best conjunction that continues one of the `starts`, or is one. With `width` 1 the search is greedy.
  Proposal search(const std::vector<assay::Conjunction>& starts, std::size_t width) const;
};

/// A set of many categories is dearer than one.
double conditions_in(const assay::Conjunction& when);
