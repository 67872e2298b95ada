#include <fmt/core.h>

#include <array>
#include <assay/print.hpp>
#include <assay/text.hpp>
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

std::string to_text(const Summary& summary) {
  std::vector<Value::List> lines{Value::List(summary.header.begin(), summary.header.end())};
  lines.insert(lines.end(), summary.rows.begin(), summary.rows.end());
  return printable(summary.title) + "\n" + grid_text(lines, "  ");
}

std::string to_text(const Model& model) {
  std::string text = heading(model) + "\n";
  text += std::visit([&](const auto& form) { return form_text(form, model); }, model.form);
  for (Summary summary : model.summaries) {
    constexpr std::size_t most_rows = 60;
    const std::size_t hidden = summary.rows.size() - std::min(summary.rows.size(), most_rows);
    summary.rows.resize(summary.rows.size() - hidden);
    text += "\n" + to_text(summary);
    if (hidden > 0) text += fmt::format("  and {} in the model's file\n", counted(hidden, "more row"));
  }
  if (!model.notes.empty()) text += "\n";
  for (const std::string& note : model.notes) text += printable(note) + "\n";
  return text;
}

}  // namespace assay
