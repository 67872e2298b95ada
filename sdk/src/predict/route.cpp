#include "predict/route.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <optional>

namespace assay {
namespace {

/// A node, laid out for routing: a row goes to `next`, or to the one after when its cell is above the cut. A leaf has
/// an infinite cut and leads back to itself. Any other node that is not one cut has NaN, which shows as a missing cell
/// does.
struct Step {
  double cut = missing_number;
  std::uint32_t cells = 0;
  std::uint32_t next = 0;
};

/// What a step needs when its cut does not decide.
struct Detour {
  const std::uint8_t* codes = nullptr;  ///< Set when `next` is where the codes' steps are looked up.
  std::uint32_t next = 0;               ///< For a cut, the step of a missing cell.
};

class Router {
 public:
  Router(const Tree& tree, const Table& table)
      : tree_(tree),
        table_(table),
        step_of_(tree.nodes.size()),
        steps_(tree.nodes.size()),
        detours_(tree.nodes.size()),
        cells_of_column_(table.width()) {
    std::vector<std::uint32_t> depths(tree.nodes.size());
    std::vector<double> arrivals(tree.nodes.size());
    for (std::size_t node = 0; node < tree.nodes.size(); ++node) {
      if (!is_reached(node)) continue;
      if (tree.nodes[node].is_leaf()) arrivals[depths[node]] += tree.nodes[node].outcome.weight;
      for (const std::size_t child : tree.nodes[node].children) {
        step_of_[child] = static_cast<std::uint32_t>(nodes_.size());
        nodes_.push_back(static_cast<std::uint32_t>(child));
        depths[child] = depths[node] + 1;
      }
    }
    for (std::size_t node = 0; node < tree.nodes.size(); ++node) {
      if (is_reached(node)) set_step(node);
    }
    std::partial_sum(arrivals.begin(), arrivals.end(), arrivals.begin());
    usual_depth_ = std::ranges::lower_bound(arrivals, 0.85 * arrivals.back()) - arrivals.begin();
    // Waiting for one cell takes as long as fetching ten blocks ahead of time.
    for (std::size_t i = 0; i < cells_.size(); ++i) {
      if (visits_[i] * 10 * block > tree.nodes[0].outcome.weight) busy_cells_.push_back(cells_[i]);
    }
  }

  static constexpr std::size_t block = 64;

  /// Moves a block's rows down one level at a time: their steps are independent, so the processor overlaps them.
  std::array<std::uint32_t, block> route(std::size_t begin, std::size_t end) const {
    std::array<std::uint32_t, block> at{};
    for (std::size_t level = 0; level < usual_depth_ && end - begin == block; ++level) {
      const std::size_t first_busy = busy_cells_.size() * level / usual_depth_;
      const std::size_t end_busy = busy_cells_.size() * (level + 1) / usual_depth_;
      for (std::size_t line = 0; line < block; line += line_rows) {
        // The next block's cells arrive soonest when asked for a few at a time.
        for (std::size_t i = first_busy; i < end_busy; ++i)
          __builtin_prefetch(busy_cells_[i] + std::min(end + line, table_.rows - 1));
        advance_line(&at[line], begin + line);
      }
    }
    for (std::size_t row = begin; row < end; ++row) {
      std::uint32_t& step = at[row - begin];
      while (steps_[step].next != step)
        step = cells_.empty() ? detour(step, row) : advance(steps_.data(), cells_.data(), step, row);
      step = nodes_[step];
    }
    return at;
  }

 private:
  static constexpr std::size_t line_rows = 8;

  /// A tree that is being pruned still holds the nodes that were cut off.
  bool is_reached(std::size_t node) const { return node == 0 || step_of_[node] != 0; }

  void advance_line(std::uint32_t* at, std::size_t first) const {
    if (cells_.empty()) {
      for (std::size_t i = 0; i < line_rows; ++i) at[i] = detour(at[i], first + i);
      return;
    }
    const Step* steps = steps_.data();
    const double* const* cells = cells_.data();
#pragma GCC unroll 8
    for (std::size_t i = 0; i < line_rows; ++i) at[i] = advance(steps, cells, at[i], first + i);
  }

  std::uint32_t advance(const Step* steps, const double* const* cells, std::uint32_t from, std::size_t row) const {
    const Step& step = steps[from];
    const double cell = cells[step.cells][row];
    if (std::isunordered(cell, step.cut)) [[unlikely]]
      return detour(from, row);
    return step.next + static_cast<std::uint32_t>(std::isgreater(cell, step.cut));
  }

  [[gnu::always_inline]] std::uint32_t detour(std::uint32_t step, std::size_t row) const {
    const Detour& way = detours_[step];
    if (way.codes != nullptr) return lookups_[way.next + way.codes[row]];
    return std::isnan(steps_[step].cut) ? next_for(nodes_[step], table_[column_of(nodes_[step])][row]) : way.next;
  }

  std::size_t column_of(std::size_t node) const { return tree_.nodes[tree_.nodes[node].children[0]].test.column; }
  std::uint32_t next_for(std::size_t node, double cell) const { return step_of_[child_for(tree_, node, cell)]; }

  bool is_one_cut(const Node& node) const {
    if (node.children.size() != 2) return false;
    const Condition& low = tree_.nodes[node.children[0]].test;
    const Condition& high = tree_.nodes[node.children[1]].test;
    return low.test == Condition::Test::interval && high.test == Condition::Test::interval && low.low == -infinity &&
           low.high == high.low && high.high == infinity;
  }

  std::uint32_t cells_for(std::size_t column, double weight) {
    std::optional<std::uint32_t>& known = cells_of_column_[column];
    if (!known) {
      known = cells_.size();
      cells_.push_back(table_[column].numbers().data());
      visits_.push_back(0);
    }
    visits_[*known] += weight;
    return *known;
  }

  void set_step(std::size_t index) {
    const Node& node = tree_.nodes[index];
    Step& step = steps_[step_of_[index]];
    step.next = step_of_[node.is_leaf() ? index : node.children[0]];
    Detour& way = detours_[step_of_[index]];
    way.next = step.next;
    if (node.is_leaf()) {
      step.cut = infinity;
      return;
    }
    const Column& column = table_[column_of(index)];
    if (column.is_numeric() && is_one_cut(node)) {
      step.cut = tree_.nodes[node.children[0]].test.high;
      step.cells = cells_for(column_of(index), node.outcome.weight);
      way.next = next_for(index, missing_number);
    } else if (!column.is_numeric() && column.level_count() <= most_narrow_levels &&
               column.level_count() * tree_.nodes[0].outcome.weight < node.outcome.weight * table_.rows) {
      // Worth it where more rows are expected than the lookup has entries.
      way = {reinterpret_cast<const std::uint8_t*>(column.bytes().data()), static_cast<std::uint32_t>(lookups_.size())};
      for (Code code = 0; code < column.level_count(); ++code) lookups_.push_back(next_for(index, code));
      lookups_.push_back(next_for(index, missing_number));
    }
  }

  const Tree& tree_;
  const Table& table_;
  std::vector<std::uint32_t> nodes_{0};  ///< By step. Siblings are neighbours.
  std::vector<std::uint32_t> step_of_;
  std::vector<Step> steps_;
  std::vector<Detour> detours_;
  std::vector<std::uint32_t> lookups_;
  std::vector<std::optional<std::uint32_t>> cells_of_column_;
  std::vector<const double*> cells_;
  std::vector<double> visits_;  ///< The training rows that each of the `cells_` was read for.
  std::vector<const double*> busy_cells_;
  std::size_t usual_depth_ = 0;  ///< Few rows go deeper, and those go one by one.
};

}  // namespace

void route_rows(const Tree& tree, const Table& table, const Context& context,
                const std::function<void(std::size_t, std::span<const std::uint32_t>)>& take) {
  const Router router(tree, table);
  context.parallel_blocks(table.rows, 128 * Router::block, [&](std::size_t begin, std::size_t end) {
    for (; begin < end; begin += Router::block) {
      const std::size_t rows = std::min(end - begin, Router::block);
      take(begin, {router.route(begin, begin + rows).data(), rows});
    }
  });
}

Buffer<std::uint32_t> leaves_of(const Tree& tree, const Table& table, const Context& context) {
  Buffer<std::uint32_t> leaves(table.rows);
  route_rows(tree, table, context, [&](std::size_t first, std::span<const std::uint32_t> found) {
    std::ranges::copy(found, &leaves[first]);
  });
  return leaves;
}

}  // namespace assay
