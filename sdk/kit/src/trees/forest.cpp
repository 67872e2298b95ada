#include <algorithm>
#include <assay/kit/grower.hpp>
#include <cmath>
#include <numeric>

namespace assay::kit {
namespace {

/// Tries a few columns at random, and more only while none of them can split the node.
class RandomColumns final : public SplitRule {
 public:
  RandomColumns(std::size_t tried, double min_leaf, std::uint64_t seed)
      : tried_(tried), min_leaf_(min_leaf), seed_(seed) {}

  std::optional<Candidate> propose(const NodeView& /*node*/, std::size_t /*column*/,
                                   double /*to_beat*/) const override {
    return std::nullopt;
  }

  std::optional<Candidate> choose(const NodeView& node, std::vector<Candidate> /*proposals*/) const override {
    Random random(Random(seed_ + node.rows[0]).next() + node.depth);
    std::vector<std::size_t> columns(node.sample.inputs.width());
    std::iota(columns.begin(), columns.end(), 0);
    std::optional<Candidate> best;
    for (std::size_t i = 0; i < columns.size() && (i < tried_ || !best); ++i) {
      std::swap(columns[i], columns[i + random.below(columns.size() - i)]);
      auto split = best_binary_split(
          node, columns[i], {node.has_classes() ? gini() : squared_error(), min_leaf_, best ? best->merit : -infinity});
      if (split && (!best || split->merit > best->merit)) best = std::move(split);
    }
    return best;
  }

 private:
  std::size_t tried_;
  double min_leaf_;
  std::uint64_t seed_;
};

}  // namespace

Forest grow_forest(const Sample& sample, const ForestOptions& options, Context& context) {
  const auto width = static_cast<double>(sample.inputs.width());
  const std::size_t tried =
      options.columns > 0 ? options.columns
                          : std::lround(std::ceil(sample.task() == Task::regression ? width / 3 : std::sqrt(width)));
  const std::uint64_t seed = context.random().next();
  Forest forest{std::vector<Tree>(options.trees)};
  context.parallel_for(options.trees, [&](std::size_t i) {
    context.check_cancelled();
    Random random(Random(seed + i).next());
    std::vector<Row> rows;
    for (Row row = 0; row < sample.rows(); ++row) {
      if (random.below(5) > 0) rows.push_back(row);
    }
    const Sample part = rows.empty() ? sample : sample.take(RowSet(std::move(rows)), Context());
    forest.trees[i] =
        grow(part, RandomColumns(tried, options.limits.min_leaf, random.next()), options.limits, Context());
    if (sample.class_count() > most_unpacked_classes) pack(forest.trees[i]);
  });
  return forest;
}

}  // namespace assay::kit
