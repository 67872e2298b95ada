#include <fmt/core.h>

#include <algorithm>
#include <assay/print.hpp>
#include <assay/text.hpp>
#include <assay/util/statistics.hpp>
#include <cmath>

namespace assay {
namespace {

using Meaning = SumOfTerms::Meaning;

/// A row for each term with its standard error, test and interval.
Summary inference_table(const SumOfTerms& sum, std::size_t output, const Variables& columns) {
  const bool odds = sum.meaning == Meaning::log_odds;
  Summary table{sum.outputs[output].name,
                {"term", "coefficient", "std error", std::isinf(sum.degrees_of_freedom) ? "z" : "t", "p"}};
  if (odds) table.header.emplace_back("odds ratio");
  table.header.insert(table.header.end(), {"95% low", "95% high"});
  for (const auto& [name, term] : named_terms(sum, columns)) {
    if (term->is_baseline) {
      table.rows.push_back({name + " (baseline)"});
      continue;
    }
    const Inference found = infer(sum, *term, output);
    Value::List row{name, found.coefficient, found.error, found.t, found.p};
    if (odds) row.emplace_back(std::exp(found.coefficient));
    for (const double bound : {found.low, found.high}) row.emplace_back(odds ? std::exp(bound) : bound);
    table.rows.push_back(std::move(row));
  }
  return table;
}

/// A row for each term and a column for each of the outputs that do, or do not, score a class.
Summary coefficient_table(const SumOfTerms& sum, bool scoring, const Variables& columns) {
  const bool shares = sum.meaning == Meaning::log_likelihood;
  const char* title = scoring ? "Class scores (the highest is the most probable)" : "Coefficients";
  Summary table{shares ? "Probability of each class, and of each value within it" : title, {"term"}};
  std::vector<std::size_t> shown;
  for (std::size_t output = 0; output < sum.outputs.size(); ++output) {
    if (sum.outputs[output].scores.has_value() != scoring) continue;
    shown.push_back(output);
    table.header.push_back(sum.outputs[output].name);
  }
  if (shown.empty()) return {};
  for (const auto& [name, term] : named_terms(sum, columns)) {
    Value::List row{shares && term == &sum.intercept ? "(all rows)" : name + (term->is_baseline ? " (baseline)" : "")};
    for (const std::size_t output : shown) {
      if (!term->is_baseline)
        row.emplace_back(shares ? std::exp(term->coefficients[output]) : term->coefficients[output]);
    }
    table.rows.push_back(std::move(row));
  }
  return table;
}

/// What each input adds where none of its terms holds, if that is not nothing.
Summary otherwise_table(const SumOfTerms& sum, const Variables& columns) {
  Summary table{"What a missing or new cell adds", {"input"}};
  for (const Output& output : sum.outputs) table.header.push_back(output.name);
  for (const Effect& effect : sum.effects) {
    if (std::ranges::all_of(effect.otherwise, [](double added) { return added == 0; })) continue;
    Value::List& row = table.rows.emplace_back(Value::List{effect_name(effect, columns)});
    row.insert(row.end(), effect.otherwise.begin(), effect.otherwise.end());
  }
  return table;
}

/// For each class, the values that most raise its odds against the rest.
Summary evidence_table(const SumOfTerms& sum, const Model& model) {
  Summary table{"The values that speak most for each class", {"class", "value", "odds times", "rows"}};
  const auto terms = named_terms(sum, model.columns);
  for (std::size_t output = 0; output < sum.outputs.size(); ++output) {
    std::vector<Value::List> rows;
    for (const auto& [name, term] : std::span(terms).subspan(sum.intercept.is_baseline ? 0 : 1)) {
      double rest = 0;
      for (std::size_t other = 0; other < sum.outputs.size(); ++other)
        rest += other == output ? 0 : std::exp(sum.intercept.coefficients[other] + term->coefficients[other]);
      const double ratio =
          std::exp(term->coefficients[output]) * -std::expm1(sum.intercept.coefficients[output]) / rest;
      if (ratio > 1) rows.push_back({sum.outputs[output].name, name, ratio, term->outcome.weight});
    }
    std::ranges::stable_sort(rows, std::greater(), [](const Value::List& row) { return row[2].number(); });
    std::ranges::move(std::span(rows).first(std::min<std::size_t>(rows.size(), 5)), std::back_inserter(table.rows));
  }
  return table;
}

/// A line for each term, with its coefficients first.
std::string worksheet(const SumOfTerms& sum, const Model& model) {
  const int digits = 5 + extra_digits(sum, model);
  const auto line_of = [&](const Term& term, const std::string& name) {
    Value::List line;
    for (const double coefficient : term.coefficients)
      line.emplace_back(coefficient == 0 ? "" : (coefficient > 0 ? "+" : "") + rounded_text(coefficient, digits));
    line.emplace_back(name);
    return line;
  };
  std::vector<Value::List> lines(1);
  for (const Output& output : sum.outputs) lines[0].emplace_back(output.name);
  lines[0].emplace_back("term");
  lines.push_back(line_of(sum.intercept, "always"));
  for (const Effect& effect : sum.effects) {
    for (const Term& term : effect.terms) {
      const std::string when = to_text(term.when, model.columns);
      const std::string condition = term.when.empty() ? "" : "if " + when;
      lines.push_back(line_of(
          term, effect.times ? std::string(trimmed("times " + model.columns[*effect.times]->name + " " + condition))
                             : condition));
    }
  }
  return "Add up the terms that apply. A missing cell fails a test that does not name it, and makes a product 0.\n" +
         grid_text(lines, "  ");
}

}  // namespace

std::string effect_name(const Effect& effect, const Variables& columns) {
  std::vector<std::string> names;
  if (effect.times) names.push_back(columns[*effect.times]->name);
  for (const Term& term : effect.terms) {
    for (const Condition& condition : term.when) {
      if (std::ranges::count(names, columns[condition.column]->name) == 0)
        names.push_back(columns[condition.column]->name);
    }
  }
  return join(names, " and ");
}

std::string term_name(const Effect& effect, const Term& term, const Variables& columns) {
  if (!effect.times) return to_text(term.when, columns);
  const std::string& name = columns[*effect.times]->name;
  return term.when.empty() ? name : fmt::format("{} * [{}]", name, to_text(term.when, columns));
}

std::vector<std::pair<std::string, const Term*>> named_terms(const SumOfTerms& sum, const Variables& columns) {
  std::vector<std::pair<std::string, const Term*>> named;
  if (!sum.intercept.is_baseline) named.emplace_back("(intercept)", &sum.intercept);
  for (const Effect& effect : sum.effects) {
    for (const Term& term : effect.terms) named.emplace_back(term_name(effect, term, columns), &term);
  }
  return named;
}

int extra_digits(const SumOfTerms& sum, const Model& model) {
  int digits = 0;
  const auto allow_for = [&](const std::vector<double>& numbers) {
    for (const double number : numbers) digits = std::max(digits, extra_digits(number, model));
  };
  allow_for(sum.intercept.coefficients);
  // What a missing cell adds is what a typical one does.
  for (const Effect& effect : sum.effects) allow_for(effect.otherwise);
  return digits;
}

std::string formula_text(const SumOfTerms& formula, const Variables& columns, int digits) {
  std::string text = rounded_text(formula.intercept.coefficients[0], digits);
  for (const Effect& effect : formula.effects) {
    for (const Term& term : effect.terms) {
      if (term.is_baseline) continue;
      const std::string name = term_name(effect, term, columns);
      text += fmt::format(" {} {} * {}", term.coefficients[0] < 0 ? '-' : '+',
                          rounded_text(std::abs(term.coefficients[0]), digits), effect.times ? name : "[" + name + "]");
    }
  }
  if (formula.link == Link::identity) return text;
  return formula.link == Link::log ? "exp(" + text + ")" : "1 / (1 + exp(-(" + text + ")))";
}

std::string form_text(const SumOfTerms& sum, const Model& model) {
  const int digits = 5 + extra_digits(sum, model);
  std::vector<std::string> parts;
  const bool is_worksheet = sum.meaning == Meaning::formula;
  if (model.task() == Task::regression && count_terms(sum) <= 12 && !is_worksheet) {
    parts.push_back(printable(model.target->name + " = " + formula_text(sum, model.columns, digits + 1)) + "\n");
  }
  if (sum.link != Link::identity)
    parts.emplace_back(sum.link == Link::log ? "The answer is exp(sum).\n" : "The answer is 1 / (1 + exp(-sum)).\n");
  const auto has_errors = [](const Effect& effect) {
    return std::ranges::any_of(effect.terms, [](const Term& term) { return !term.errors.empty(); });
  };
  const auto add_table = [&](const Summary& table) {
    if (!table.rows.empty()) parts.push_back(to_text(table, table.header.size(), digits));
  };
  if (is_worksheet) {
    parts.push_back(worksheet(sum, model));
  } else if (!sum.intercept.errors.empty() || std::ranges::any_of(sum.effects, has_errors)) {
    for (std::size_t output = 0; output < sum.outputs.size(); ++output)
      parts.push_back(to_text(inference_table(sum, output, model.columns), 1, digits));
  } else {
    if (sum.meaning == Meaning::log_likelihood) parts.push_back(to_text(evidence_table(sum, model)));
    for (const bool scoring : {false, true}) add_table(coefficient_table(sum, scoring, model.columns));
  }
  add_table(otherwise_table(sum, model.columns));
  if (model.task() == Task::classification && sum.meaning != Meaning::log_likelihood)
    parts.emplace_back(
        "The probabilities are in proportion to exp(score), and a class without coefficients scores 0.\n");
  return join(parts, "\n");
}

}  // namespace assay
