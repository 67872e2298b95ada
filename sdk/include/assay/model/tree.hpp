#pragma once

#include <assay/model/terms.hpp>

namespace assay {

/// A node's own regression on the inputs.
struct Formula {
  SumOfTerms sum;
  /// Its answers are kept within these bounds.
  double least = -infinity;
  double most = infinity;
};

struct Node {
  Condition test;                     ///< Leads here from the parent. The root has none.
  std::vector<std::size_t> children;  ///< Their tests are on one column and exclude each other.
  Outcome outcome;
  /// Class probabilities or one number, to answer with in place of the outcome's own.
  std::vector<double> estimate;
  std::optional<Formula> formula;  ///< Answers in place of both.

  std::vector<std::pair<Code, double>> packed;  ///< A leaf's classes and their weights, after `pack`.

  bool is_leaf() const { return children.empty(); }
};

/// The root is node 0 and every child comes after its parent, so a backward loop works from the leaves up.
/// A row that passes no child's test goes to the heaviest child.
struct Tree {
  std::vector<Node> nodes;

  /// Appends a child of `parent` and returns its index.
  std::size_t add_child(std::size_t parent, Condition test, Outcome outcome);
};

/// Answers with the mean of its trees' estimates or, when it is boosted, with a sum.
struct Forest {
  std::vector<Tree> trees;
  /// Of a boosted forest: where the number starts, or the score of each class; of two, only of the second. The trees
  /// add their leaves' `outcome.mean` to those in turn.
  std::vector<double> starts;
};

/// Empties every outcome's `classes`, and lists in each leaf only those that it has. A forest's trees are kept so where
/// the target has more than `most_unpacked_classes`, since their size would otherwise grow with the classes.
void pack(Tree& tree);
Tree unpacked(Tree tree, std::size_t classes);
inline bool is_packed(const Tree& tree) { return !tree.nodes.back().packed.empty(); }
inline constexpr std::size_t most_unpacked_classes = 32;

std::size_t count_leaves(const Tree& tree);
std::size_t heaviest_child(const Tree& tree, std::size_t node);
std::size_t child_for(const Tree& tree, std::size_t node, double cell);
/// Each node's parent; the root is its own.
std::vector<std::size_t> parents_of(const Tree& tree);
/// The tests that lead to a node, with those on one column merged.
Conjunction path_to(const Tree& tree, const std::vector<std::size_t>& parents, std::size_t node);
/// A node's class probabilities, or its one number.
std::vector<double> estimate_of(const Node& node);

/// A node's answer for a row, for a numeric target.
double number_for(const Node& node, const Table& table, std::size_t row);

/// The nodes that the root still reaches, each before its subtree: the order of an outline.
std::vector<std::size_t> preorder(const Tree& tree, std::size_t root = 0);
/// Drops the nodes that the root no longer reaches. To prune, clear a node's children and call this.
void drop_unreachable(Tree& tree);

/// The leaf that each row reaches.
Buffer<std::uint32_t> leaves_of(const Tree& tree, const Table& table, const Context& context);

}  // namespace assay
