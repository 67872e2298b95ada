#include <algorithm>
#include <assay/kit/pruning.hpp>
#include <assay/kit/regression.hpp>
#include <assay/plugin.hpp>
#include <assay/predict.hpp>
#include <cmath>
#include <set>

namespace {

using namespace assay;
using kit::Vector;

/// The regressors that a tree's formulas use. A node without a formula gets the numeric columns that are tested below
/// it.
class Vocabulary {
 public:
  Vocabulary(const Tree& tree, const Table& table, const Sample& sample)
      : of_node(tree.nodes.size()), table_(table), sample_(sample) {
    for (std::size_t i = tree.nodes.size(); i-- > 0;) {
      const Node& node = tree.nodes[i];
      if (node.formula) {
        for (const Effect& effect : node.formula->sum.effects) add(effect, of_node[i]);
        continue;
      }
      for (const std::size_t child : node.children) {
        of_node[i].insert(of_node[child].begin(), of_node[child].end());
        if (const std::size_t column = tree.nodes[child].test.column; table[column].is_numeric())
          of_node[i].insert(position_of(column, {}));
      }
    }
  }

  SumOfTerms formula(const Vector& coefficients) const {
    SumOfTerms sum{{{sample_.target.name()}}, {.coefficients = {coefficients[0]}}};
    for (std::size_t j = 0; j < regressors.size(); ++j) {
      const double slope = coefficients[j + 1];
      if (slope == 0) continue;
      if (regressors[j].when)
        sum.effects.push_back({{{{*regressors[j].when}, {slope}}}});
      else
        sum.effects.push_back({{{{}, {slope}}}, regressors[j].input, {slope * regressors[j].fill}});
    }
    return sum;
  }

  kit::Regressors regressors;
  std::vector<std::set<std::size_t>> of_node;

 private:
  void add(const Effect& effect, std::set<std::size_t>& positions) {
    for (const Term& term : effect.terms) {
      if (effect.times && term.when.empty()) positions.insert(position_of(*effect.times, {}));
      if (!effect.times && term.when.size() == 1 && !term.is_baseline)
        positions.insert(position_of(term.when[0].column, term.when[0]));
    }
  }

  std::size_t position_of(std::size_t column, const std::optional<Condition>& when) {
    const auto found = std::ranges::find_if(
        regressors, [&](const kit::Regressor& known) { return known.input == column && known.when == when; });
    if (found != regressors.end()) return found - regressors.begin();
    regressors.push_back({table_[column], column, when, when ? missing_number : mean_of(table_[column], sample_)});
    return regressors.size() - 1;
  }

  const Table& table_;
  const Sample& sample_;
};

struct Line {
  Vector coefficients;  ///< The intercept, and one for every regressor of the vocabulary.
  double squares = 0;
  double parameters = 1;
  double least = -infinity;
  double most = infinity;
};

/// Drops the weakest term for as long as Akaike's criterion improves.
Line simplest_line(const kit::Moments& all, const std::set<std::size_t>& allowed) {
  kit::Positions positions(allowed.begin(), allowed.end());
  positions.push_back(all.means.size() - 1);
  kit::LeastSquares fit = kit::ridge_regression(kit::part_of(all, positions), kit::node_ridge);
  std::set<std::size_t> left;
  for (std::size_t j = 1; j <= fit.kept.size(); ++j) left.insert(j);
  const auto worth = [&](std::size_t j) { return fit.coefficients[j] * fit.coefficients[j] / fit.inverse(j, j); };
  while (!left.empty()) {
    const std::size_t weakest = std::ranges::min(left, {}, worth);
    if (worth(weakest) * (all.weight - static_cast<double>(left.size()) - 2) > 2 * fit.residual_squares) break;
    fit.residual_squares += worth(weakest);
    const Vector column = fit.inverse.col(weakest);
    fit.coefficients -= column * (fit.coefficients[weakest] / column[weakest]);
    fit.inverse.noalias() -= (column / column[weakest]) * column.transpose();
    left.erase(weakest);
  }
  Line line{Vector::Zero(all.means.size()), fit.residual_squares, static_cast<double>(left.size() + 1)};
  line.coefficients[0] = fit.coefficients[0];
  for (const std::size_t j : left) line.coefficients[positions[fit.kept[j - 1]] + 1] = fit.coefficients[j];
  return line;
}

/// Wang and Witten's estimate of the error on new rows.
double expected_error(double squares, double parameters, double rows) {
  return std::sqrt(squares) * (rows > parameters ? (rows + 2 * parameters) / (rows - parameters) : 10);
}

void prune_lines(Tree& tree, std::vector<Line> lines) {
  for (std::size_t i = tree.nodes.size(); i-- > 0;) {
    Node& node = tree.nodes[i];
    if (node.is_leaf()) continue;
    Line below{.parameters = static_cast<double>(node.children.size() - 1)};
    for (const std::size_t child : node.children) {
      below.squares += lines[child].squares;
      below.parameters += lines[child].parameters;
    }
    if (expected_error(lines[i].squares, lines[i].parameters, node.outcome.weight) <=
        expected_error(below.squares, below.parameters, node.outcome.weight))
      node.children.clear();
    else
      lines[i] = below;
  }
}

class M5 final : public Pruner {
 public:
  static Description describe() {
    return {
        .name = "m5",
        .summary =
            "Simplifies each node's formula, replaces subtrees that one formula matches, and smooths (Quinlan's M5).",
        .tasks = {Task::regression},
        .takes = {Form::tree},
        .parameters = {number("smoothing", 15, "Each ancestor's formula counts as so many rows in a leaf's.")
                           .also_called({"laplace", "alpha"})
                           .at_least(0)}};
  }
  explicit M5(const Parameters& parameters) : smoothing_(parameters.number("smoothing")) {}

  Model prune(Model model, const Sample& sample, const Refit& /*refit*/, Context& context) const override {
    Tree& tree = std::get<Tree>(model.form);
    const Table table = align(model, sample.inputs);
    const Vocabulary vocabulary(tree, table, sample);
    kit::Regressors columns = vocabulary.regressors;
    columns.push_back({sample.target});
    std::vector<Line> lines(tree.nodes.size(), {Vector::Unit(columns.size(), 0) * model.outcome.mean});
    kit::visit_moments(tree, table, sample, columns, context, [&](std::size_t node, const kit::NodeMoments& found) {
      const std::optional<Formula>& old = tree.nodes[node].formula;
      lines[node] = simplest_line(found.moments, vocabulary.of_node[node]);
      lines[node].least = old ? old->least : found.least - (found.most - found.least) / 4;
      lines[node].most = old ? old->most : found.most + (found.most - found.least) / 4;
    });
    prune_lines(tree, lines);
    const std::vector<std::size_t> parents = parents_of(tree);
    for (const std::size_t node : preorder(tree))
      tree.nodes[node].formula = smoothed(node, tree, parents, lines, vocabulary);
    drop_unreachable(tree);
    model.summaries.clear();  // They are about the formulas as they were.
    return model;
  }

 private:
  /// Shares under a twentieth are left out: they would bring back the ancestors' terms and hardly change an answer.
  Formula smoothed(std::size_t node, const Tree& tree, const std::vector<std::size_t>& parents,
                   const std::vector<Line>& lines, const Vocabulary& vocabulary) const {
    Line line = lines[node];
    for (; node != 0; node = parents[node]) {
      const double share = smoothing_ / (smoothing_ + tree.nodes[node].outcome.weight);
      if (share < 0.05) break;
      const Line& above = lines[parents[node]];
      line.coefficients += share * (above.coefficients - line.coefficients);
      if (std::isfinite(above.least + line.least)) line.least = std::lerp(line.least, above.least, share);
      if (std::isfinite(above.most + line.most)) line.most = std::lerp(line.most, above.most, share);
    }
    return {vocabulary.formula(line.coefficients), line.least, line.most};
  }

  double smoothing_;
};

}  // namespace

ASSAY_PLUGIN(M5)
