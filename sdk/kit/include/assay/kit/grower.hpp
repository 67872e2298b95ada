#pragma once

#include <assay/kit/splits.hpp>
#include <assay/model/tree.hpp>

// The one tree grower. Tree trainers differ only in their split rules.
namespace assay::kit {

struct Limits {
  std::size_t max_depth = std::numeric_limits<std::size_t>::max();
  double min_leaf = 1;  ///< By weight.
  double min_gain = 0;  ///< Per unit of the whole sample's weight.
};

/// `max-depth`, `min-leaf` and `min-gain`, followed by a trainer's own parameters.
std::vector<Parameter> limit_parameters(const Value& min_leaf, const std::vector<Parameter>& more = {});
Limits limits_from(const Parameters& parameters);

/// Called from several threads at once, and only for nodes that are impure and within the limits.
class SplitRule {
 public:
  virtual ~SplitRule() = default;
  /// The column's best split. `to_beat` is the best merit so far, which a rule may use to save work.
  virtual std::optional<Candidate> propose(const NodeView& node, std::size_t column, double to_beat) const = 0;
  /// Picks among the columns' proposals, or makes the node a leaf. By default, the first of highest merit.
  virtual std::optional<Candidate> choose(const NodeView& node, std::vector<Candidate> proposals) const;
};

/// CART's rule: the binary split that gains most under a criterion.
class BinarySplits final : public SplitRule {
 public:
  BinarySplits(const Criterion& criterion, double min_leaf) : criterion_(criterion), min_leaf_(min_leaf) {}
  std::optional<Candidate> propose(const NodeView& node, std::size_t column, double to_beat) const override {
    return best_binary_split(node, column, {criterion_, min_leaf_, to_beat});
  }

 private:
  const Criterion& criterion_;
  double min_leaf_;
};

struct ForestOptions {
  std::size_t trees = 100;
  std::size_t columns = 0;  ///< Tried at each node. 0 is the root of their number or, for a numeric target, a third.
  Limits limits;
};

/// Breiman's random forest, each tree on four fifths of the rows.
Forest grow_forest(const Sample& sample, const ForestOptions& options, Context& context);

/// The same tree on any number of threads.
Tree grow(const Sample& sample, const SplitRule& rule, const Limits& limits, const Context& context);

}  // namespace assay::kit
