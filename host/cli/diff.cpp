#include <fmt/format.h>

#include <algorithm>
#include <assay/model_file.hpp>
#include <assay/predict.hpp>
#include <assay/print.hpp>
#include <assay/text.hpp>
#include <cmath>
#include <sstream>

#include "base/whole_file.hpp"
#include "cli/commands.hpp"
#include "cli/data_flags.hpp"
#include "data/reading.hpp"
#include "evaluation/disagreement.hpp"
#include "execution/fit.hpp"
#include "execution/trial.hpp"

namespace assay::host {
namespace {

/// A long line goes on in the next.
std::vector<std::string> lines_of(const std::string& title, const Model& model) {
  constexpr std::size_t most_lines = 40;
  constexpr std::size_t width = 76;
  std::vector<std::string> lines{printable(title)};
  std::istringstream text(to_text(model));
  for (std::string line; std::getline(text, line) && lines.size() <= most_lines;) {
    while (display_width(line) > width) {
      const std::size_t space = line.rfind(' ', width);
      const std::size_t end =
          space != std::string::npos && space > width / 2 ? space : valid_utf8_length(line.substr(0, width));
      lines.push_back(line.substr(0, end));
      line = "     " + line.substr(end);
    }
    lines.push_back(line);
  }
  if (text) lines.emplace_back("... and more; `assay export` shows all.");
  return lines;
}

std::string side_by_side(const std::vector<std::string>& left, const std::vector<std::string>& right) {
  std::vector<Value::List> lines;
  for (std::size_t i = 0; i < std::max(left.size(), right.size()); ++i)
    lines.push_back({i < left.size() ? left[i] : "", "║", i < right.size() ? right[i] : ""});
  return grid_text(lines);
}

std::string who_is_right(const Disagreement& disagreement, Task task) {
  if (disagreement.first_right + disagreement.second_right == 0) return "";
  return fmt::format("; there A is {} on {:.0f}%, B on {:.0f}%", task == Task::regression ? "closer" : "right",
                     100 * disagreement.first_right / disagreement.differing,
                     100 * disagreement.second_right / disagreement.differing);
}

/// The second model's classes in the first one's codes.
std::vector<double> answers_like(const Model& first, const Model& second, const Predictions& predictions) {
  std::vector<double> answers(predictions.values.begin(), predictions.values.end());
  if (first.task() == Task::regression) return answers;
  const std::vector<std::string>& levels = first.target->levels;
  for (double& answer : answers) {
    const auto found = std::ranges::find(levels, second.target->levels[static_cast<std::size_t>(answer)]);
    answer = found == levels.end() ? -1 : static_cast<double>(found - levels.begin());
  }
  return answers;
}

}  // namespace

int diff_command(const Options& options, const Catalog& catalog) {
  std::array models{load_model(options.models[0]), load_model(options.models[1])};
  if (models[0].task() != models[1].task() || models[0].target->name != models[1].target->name)
    throw Error("the two models do not predict the same target");
  const DataSpec spec = data_spec(options, catalog);
  const PoolServices services;
  Context context(services, 1);
  const std::unique_ptr<Source> source = open_source(spec.reader, spec.file, context);
  std::vector<Table> tables;
  for (Model& model : models) {
    restore(model, catalog);
    tables.push_back(read_like(inputs_of(model), *source, spec.notation, options.data, context));
  }
  const Predictions first = predict(models[0], tables[0], context);
  const std::vector<double> second = answers_like(models[0], models[1], predict(models[1], tables[1], context));
  const bool has_target = !find_names(models[0].target->name, source->header()).empty();
  const Column unknown = Column::of_numbers("", std::vector(second.size(), missing_number));
  Sample sample{tables[0],
                has_target ? read_like({models[0].target}, *source, spec.notation, options.data, context)[0] : unknown};
  std::ranges::copy_if(tables[1].columns, std::back_inserter(sample.inputs.columns),
                       [&](const Column& column) { return !tables[0].find(column.name()); });
  if (sample.rows() == 0) throw Error(options.data + ": the table has a header and no rows");
  const AnswerPair pair{sample, first.values.span(), second,
                        std::sqrt(models[0].outcome.squares / models[0].outcome.weight)};
  const Disagreement all = overall(pair);
  std::string text =
      side_by_side(lines_of("A: " + options.models[0], models[0]), lines_of("B: " + options.models[1], models[1]));
  text += fmt::format("\nThey agree on {}% of the {}{}, and differ on {}{}.\n",
                      rounded_text(100 * (1 - all.differing / all.rows), 3), counted(sample.rows(), "row"),
                      pair.spread > 0 ? " to within " + rounded_text(pair.spread / 4) : "", all.differing,
                      who_is_right(all, models[0].task()));
  for (const Disagreement& spot : hot_spots(pair, catalog)) {
    text += printable(fmt::format("  {}: they differ on {} of {} rows{}", spot.where, spot.differing, spot.rows,
                                  who_is_right(spot, models[0].task()))) +
            "\n";
  }
  write_output("", [&](std::ostream& out) { out << text; });
  return 0;
}

}  // namespace assay::host
