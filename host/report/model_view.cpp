#include "report/model_view.hpp"

#include <algorithm>
#include <assay/print.hpp>
#include <assay/util/statistics.hpp>

#include "report/brief.hpp"

namespace assay::host {
namespace {

using Map = Value::Map;
using List = Value::List;

struct Viewer {
  const Model& model;
  std::size_t most;
  Map& view;

  /// The heaviest nodes are opened first.
  void operator()(const Tree& tree) const {
    const std::vector<std::size_t> parents = parents_of(tree);
    std::vector<std::size_t> leaves(tree.nodes.size());
    for (std::size_t i = leaves.size(); i-- > 1;) {
      if (tree.nodes[i].is_leaf()) leaves[i] = 1;
      leaves[parents[i]] += leaves[i];
    }
    List nodes;
    std::vector<std::tuple<double, std::size_t, std::size_t>> closed;
    const auto show = [&](std::size_t index, const Value& parent) {
      const Node& node = tree.nodes[index];
      closed.emplace_back(node.outcome.weight, index, nodes.size());
      std::ranges::push_heap(closed);
      nodes.emplace_back(Map{{"parent", parent},
                             {"test", index == 0 ? "" : to_text(node.test, *model.columns[node.test.column])},
                             {"rule", to_text(path_to(tree, parents, index), model.columns)},
                             {"answer", answer_text(node, model)},
                             {"rows", brief(node.outcome.weight)},
                             {"classes", brief(node.outcome.classes)},
                             {"leaves", leaves[index]}});
    };
    for (show(0, {}); !closed.empty();) {
      std::ranges::pop_heap(closed);
      const auto [weight, index, place] = closed.back();
      closed.pop_back();
      if (nodes.size() + tree.nodes[index].children.size() > most) continue;
      for (const std::size_t child : tree.nodes[index].children) show(child, place);
    }
    view.emplace_back("hidden", tree.nodes.size() - nodes.size());
    view.emplace_back("nodes", std::move(nodes));
  }

  /// Of many rules that vote, each class's first ones.
  void operator()(const RuleSet& set) const {
    constexpr std::array ways{"ordered", "votes", "scores"};
    List rules;
    std::vector<std::size_t> shown(model.target->levels.size() + 1);
    for (const Rule& rule : set.rules) {
      const bool shares = set.way != RuleSet::Way::ordered && set.rules.size() > most;
      if (rules.size() == most || (shares && shown[rule.then]++ * (shown.size() - 1) >= most)) continue;
      const RuleFigures figures = figures_of(rule, model);
      rules.emplace_back(Map{{"when", to_text(rule.when, model.columns)},
                             {"then", answer_text(rule, model)},
                             {"rows", brief(figures.covered)},
                             {"precision", brief(figures.precision)},
                             {"completeness", brief(figures.completeness)},
                             {"lift", brief(figures.lift)},
                             {"p", brief(rule.p_adjusted)},
                             {"weight", brief(rule.weight)}});
    }
    view.insert(view.end(), {{"way", ways.at(static_cast<std::size_t>(set.way))},
                             {"otherwise", answer_text(Node{.estimate = set.fallback}, model)},
                             {"hidden", set.rules.size() - rules.size()}});
    view.emplace_back("rules", std::move(rules));
  }

  Value term_view(const SumOfTerms& sum, const std::string& name, const Term& term) const {
    Map found{{"name", name}, {"values", brief(term.coefficients)}, {"baseline", term.is_baseline}};
    List intervals;
    for (std::size_t output = 0; output < term.errors.size(); ++output) {
      const Inference test = infer(sum, term, output);
      intervals.push_back(brief({test.low, test.high, test.p}));
    }
    if (!intervals.empty()) found.emplace_back("intervals", std::move(intervals));

    if (term.when.size() == 1 && term.when[0].test == Condition::Test::interval && !term.when[0].is_equality()) {
      const Variable& column = *model.columns[term.when[0].column];
      if (column.type == Type::numeric && !column.is_date)
        found.emplace_back("range", List{term.when[0].low, term.when[0].high});
    }
    return found;
  }

  void operator()(const SumOfTerms& sum) const {
    constexpr std::array meanings{"plain", "log-likelihood", "log-odds", "formula"};
    List outputs;
    for (const Output& output : sum.outputs)
      outputs.emplace_back(Map{{"name", output.name}, {"scores", output.scores.has_value()}});
    List effects;
    std::size_t shown = 0;
    std::size_t hidden = 0;
    for (const Effect& effect : sum.effects) {
      const bool fits = shown + effect.terms.size() <= most;
      (fits ? shown : hidden) += effect.terms.size();
      if (!fits) continue;
      List terms;
      for (const Term& term : effect.terms)
        terms.push_back(term_view(sum, term_name(effect, term, model.columns), term));
      effects.emplace_back(
          Map{{"name", effect_name(effect, model.columns)},
              {"slope", effect.times.has_value()},
              {"pair", std::ranges::any_of(effect.terms, [](const Term& term) { return term.when.size() > 1; })},
              {"terms", std::move(terms)}});
    }
    view.insert(view.end(), {{"meaning", meanings.at(static_cast<std::size_t>(sum.meaning))},
                             {"outputs", outputs},
                             {"hidden", hidden},
                             {"intercept", term_view(sum, "(intercept)", sum.intercept)}});
    view.emplace_back("effects", std::move(effects));
  }

  template <class Unreadable>
  void operator()(const Unreadable& /*form*/) const {
    view.emplace_back("text", to_text(model).substr(0, 100 * most));
  }
};

}  // namespace

Value firmness_view(std::span<const Firmness> lines, std::size_t most) {
  List rows;
  for (const Firmness& line : lines.first(std::min(lines.size(), most)))
    rows.emplace_back(
        List{line.text, brief(line.found), line.figure, brief(line.trained), brief(line.tested), line.test_rows});
  return Map{{"rows", std::move(rows)}, {"hidden", lines.size() - std::min(lines.size(), most)}};
}

Value model_view(const Model& model, std::size_t most) {
  constexpr std::array charts{"table", "lines", "histogram"};
  List summaries;
  for (const Summary& summary : model.summaries) {
    constexpr std::size_t most_rows = 100;
    List rows;
    const std::size_t count = std::min(summary.rows.size(), most_rows);
    for (std::size_t i = 0; i < count; ++i)
      rows.emplace_back(summary.rows[i * (summary.rows.size() - 1) / std::max<std::size_t>(count - 1, 1)]);
    summaries.emplace_back(
        Map{{"title", summary.title + (count < summary.rows.size() ? " (100 evenly spaced lines)" : "")},
            {"chart", Map{{"kind", charts.at(static_cast<std::size_t>(summary.chart.kind))},
                          {"y", summary.chart.y},
                          {"first", summary.chart.first_series},
                          {"logX", summary.chart.is_log_x}}},
            {"header", summary.header},
            {"rows", std::move(rows)}});
  }
  std::vector<std::string> notes = model.notes;
  std::ranges::copy(definitions_of(model), std::back_inserter(notes));
  Map view{{"form", std::string(name_of(form_of(model)))},
           {"size", size_of(model)},
           {"notes", notes},
           {"summaries", std::move(summaries)}};
  std::visit(Viewer{model, most, view}, model.form);
  return view;
}

}  // namespace assay::host
