#include <fmt/core.h>

#include <array>
#include <assay/print.hpp>
#include <assay/text.hpp>
#include <cmath>
#include <set>
#include <sstream>

namespace assay {
namespace {

std::string form_text(const Forest& forest, const Model& /*model*/) {
  return (forest.starts.empty() ? "The mean of " : "The sum of ") + counted(forest.trees.size(), "tree") +
         ": a yardstick, and too large to read.\n";
}

std::string form_text(const Opaque& opaque, const Model& /*model*/) {
  std::istringstream lines(opaque.text);
  std::string text;
  for (std::string line; std::getline(lines, line);) text += printable(line) + "\n";
  return text;
}

std::string form_text(const Ensemble& ensemble, const Model& model) {
  const bool has_classes = model.task() == Task::classification;
  const std::array ways{"The weighted mean of their answers.",
                        has_classes ? "A class's score is its start plus their weighted log probabilities of it."
                                    : "The start plus the weighted sum of their answers.",
                        "A class's score is its start plus the weights of those that predict it."};
  std::string text = counted(ensemble.members.size(), "model") + ". " + ways.at(static_cast<std::size_t>(ensemble.way));
  if (has_classes && ensemble.way != Ensemble::Way::average)
    text += " The probabilities are in proportion to exp(score).";
  std::vector<std::string> starts;
  for (std::size_t i = 0; i < ensemble.offsets.size(); ++i)
    starts.push_back((has_classes ? printable(model.target->levels[i]) + " " : "") +
                     rounded_text(ensemble.offsets[i], 6));
  if (ensemble.way != Ensemble::Way::average) text += " Start: " + (starts.empty() ? "0" : join(starts, ", ")) + ".";
  text += "\n";
  for (std::size_t i = 0; i < ensemble.members.size(); ++i) {
    Model member = ensemble.members[i];
    member.summaries.clear();
    text += fmt::format("\nModel {}, of weight {}: {}", i + 1, rounded_text(ensemble.weights[i], 6), to_text(member));
  }
  return text;
}

constexpr std::size_t page_width = 160;

/// What a reader must know besides the form, to get its answers by hand.
std::string conventions(const Model& model) {
  std::set<std::string> lines;

  const auto* tree = std::get_if<Tree>(&model.form);
  const bool multiplies = form_of(model) == Form::terms || (tree != nullptr && tree->nodes.back().formula);
  for (const auto& column : model.columns) {
    if (!column->is_date || !multiplies) continue;
    lines.insert(fmt::format("As a number, {} is the days since {}.", column->name,
                             column->calendar == Calendar::times ? "midnight" : "1970-01-01"));
  }
  const std::vector<std::string>& classes = model.target->levels;
  std::vector<std::string> prices;
  for (std::size_t i = 0; i < model.costs.size(); ++i) {
    const std::size_t actual = i / classes.size();
    const std::size_t predicted = i % classes.size();
    if (model.costs[i] != price({}, classes.size(), actual, predicted))
      prices.push_back(
          fmt::format("{} for {} costs {}", classes[predicted], classes[actual], rounded_text(model.costs[i], 6)));
  }
  if (!prices.empty())
    lines.insert(fmt::format("The answer is the class of least expected cost: {}, and any other error 1.",
                             short_list(prices, 100)));
  std::string text;
  for (const std::string& line : lines) text += printable(line) + "\n";
  return text;
}

std::string heading(const Model& model) {
  std::vector<std::string> steps;
  for (const Value& step : model.steps) steps.push_back(step.map().at(0).first);
  constexpr std::array<std::array<const char*, 2>, 6> units{{{"leaf", "leaves"},
                                                             {"term", "terms"},
                                                             {"rule", "rules"},
                                                             {"leaf", "leaves"},
                                                             {"part", "parts"},
                                                             {"part", "parts"}}};
  const auto& unit = units.at(model.form.index());
  std::string text = fmt::format("{} from [{}]: {}, fitted on {}", model.target->name, join(steps, ", "),
                                 counted(size_of(model), unit[0], unit[1]), counted(model.outcome.rows, "row"));
  if (model.target->levels.size() == 2) text += "; the positive class is " + model.target->levels[model.positive];
  return printable(text) + "\n";
}

}  // namespace

int extra_digits(double number, const Model& model) {
  constexpr double most = 11;  // A double has no more.
  const double spread = model.task() == Task::regression ? std::sqrt(model.outcome.squares / model.outcome.weight) : 1;
  return std::abs(number) > spread && std::isfinite(number) && spread > 0
             ? static_cast<int>(std::min(std::log10(std::abs(number) / spread), most))
             : 0;
}

std::string to_text(const Summary& summary, std::size_t precise_columns, int digits) {
  const NumberText number_text = [&](std::size_t column, double number) {
    constexpr int usual_digits = 5;
    if (column >= 1 && column <= precise_columns) return rounded_text(number, digits);
    const bool is_p = column < summary.header.size() && (" " + summary.header[column]).ends_with(" p");
    return is_p ? p_text(number, usual_digits) : rounded_text(number, usual_digits);
  };
  std::vector<Value::List> lines{Value::List(summary.header.begin(), summary.header.end())};
  lines.insert(lines.end(), summary.rows.begin(), summary.rows.end());
  return printable(summary.title) + "\n" + grid_text(lines, "  ", number_text);
}

std::vector<std::string> definitions_of(const Model& model) {
  const auto without_spaces = [](std::string text) {
    std::erase(text, ' ');
    return text;
  };
  std::vector<std::string> lines;
  std::set<Operation> used;
  for (const auto& column : model.columns) {
    if (!column->formula) continue;
    const std::string formula = to_text(*column->formula, model.columns);
    if (without_spaces(formula) != without_spaces(column->name)) lines.push_back(column->name + " = " + formula);
    visit_nodes(*column->formula, [&](const Expression& node) { used.insert(node.operation); });
  }
  if (used.contains(Operation::above) || used.contains(Operation::below))
    lines.emplace_back(
        "above(x, a) is how far x is above a, and else 0. above(x, a, b) stops growing at x = b. below() is the same "
        "downwards.");
  return lines;
}

std::string to_text(const Model& model) {
  std::string text = heading(model) + "\n";
  text += std::visit([&](const auto& form) { return form_text(form, model); }, model.form);
  text += conventions(model);
  const std::vector<std::string> definitions = definitions_of(model);
  if (!definitions.empty()) text += "\nDerived columns\n";
  for (const std::string& definition : definitions) text += "  " + printable(definition) + "\n";
  for (Summary summary : model.summaries) {
    constexpr std::size_t most_rows = 60;
    const std::size_t hidden = summary.rows.size() - std::min(summary.rows.size(), most_rows);
    summary.rows.resize(summary.rows.size() - hidden);
    text += "\n" + to_text(summary);
    if (hidden > 0) text += fmt::format("  and {} in the model's file\n", counted(hidden, "more row"));
  }
  if (!model.notes.empty()) text += "\n";
  for (const std::string& note : model.notes) text += printable(note) + "\n";
  return wrapped(text, page_width);
}

}  // namespace assay
