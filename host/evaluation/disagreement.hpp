// Where two models give different answers.
#pragma once

#include <assay/data/sample.hpp>
#include <assay/model/predictions.hpp>

#include "loader/catalog.hpp"

namespace assay::host {

/// Some rows, by weight. Of numbers, two answers agree within a quarter of `spread`, and the closer one is right.
struct Disagreement {
  std::string where;
  double rows = 0;
  double differing = 0;
  double first_right = 0;  ///< Among the differing rows.
  double second_right = 0;
};

struct AnswerPair {
  const Sample& sample;  ///< A target that is missing makes neither right.
  std::span<const double> first;
  std::span<const double> second;
  double spread = 0;
};

Disagreement overall(const AnswerPair& pair);
/// Up to three rules on the sample's inputs for rows on which the two differ most.
std::vector<Disagreement> hot_spots(const AnswerPair& pair, const Catalog& catalog);

}  // namespace assay::host
