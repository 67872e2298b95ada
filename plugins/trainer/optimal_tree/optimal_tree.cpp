#include <fmt/format.h>

#include <algorithm>
#include <assay/plugin.hpp>
#include <cmath>

#include "solver.hpp"

namespace optimal {
namespace {

using namespace assay;

/// An ordered column with its missing cells first or last, or one category against the rest.
struct Feature {
  std::size_t column = 0;
  std::optional<Code> level;
  bool missing_first = false;

  double value(const Column& cells, Row row) const {
    if (level) return cells.codes()[row] == *level ? 0 : 1;
    return std::isnan(cells[row]) ? (missing_first ? -infinity : infinity) : cells[row];
  }
};

std::vector<Feature> features_of(const Sample& sample) {
  std::vector<Feature> features;
  for (std::size_t i = 0; i < sample.inputs.width(); ++i) {
    const Column& column = sample.inputs[i];
    const bool missing = column.has_missing();
    if (column.variable().type != Type::nominal) {
      features.push_back({i});
      if (missing) features.push_back({i, {}, true});
      continue;
    }
    const Code count = column.level_count() + (missing ? 1 : 0);
    for (Code level = 0; level < (count == 2 ? 1 : count); ++level) features.push_back({i, level});
  }
  if (features.size() * sample.rows() > 100'000'000)
    throw Error(
        "the table has over 100 million cells, counting each category as a column; put `select` or `merge-rare` before "
        "it");
  return features;
}

Lists lists_of(const std::vector<Feature>& features, const Sample& sample) {
  Lists lists{sample.rows()};
  for (const Feature& feature : features) {
    std::vector<double> values(sample.rows());
    for (Row row = 0; row < sample.rows(); ++row) values[row] = feature.value(sample.inputs[feature.column], row);
    const Column sortable = Column::of_numbers("", values);
    Entry last{sortable.order()[0], 0};
    for (const Row row : sortable.order())
      lists.entries.push_back(last = {row, last.rank + (values[row] > values[last.row] ? 1 : 0)});
  }
  return lists;
}

std::array<Condition, 2> tests_for(const Feature& feature, std::span<const Entry> order, std::size_t left_rows,
                                   const Sample& sample) {
  const Column& column = sample.inputs[feature.column];
  const double below = feature.value(column, order[left_rows - 1].row);
  const double above = feature.value(column, order[left_rows].row);
  if (feature.level == column.missing_code() || below == -infinity)
    return {Condition::is_missing(feature.column), Condition::is_present(feature.column)};
  if (above == infinity) return {Condition::is_present(feature.column), Condition::is_missing(feature.column)};
  const double cut = column.is_numeric() ? readable_cut(below, above, column.variable()) : below;
  std::array tests{Condition::at_most(feature.column, cut), Condition::above(feature.column, cut)};
  if (feature.level)
    tests = {Condition::is(feature.column, *feature.level), Condition::except(feature.column, {*feature.level})};
  tests[feature.missing_first ? 0 : 1].missing =
      std::ranges::any_of(order, [&](Entry entry) { return std::isnan(column[entry.row]); });
  return tests;
}

class OptimalTree final : public Trainer {
 public:
  static Description describe() {
    return {
        .name = "optimal-tree",
        .summary = "Finds the tree with the fewest training errors for a depth and a price per leaf, and proves it.",
        .tasks = {Task::classification},
        .gives = Form::tree,
        .parameters = {integer("max-depth", 3, "The most tests on a path.").between(0, 10),
                       integer("min-leaf", 1, "The fewest rows in a leaf, by weight. Above 1 the proof is much slower.")
                           .at_least(1),
                       number("leaf-price", 0, "Each leaf counts as so many errors.").at_least(0),
                       number("time-limit", 60,
                              "After the work of about so many seconds, the best so far is taken. It is counted in "
                              "steps, so the result repeats.")
                           .between(0, 1e7)}};
  }
  explicit OptimalTree(Parameters parameters) : parameters_(std::move(parameters)) {}

  Model train(const Sample& sample, Context& context) const override {
    Tree tree{{Node{.outcome = outcome_of(sample)}}};
    const std::vector<Feature> features = features_of(sample);
    if (features.empty()) return {tree};
    Solver solver(sample, parameters_.number("leaf-price"), parameters_.number("min-leaf"),
                  parameters_.number("time-limit"), context);
    const Lists lists = lists_of(features, sample);
    build(solver.solve(lists, parameters_.count("max-depth")), lists, 0, {tree, solver, features, sample});
    if (!solver.is_proved()) context.notice("the search met its time limit, so the tree is not proved to be the best");
    return {.form = std::move(tree),
            .notes = {solver.is_proved()
                          ? "It is proved that no tree within these limits does better."
                          : "The search met its time limit. This is the best tree so far, and is not proved optimal."}};
  }

 private:
  struct Site {
    Tree& tree;
    Solver& solver;
    const std::vector<Feature>& features;
    const Sample& sample;
  };

  static void build(const Plan& plan, const Lists& lists, std::size_t node, const Site& site) {
    if (plan.left_rows == 0) return;
    const std::array<Condition, 2> tests =
        tests_for(site.features[plan.feature], lists.of(plan.feature), plan.left_rows, site.sample);
    const std::array<Lists, 2> sides = site.solver.divide(lists, plan.feature, plan.left_rows);
    for (std::size_t i = 0; i < 2; ++i) {
      std::vector<Row> rows;
      for (const Entry entry : sides[i].of(0)) rows.push_back(entry.row);
      const std::size_t child = site.tree.add_child(node, tests[i], outcome_of(site.sample, rows));
      if (!plan.sides.empty()) build(plan.sides[i], sides[i], child, site);
    }
  }

  Parameters parameters_;
};

}  // namespace
}  // namespace optimal

ASSAY_PLUGIN(optimal::OptimalTree)
