#pragma once

#include <assay/kit/grower.hpp>
#include <assay/kit/regression.hpp>

/// Splits a node where two linear fits leave the least squared error, if they do better than chance would.
class LineSplits final : public assay::kit::SplitRule {
 public:
  /// `columns` are the regressors and then the target.
  LineSplits(const assay::kit::Regressors& columns, double min_leaf, const assay::Context& context)
      : columns_(columns), min_leaf_(min_leaf), context_(context) {}

  /// The columns share the node's fit, so all the work is in `choose`.
  std::optional<assay::kit::Candidate> propose(const assay::kit::NodeView& /*node*/, std::size_t /*column*/,
                                               double /*to_beat*/) const override {
    return std::nullopt;
  }
  std::optional<assay::kit::Candidate> choose(const assay::kit::NodeView& node,
                                              std::vector<assay::kit::Candidate> proposals) const override;

 private:
  const assay::kit::Regressors& columns_;
  double min_leaf_;
  const assay::Context& context_;
};
