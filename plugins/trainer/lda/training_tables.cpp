#include "training_tables.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <assay/predict.hpp>
#include <assay/util/grid.hpp>
#include <cmath>

namespace {

using namespace assay;

/// A second pass over a large table would take as long as the analysis, so then these are spread over it in short runs.
RowSet rows_to_show(const Sample& sample) {
  constexpr std::size_t run = 50;
  constexpr std::size_t runs = 100;
  if (sample.rows() <= 20 * run * runs) return RowSet::all_but({}, sample.rows());
  std::vector<Row> rows;
  for (std::size_t i = 0; i < run * runs; ++i)
    rows.push_back(static_cast<Row>(i / run * sample.rows() / runs + i % run));
  return RowSet(std::move(rows));
}

/// A line for each of `labels`, and the weight of each class in it.
Summary by_class(Summary table, const std::vector<Value::List>& labels, const std::vector<std::size_t>& line_of,
                 const Column& classes, const Sample& sample) {
  std::vector<std::vector<double>> weights(labels.size(), std::vector<double>(sample.class_count()));
  for (std::size_t row = 0; row < sample.rows(); ++row)
    weights[line_of[row]][classes.codes()[row]] += sample.weight(row);
  std::ranges::copy(classes.variable().levels, std::back_inserter(table.header));
  table.rows = labels;
  for (std::size_t line = 0; line < labels.size(); ++line)
    std::ranges::copy(weights[line], std::back_inserter(table.rows[line]));
  return table;
}

Summary histogram(const std::vector<double>& scores, const Sample& sample, const std::string& on) {
  const auto [low, high] = std::ranges::minmax(scores);
  const double rough = std::max(high - low, 1e-9) / 20;
  const double power = std::pow(10, std::floor(std::log10(rough)));
  const double width = power * (rough <= 2 * power ? 2 : (rough <= 5 * power ? 5 : 10));
  const double first = std::floor(low / width);
  std::vector<std::size_t> bins;
  for (const double score : scores) bins.push_back(static_cast<std::size_t>(std::floor(score / width) - first));
  std::vector<Value::List> labels(std::ranges::max(bins) + 1);
  for (std::size_t i = 0; i < labels.size(); ++i) labels[i] = {(first + i) * width, (first + i + 1) * width};
  return by_class({"Histogram of LD1 on " + on, {"from", "to"}, {}, {Chart::Kind::histogram, "rows"}}, labels, bins,
                  sample.target, sample);
}

}  // namespace

void add_training_tables(Model& model, const Sample& sample) {
  const Sample shown = sample.take(rows_to_show(sample), Context());
  const std::string on =
      shown.rows() == sample.rows() ? "the training rows" : fmt::format("{} of the training rows", shown.rows());
  const SumOfTerms& sum = std::get<SumOfTerms>(model.form);
  const std::vector<double> outputs = outputs_of(sum, shown.inputs);
  std::vector<double> first_scores;
  std::vector<std::size_t> predicted;
  std::vector<double> odds(sample.class_count());
  for (std::size_t row = 0; row < shown.rows(); ++row) {
    const auto scores = std::span(outputs).subspan(row * sum.outputs.size(), sum.outputs.size());
    const double highest = std::ranges::max(scores.last(odds.size()));
    std::ranges::transform(scores.last(odds.size()), odds.begin(),
                           [&](double score) { return std::exp(score - highest); });
    predicted.push_back(cheapest_class(odds, sample.costs));
    first_scores.push_back(scores[0]);
  }
  std::vector<Value::List> labels;
  for (const std::string& level : sample.target.variable().levels) labels.push_back({level});
  model.summaries.push_back(by_class({"Classification of " + on + ", by actual class", {"predicted"}}, labels,
                                     predicted, shown.target, shown));
  if (!sum.outputs[0].scores) model.summaries.push_back(histogram(first_scores, shown, on));
}
