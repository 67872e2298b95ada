#include "evaluation/lines.hpp"

#include <algorithm>
#include <assay/print.hpp>
#include <cmath>
#include <numeric>

namespace assay::host {
namespace {

constexpr std::size_t most_lines = 1000;

void copy_branches(const Tree& tree, std::size_t node, std::size_t levels, Tree& copy, std::size_t place) {
  for (const std::size_t child : levels == 0 ? std::vector<std::size_t>() : tree.nodes[node].children)
    copy_branches(tree, child, levels - 1, copy,
                  copy.add_child(place, tree.nodes[child].test, tree.nodes[child].outcome));
}

Tree top_of(const Tree& tree, std::size_t levels) {
  Tree top{{Node{.outcome = tree.nodes[0].outcome}}};
  copy_branches(tree, 0, levels, top, 0);
  return top;
}

Code highest(const std::vector<double>& numbers) {
  return static_cast<Code>(std::ranges::max_element(numbers) - numbers.begin());
}

/// Where every class has a coefficient, only what each has beyond the mean of the others changes an answer.
std::vector<double> contrasts_of(std::vector<double> coefficients) {
  const double total = std::reduce(coefficients.begin(), coefficients.end());
  const auto others = static_cast<double>(coefficients.size() - 1);
  for (double& own : coefficients) own -= (total - own) / others;
  return coefficients;
}

struct Lister {
  const Model& model;
  std::size_t levels;
  std::vector<Line>& lines;

  Line& add_rows(const Conjunction& when, const Outcome& outcome, Code about) const {
    Line line{.text = to_text(when, model.columns), .when = when, .about = about};
    if (model.task() == Task::regression) line.figure = Line::Figure::mean;
    if (outcome.weight > 0)
      line.trained = outcome.classes.empty() ? outcome.mean : outcome.classes[about] / outcome.weight;
    return lines.emplace_back(std::move(line));
  }

  std::vector<double> pull_towards(Code about, double weight) const {
    std::vector<double> pulls(std::max<std::size_t>(model.outcome.classes.size(), 1));
    pulls[about] = weight;
    return pulls;
  }

  void operator()(const Tree& outline) const {
    const Tree tree = top_of(outline, levels);
    const std::vector<std::size_t> parents = parents_of(tree);
    for (std::size_t node = 1; node < tree.nodes.size(); ++node) {
      const Outcome& outcome = tree.nodes[node].outcome;
      add_rows(path_to(tree, parents, node), outcome,
               outcome.classes.size() == 2 ? model.positive : highest(outcome.classes));
    }
  }

  void operator()(const RuleSet& set) const {
    for (const Rule& rule : set.rules)
      add_rows(rule.when, rule.outcome, rule.then).pulls = pull_towards(rule.then, rule.weight);
  }

  void operator()(const SumOfTerms& sum) const {
    for (const Effect& effect : sum.effects) {
      for (const Term& term : effect.terms) {
        if (!term.is_baseline) add_term(sum, effect, term);
      }
    }
  }

  void add_term(const SumOfTerms& sum, const Effect& effect, const Term& term) const {
    std::vector<double> pulls = pull_towards(0, 0);
    for (std::size_t i = 0; i < sum.outputs.size(); ++i) {
      if (sum.outputs[i].scores || model.task() == Task::regression)
        pulls[sum.outputs[i].scores.value_or(0)] = term.coefficients[i];
    }
    // Naive Bayes has a likelihood for every class, and speaks for the highest.
    if (sum.meaning == SumOfTerms::Meaning::log_likelihood && !effect.times) {
      add_rows(term.when, term.outcome, highest(pulls)).pulls = pull_towards(highest(pulls), 1);
      return;
    }
    if (pulls.size() > 1 && std::ranges::count(pulls, 0.0) == 0) pulls = contrasts_of(pulls);
    const bool is_mirrored = pulls.size() == 2 && pulls[0] * pulls[1] < 0;
    const auto strongest = is_mirrored
                               ? pulls.begin() + model.positive
                               : std::ranges::max_element(pulls, {}, [](double pull) { return std::abs(pull); });
    lines.push_back({term_name(effect, term, model.columns), term.when, effect.times, Line::Figure::coefficient,
                     static_cast<Code>(strongest - pulls.begin()), pulls, *strongest});
  }

  template <class Unreadable>
  void operator()(const Unreadable& /*form*/) const {}
};

}  // namespace

std::optional<Model> outline_of(const Model& model) {
  Model outline{.columns = model.columns, .target = model.target, .outcome = model.outcome, .positive = model.positive};
  const bool is_list = form_of(model) == Form::rules || form_of(model) == Form::terms;
  if (const auto* tree = std::get_if<Tree>(&model.form))
    outline.form = top_of(*tree, outlined_levels);
  else if (is_list && size_of(model) <= most_lines)
    outline.form = model.form;
  else
    return std::nullopt;
  drop_unused_columns(outline);
  if (needs_plugin(outline) || size_of(outline) > most_lines) return std::nullopt;
  drop_unused_categories(outline, usual_spare_categories);
  return outline;
}

std::vector<Line> lines_of(const Model& outline, std::size_t levels) {
  std::vector<Line> lines;
  std::visit(Lister{outline, levels, lines}, outline.form);
  return lines;
}

std::vector<double> values_of(const Line& line, const Table& table) {
  std::vector<double> values(table.rows);
  for (const Row row : rows_where(line.when, table, 0, table.rows)) {
    const double value = line.times ? table[*line.times][row] : 1;
    values[row] = std::isnan(value) ? 0 : value;
  }
  return values;
}

}  // namespace assay::host
