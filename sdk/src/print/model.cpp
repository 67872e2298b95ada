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
  return "The mean of " + counted(forest.trees.size(), "tree") + ": a yardstick, and too large to read.\n";
}

std::string form_text(const Opaque& opaque, const Model& /*model*/) {
  std::istringstream lines(opaque.text);
  std::string text;
  for (std::string line; std::getline(lines, line);) text += printable(line) + "\n";
  return text;
}

constexpr std::size_t page_width = 160;

/// What a reader must know besides the form, to get its answers by hand.
std::string conventions(const Model& model) {
  std::set<std::string> lines;
  for (const auto& column : model.columns) {
    for (const Factor& factor : column->factors) {
      if (std::isnan(factor.fill)) continue;
      lines.insert(fmt::format("In a power or a product, a missing {} counts as {}.",
                               model.columns[factor.column]->name, exact_text(factor.fill)));
    }
  }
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
  constexpr std::array<std::array<const char*, 2>, 5> units{
      {{"leaf", "leaves"}, {"term", "terms"}, {"rule", "rules"}, {"leaf", "leaves"}, {"part", "parts"}}};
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

std::string to_text(const Model& model) {
  std::string text = heading(model) + "\n";
  text += std::visit([&](const auto& form) { return form_text(form, model); }, model.form);
  text += conventions(model);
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
