#include <algorithm>
#include <array>
#include <assay/tree.hpp>
#include <cmath>

namespace assay {
namespace {

constexpr double nothing = 0;

/// A node, laid out for routing. A leaf is a cut of a constant that leads back to itself.
struct Step {
  enum class Way : std::uint8_t { cut, lookup, tests };

  const void* cells = &nothing;
  double cut = 0;
  std::array<std::uint32_t, 3> next{};  ///< For a cut: low, high, missing. For a lookup: its offset.
  std::int16_t row_mask = 0;            ///< All ones, or 0 in a leaf.
  Way way = Way::cut;
};

class Router {
 public:
  Router(const Tree& tree, const Table& table) : tree_(tree), table_(table), steps_(tree.nodes.size()) {
    for (std::size_t node = 0; node < steps_.size(); ++node) {
      steps_[node] = tree.nodes[node].is_leaf() ? Step{.next = {static_cast<std::uint32_t>(node)}} : step_for(node);
    }
    std::vector<double> visits(table.width());
    for (const Node& node : tree.nodes) {
      if (!node.is_leaf()) visits[tree.nodes[node.children[0]].test.column] += node.outcome.weight;
    }
    for (std::size_t column = 0; column < visits.size(); ++column) {
      if (table[column].is_numeric() && visits[column] * 16 > tree.nodes[0].outcome.weight)
        busy_columns_.push_back(table[column].numbers().data());
    }
  }

  /// Moves a block's rows down one level at a time: their steps are independent, so the processor
  /// overlaps them.
  void route(std::size_t begin, std::size_t end, std::uint32_t* leaves) const {
    std::array<Row, block> rows{};
    std::array<std::uint32_t, block> nodes{};
    std::size_t active = end - begin;
    for (std::size_t i = 0; i < active; ++i) rows[i] = static_cast<Row>(begin + i);
    std::size_t fetched = 0;
    while (active > 0) {
      // Only every few levels are the rows that have arrived set aside: that makes each step wait for the one before.
      for (int level = 0; level < 4; ++level) {
        for (std::size_t first = 0; first < active; first += 64) {
          if (fetched < busy_columns_.size()) prefetch(busy_columns_[fetched++], end);
          for (std::size_t i = first; i < std::min(active, first + 64); ++i) nodes[i] = advance(nodes[i], rows[i]);
        }
      }
      std::array<std::uint8_t, block> goes_on{};
      for (std::size_t i = 0; i < active; ++i) goes_on[i] = steps_[nodes[i]].row_mask & 1;
      std::size_t still = 0;
      for (std::size_t i = 0; i < active; ++i) {
        leaves[rows[i]] = nodes[i];
        rows[still] = rows[i];
        nodes[still] = nodes[i];
        still += goes_on[i];
      }
      active = still;
    }
  }

  static constexpr std::size_t block = 256;

 private:
  /// The next block will need most of a busy column's cells, and they arrive sooner in order than on demand.
  [[gnu::always_inline]] void prefetch(const double* cells, std::size_t first) const {
    for (std::size_t row = first; row < std::min(first + block, table_.rows); row += 8)
      __builtin_prefetch(cells + row, 0, 2);
  }

  std::uint32_t advance(std::uint32_t node, Row row) const {
    const Step& step = steps_[node];
    if (step.way == Step::Way::cut) [[likely]] {
      const double cell = static_cast<const double*>(step.cells)[row & static_cast<Row>(step.row_mask)];
      if (std::isnan(cell)) [[unlikely]]
        return step.next[2];
      return step.next[static_cast<std::size_t>(cell > step.cut)];
    }
    if (step.way == Step::Way::lookup)
      return lookups_[step.next[0] + static_cast<const std::uint8_t*>(step.cells)[row]];
    return next_for(node, column_of(node)[row]);
  }

  const Column& column_of(std::size_t node) const {
    return table_[tree_.nodes[tree_.nodes[node].children[0]].test.column];
  }

  std::uint32_t next_for(std::size_t node, double cell) const {
    return static_cast<std::uint32_t>(child_for(tree_, node, cell));
  }

  bool is_one_cut(const Node& node) const {
    if (node.children.size() != 2) return false;
    const Condition& low = tree_.nodes[node.children[0]].test;
    const Condition& high = tree_.nodes[node.children[1]].test;
    return low.test == Condition::Test::interval && high.test == Condition::Test::interval && low.low == -infinity &&
           low.high == high.low && high.high == infinity;
  }

  Step step_for(std::size_t node) {
    const Column& column = column_of(node);
    Step step{.cells = column.bytes().data(), .row_mask = -1, .way = Step::Way::tests};
    if (column.is_numeric() && is_one_cut(tree_.nodes[node])) {
      step.way = Step::Way::cut;
      step.cut = tree_.nodes[tree_.nodes[node].children[0]].test.high;
      step.next = {next_for(node, step.cut), next_for(node, infinity), next_for(node, missing_number)};
    } else if (!column.is_numeric() && column.level_count() <= most_narrow_levels &&
               column.level_count() * tree_.nodes[0].outcome.weight < tree_.nodes[node].outcome.weight * table_.rows) {
      // Worth it where more rows are expected than the lookup has entries.
      step.way = Step::Way::lookup;
      step.next[0] = static_cast<std::uint32_t>(lookups_.size());
      for (Code code = 0; code < column.level_count(); ++code) lookups_.push_back(next_for(node, code));
      lookups_.push_back(next_for(node, missing_number));
    }
    return step;
  }

  const Tree& tree_;
  const Table& table_;
  std::vector<Step> steps_;
  std::vector<std::uint32_t> lookups_;
  std::vector<const double*> busy_columns_;
};

}  // namespace

Buffer<std::uint32_t> leaves_of(const Tree& tree, const Table& table, const Context& context) {
  Buffer<std::uint32_t> leaves(table.rows);
  if (tree.nodes[0].is_leaf()) {
    std::ranges::fill(leaves, 0);
    return leaves;
  }
  const Router router(tree, table);
  context.parallel_blocks(table.rows, 32 * Router::block, [&](std::size_t begin, std::size_t end) {
    for (; begin < end; begin += Router::block)
      router.route(begin, std::min(end, begin + Router::block), leaves.data());
  });
  return leaves;
}

}  // namespace assay
