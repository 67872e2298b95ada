#include <fmt/format.h>

#include <algorithm>
#include <assay/csv_writer.hpp>
#include <assay/model/explain.hpp>
#include <assay/model_file.hpp>
#include <assay/text.hpp>
#include <cmath>
#include <map>
#include <set>
#include <sstream>

#include "base/log.hpp"
#include "base/signals.hpp"
#include "base/whole_file.hpp"
#include "cli/data_flags.hpp"
#include "data/reading.hpp"
#include "execution/fit.hpp"

namespace assay::host {
namespace {

struct Output {
  std::string text;
  std::size_t missing = 0;
  std::size_t unseen = 0;
  std::size_t undefined = 0;
  std::map<std::string, std::string> first_unseen;  ///< By column.

  std::exception_ptr error;
};

class Predicting {
 public:
  Predicting(const Model& model, const Source& source, const DataSpec& spec, const Options& options)
      : model_(model),
        source_(source),
        options_(options),
        inputs_(inputs_of(model)),
        match_(inputs_, source, spec.notation, options.data),
        // Each part prepares the model anew, so a large model gets large parts.
        parts_(source, match_.requests(), options.data, size_of(model)) {
    const std::vector<std::string> names = source.header();
    for (const std::string& pattern : options.keep) {
      const std::vector<std::size_t> found = find_names(pattern, names);
      if (found.empty())
        throw Error(fmt::format("{} has no column \"{}\"{}", options.data, pattern, suggestion(pattern, names)));
      kept_.insert(kept_.end(), found.begin(), found.end());
    }
  }

  void write(std::ostream& out, const Context& context) const {
    CsvWriter(out, options_.raw).row(header());

    Output total;
    const std::size_t at_once = 2 * thread_limit();
    for (std::size_t first = 0; first < parts_.count(); first += at_once) {
      std::vector<Output> outputs(std::min(at_once, parts_.count() - first));
      context.parallel_for(outputs.size(), [&](std::size_t i) { outputs[i] = answer(first + i); });
      for (const Output& output : outputs) {
        if (output.error) std::rethrow_exception(output.error);
        out << output.text;
        total.missing += output.missing;
        total.unseen += output.unseen;
        total.undefined += output.undefined;
        total.first_unseen.insert(output.first_unseen.begin(), output.first_unseen.end());
      }
    }
    announce(total);
  }

 private:
  void announce(const Output& total) const {
    std::vector<std::string> examples;
    for (const auto& [column, category] : total.first_unseen)
      examples.push_back(fmt::format("\"{}\" in {}", category, column));
    if (total.missing > 0)
      log_notice(fmt::format("{}: {} in the columns that the model uses", options_.data,
                             counted(total.missing, "missing cell")));
    if (total.undefined > 0)
      log_notice(fmt::format("{}: {} undefined, and taken as missing", options_.data,
                             counted(total.undefined, "derived value is", "derived values are")));
    if (total.unseen > 0)
      log_notice(fmt::format("{}: {} a category that training never saw, such as {}", options_.data,
                             counted(total.unseen, "cell has", "cells have"), short_list(examples, 4)));
  }

  Value::List header() const {
    Value::List names{"prediction"};
    for (const std::string& level : model_.target->levels) names.emplace_back("p(" + level + ")");
    if (options_.explain) names.emplace_back("why");
    for (const std::size_t column : kept_) names.emplace_back(source_.header()[column]);
    return names;
  }

  void count_unknown_cells(const Table& table, Output& output) const {
    for (std::size_t i = 0; i < table.width(); ++i) {
      const double known = table[i].is_numeric() || inputs_[i]->notation.is_partial
                               ? infinity
                               : static_cast<double>(inputs_[i]->levels.size());
      const Variable& found = table[i].variable();

      if (table[i].level_count() > known) output.first_unseen[found.name] = found.levels[inputs_[i]->levels.size()];
      if (!table[i].has_missing() && table[i].level_count() <= known) continue;
      for (std::size_t row = 0; row < table.rows; ++row) {
        output.missing += std::isnan(table[i][row]) ? 1 : 0;
        output.unseen += table[i][row] >= known ? 1 : 0;
      }
    }
  }

  std::size_t count_undefined_values(const Table& table) const {
    if (inputs_.size() == model_.columns.size()) return 0;
    const Table aligned = align(model_, table);
    std::size_t count = 0;
    for (std::size_t i = 0; i < aligned.width(); ++i) {
      if (const auto& formula = model_.columns[i]->formula) count += count_undefined(*formula, aligned, aligned[i]);
    }
    return count;
  }

  Output answer(std::size_t part) const try {
    const Table table = match_.arranged(parts_.table(part));
    const Predictions predictions = predict(model_, table);
    const std::vector<std::string> reasons =
        options_.explain ? explain(model_, table, predictions) : std::vector<std::string>();
    std::vector<std::string> kept;
    if (!kept_.empty()) {
      parts_.read_cells(part, [&](std::span<const std::string_view> cells, std::size_t /*line*/) {
        for (const std::size_t column : kept_) kept.emplace_back(cells[column]);
      });
    }
    std::ostringstream text;
    CsvWriter csv(text, options_.raw);
    for (std::size_t row = 0; row < table.rows; ++row) {
      csv.cell(predictions.values[row], *model_.target);
      for (const double probability : predictions.probabilities_of(row)) csv.number(probability);
      if (options_.explain) csv.text(reasons[row]);
      for (std::size_t i = 0; i < kept_.size(); ++i) csv.text(kept[row * kept_.size() + i]);
      csv.end_row();
    }
    Output output{std::move(text).str()};
    output.undefined = count_undefined_values(table);
    count_unknown_cells(table, output);
    return output;
  } catch (const Error&) {
    return {.error = std::current_exception()};  // Kept, so that the file's first error is the one shown.
  }

  const Model& model_;
  const Source& source_;

  const Options& options_;
  Variables inputs_;
  ColumnMatch match_;
  TableParts parts_;
  std::vector<std::size_t> kept_;
};

}  // namespace

int predict_command(const Options& options, const Catalog& catalog) {
  Model model = load_model(options.models[0]);
  restore(model, catalog);
  drop_unused_categories(model, usual_spare_categories);
  const DataSpec spec = data_spec(options, catalog);
  if (spec.where) throw Error("`predict` gives a line for every row, so it takes no --where");
  const PoolServices services;
  Context context(services, 1);
  const std::string suspect = needs_plugin(model) ? "the model's plugin or " : "";
  const CrashReport report(suspect + spec.reader.entry->with_plugin(), spec.file);
  const std::unique_ptr<Source> source = open_source(spec.reader, spec.file, context, EmptyRows::keep);
  for (const std::string& notice : services.take_notices()) log_notice(notice);
  const Predicting predicting(model, *source, spec, options);
  protect_inputs(options.out, {options.models[0], options.data});
  write_output(options.out, [&](std::ostream& out) { predicting.write(out, context); });
  return 0;
}

}  // namespace assay::host
