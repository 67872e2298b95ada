#include <fmt/format.h>

#include <algorithm>
#include <assay/csv_writer.hpp>
#include <assay/explain.hpp>
#include <assay/model_file.hpp>
#include <assay/text.hpp>
#include <cmath>
#include <map>
#include <set>
#include <sstream>

#include "base/log.hpp"
#include "base/suggest.hpp"
#include "base/whole_file.hpp"
#include "cli/data_flags.hpp"
#include "run/fit.hpp"
#include "tasks/dataset.hpp"

namespace assay::host {
namespace {

/// Some consecutive blocks of a source as one block of their own, so that no more than a few are ever in memory.
class Block final : public Source {
 public:
  Block(const Source& whole, std::size_t first, std::size_t end, std::size_t rows)
      : whole_(whole), first_(first), end_(end), rows_(rows) {}
  std::vector<std::string> header() const override { return whole_.header(); }
  std::vector<std::size_t> block_sizes() const override { return {rows_}; }
  void read(std::size_t /*block*/, const RowSink& sink) const override {
    for (std::size_t index = first_; index < end_; ++index) whole_.read(index, sink);
  }
  ColumnRequest declared(std::size_t column) const override { return whole_.declared(column); }
  DecimalMark decimal_mark() const override { return whole_.decimal_mark(); }

 private:
  const Source& whole_;
  std::size_t first_;
  std::size_t end_;
  std::size_t rows_;
};

std::vector<Block> blocks_of(const Source& source, std::size_t least_rows) {
  const std::vector<std::size_t> sizes = source.block_sizes();
  std::vector<Block> blocks;
  for (std::size_t first = 0, end = 0; first < sizes.size(); first = end) {
    std::size_t rows = sizes[end++];
    while (end < sizes.size() && rows < least_rows) rows += sizes[end++];
    blocks.emplace_back(source, first, end, rows);
  }
  return blocks;
}

struct Output {
  std::string text;
  std::size_t missing = 0;
  std::size_t unseen = 0;
  std::map<std::string, std::string> first_unseen;  ///< By column.
  std::set<std::string> percent_columns;
  std::set<std::string> bare_columns;  ///< With numbers, and no percent sign.

  std::exception_ptr error;
};

class Predicting {
 public:
  Predicting(const Model& model, const Source& source, const DataSpec& spec, const Options& options)
      : model_(model), source_(source), spec_(spec), options_(options), inputs_(inputs_of(model)) {
    const std::vector<std::string> names = source.header();
    for (const std::string& pattern : options.keep) {
      const std::vector<std::size_t> found = find_names(pattern, names);
      if (found.empty())
        throw Error(fmt::format("{} has no column \"{}\"{}", options.data, pattern, suggestion(pattern, names)));
      kept_.insert(kept_.end(), found.begin(), found.end());
    }
    read_like(inputs_, *source_of(names, {}), spec.notation, options.data,
              Context());  // A lacking column is an error before any output.
  }

  void write(std::ostream& out, const Context& context) const {
    CsvWriter(out, options_.raw).row(header());
    // Each block prepares the model anew, so a large model gets large blocks.
    const std::vector<Block> blocks = blocks_of(source_, size_of(model_));
    Output total;
    const std::size_t at_once = 2 * usable_cores();
    for (std::size_t first = 0; first < blocks.size(); first += at_once) {
      std::vector<Output> outputs(std::min(at_once, blocks.size() - first));
      context.parallel_for(outputs.size(), [&](std::size_t i) { outputs[i] = answer(blocks[first + i]); });
      for (const Output& output : outputs) {
        if (output.error) std::rethrow_exception(output.error);
        out << output.text;
        total.missing += output.missing;
        total.unseen += output.unseen;
        total.first_unseen.insert(output.first_unseen.begin(), output.first_unseen.end());
        total.percent_columns.insert(output.percent_columns.begin(), output.percent_columns.end());
        total.bare_columns.insert(output.bare_columns.begin(), output.bare_columns.end());
      }
    }
    announce(total);
  }

 private:
  void announce(const Output& total) const {
    for (const auto& input : inputs_) {
      const bool has_percent = total.percent_columns.contains(input->name);
      if (input->notation.percent ? has_percent || !total.bare_columns.contains(input->name) : !has_percent) continue;
      log_notice(fmt::format(
          "{}: column \"{}\" has percent signs only {}. 12% is read as 12 and not as 0.12, so check that both have one "
          "scale",
          options_.data, input->name, has_percent ? "here, and not in training" : "in training, and not here"));
    }
    std::vector<std::string> examples;
    for (const auto& [column, category] : total.first_unseen)
      examples.push_back(fmt::format("\"{}\" in {}", category, column));
    if (total.missing > 0)
      log_notice(fmt::format("{}: {} in the columns that the model uses", options_.data,
                             counted(total.missing, "missing cell")));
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
      const double known = table[i].is_numeric() ? infinity : static_cast<double>(inputs_[i]->levels.size());
      const Variable& found = table[i].variable();
      if (found.notation.percent)
        output.percent_columns.insert(found.name);
      else if (inputs_[i]->notation.percent && table[i].is_numeric() &&
               !std::ranges::all_of(table[i].numbers(), [](double cell) { return std::isnan(cell); }))
        output.bare_columns.insert(found.name);
      if (table[i].level_count() > known) output.first_unseen[found.name] = found.levels[inputs_[i]->levels.size()];
      if (!table[i].has_missing() && table[i].level_count() <= known) continue;
      for (std::size_t row = 0; row < table.rows; ++row) {
        output.missing += std::isnan(table[i][row]) ? 1 : 0;
        output.unseen += table[i][row] >= known ? 1 : 0;
      }
    }
  }

  Output answer(const Block& block) const try {
    const Table table = read_like(inputs_, block, spec_.notation, options_.data, Context());
    const Predictions predictions = predict(model_, table);
    const std::vector<std::string> reasons =
        options_.explain ? explain(model_, table, predictions) : std::vector<std::string>();
    std::vector<std::string> kept;
    if (!kept_.empty()) {
      block.read(0, [&](std::span<const std::string_view> cells, std::size_t /*line*/) {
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
    count_unknown_cells(table, output);
    return output;
  } catch (const Error&) {
    return {.error = std::current_exception()};  // Kept, so that the file's first error is the one shown.
  }

  const Model& model_;
  const Source& source_;
  const DataSpec& spec_;
  const Options& options_;
  Variables inputs_;
  std::vector<std::size_t> kept_;
};

}  // namespace

int predict_command(const Options& options, const Catalog& catalog) {
  Model model = load_model(options.models[0]);
  restore(model, catalog);
  const DataSpec spec = data_spec(options, catalog);
  const PoolServices services;
  Context context(services, 1);
  const std::unique_ptr<Source> source = open_source(spec.reader, spec.file, context);
  for (const std::string& notice : services.take_notices()) log_notice(notice);
  const Predicting predicting(model, *source, spec, options);
  protect_inputs(options.out, {options.models[0], options.data});
  write_output(options.out, [&](std::ostream& out) { predicting.write(out, context); });
  return 0;
}

}  // namespace assay::host
