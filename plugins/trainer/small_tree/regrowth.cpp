#include "regrowth.hpp"

#include <assay/text.hpp>
#include <cmath>

namespace small_tree {
namespace {

using namespace assay;

int count_digits(double number) {
  int digits = 1;
  while (rounded(number, digits) != number) ++digits;
  return digits;
}

class Regrowth {
 public:
  Regrowth(const Tree& student, const Sample& sample, double min_leaf)
      : student_(student),
        sample_(sample),
        min_leaf_(min_leaf),
        tree_{{Node{.outcome = outcome_of(sample), .estimate = student.nodes[0].estimate}}} {}

  Tree grow() && {
    const RowSet all = RowSet::all_but({}, sample_.rows());
    for (pending_.push_back({0, 0, {all.rows().begin(), all.rows().end()}}); !pending_.empty();) {
      Work work = std::move(pending_.back());
      pending_.pop_back();
      if (!student_.nodes[work.student].is_leaf()) split(std::move(work));
    }
    return std::move(tree_);
  }

 private:
  struct Work {
    std::size_t student;
    std::size_t node;
    std::vector<Row> rows;
  };

  void split(Work work) {
    const std::vector<std::size_t>& children = student_.nodes[work.student].children;
    std::array tests{student_.nodes[children[0]].test, student_.nodes[children[1]].test};
    const Column& column = sample_.inputs[tests[0].column];
    std::array<std::vector<Row>, 2> sides;
    std::array gap{-infinity, infinity};
    std::array<bool, 2> missing{};
    for (const Row row : work.rows) {
      const std::size_t side = child_for(student_, work.student, column[row]) == children[0] ? 0 : 1;
      sides[side].push_back(row);
      gap[side] = side == 0 ? std::max(gap[0], column[row]) : std::min(gap[1], column[row]);
      missing[side] = missing[side] || std::isnan(column[row]);
    }
    const std::array outcomes{outcome_of(sample_, sides[0]), outcome_of(sample_, sides[1])};
    if (std::min(outcomes[0].weight, outcomes[1].weight) < min_leaf_)
      return pending_.push_back(
          {children[outcomes[0].weight > outcomes[1].weight ? 0 : 1], work.node, std::move(work.rows)});
    // The shorter of the bins' cut and the one in the middle of the gap between the real rows.
    if (column.is_numeric() && std::isfinite(tests[0].high + gap[0] + gap[1])) {
      const double middle = readable_cut(gap[0], gap[1], column.variable());
      if (count_digits(middle) <= count_digits(tests[0].high)) tests[0].high = tests[1].low = middle;
    }
    for (std::size_t side = 0; side < 2; ++side) {
      tests[side].missing = missing[side];
      pending_.push_back(
          {children[side], tree_.add_child(work.node, tests[side], outcomes[side]), std::move(sides[side])});
      tree_.nodes.back().estimate = student_.nodes[children[side]].estimate;
    }
  }

  const Tree& student_;
  const Sample& sample_;
  double min_leaf_;
  Tree tree_;
  std::vector<Work> pending_;
};

}  // namespace

Tree regrown(const Tree& student, const Sample& sample, double min_leaf) {
  return Regrowth(student, sample, min_leaf).grow();
}

}  // namespace small_tree
