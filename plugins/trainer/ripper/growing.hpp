#pragma once

#include <assay/kit/binned.hpp>

namespace ripper {

/// One class against the later ones.
struct Contest {
  const assay::Sample& sample;
  const assay::kit::Binned& binned;
  const std::vector<double>& weights;  ///< By row, with the costs folded in.
  assay::Code positive = 0;
  double min_rows = 0;

  bool is_positive(assay::Row row) const { return sample.target.codes()[row] == positive; }
};

struct Tally {
  double positives = 0;
  double all = 0;
};

Tally tally_of(const std::vector<assay::Row>& rows, const Contest& contest);
std::vector<assay::Row> rows_passing(std::vector<assay::Row> rows, const assay::Condition& condition,
                                     const Contest& contest);

/// Adds the condition of most FOIL gain until the rule covers no negative row.
assay::Conjunction grow(assay::Conjunction rule, std::vector<assay::Row> rows, const Contest& contest,
                        const assay::Context& context);

/// Keeps the start of the rule that is most precise on these rows or, `for_the_set`, that errs least on them.
assay::Conjunction prune(assay::Conjunction rule, std::vector<assay::Row> rows, bool for_the_set,
                         const Contest& contest);

}  // namespace ripper
