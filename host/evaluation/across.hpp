#pragma once

// How the pipelines did over all tasks (Demšar, 2006).

#include "evaluation/standings.hpp"

namespace assay::host {

struct Duel {
  std::size_t a = 0;
  std::size_t b = 0;
  std::size_t wins = 0;
  std::size_t ties = 0;
  std::size_t losses = 0;
  double p = missing_number;           ///< Wilcoxon's.
  double p_adjusted = missing_number;  ///< By Holm, over all the duels of the one that ranks better.
};

struct Contest {
  std::string family;  ///< With `position`: the `each` whose values contend. Empty for the pipelines themselves.
  std::string position;
  std::vector<std::string> names;
  std::vector<double> means;  ///< Of the first metric; NaN when the tasks do not share it.
  Friedman ranks;
  std::vector<Duel> duels;
  std::size_t tasks = 0;
  std::string verdict;
};

/// The contest of the pipelines that have a score on every task, and then one for each `each`, in which
/// the other positions are averaged. None with fewer than two tasks.
std::vector<Contest> contests_of(const std::vector<Standings>& tasks);

}  // namespace assay::host
