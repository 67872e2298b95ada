#include "distillation.hpp"

#include <assay/kit/grower.hpp>
#include <assay/model/model.hpp>
#include <assay/predict.hpp>
#include <cmath>

namespace {

using namespace assay;

constexpr double swap = 0.15;   ///< The share of cells that come from the other row.
constexpr double jitter = 0.2;  ///< A number also moves up to this share of the way to the other row's.
constexpr double real = 2;      ///< A real row weighs as much as so many made-up ones.
constexpr std::size_t most_copies = 10;
constexpr std::size_t most_cells = 1'000'000;

/// Each made-up row is a real one with some cells from another.
Table blends_of(const Sample& sample, const std::vector<Row>& bases, Random& random) {
  std::vector<Row> partners(bases.size());
  for (Row& partner : partners) partner = static_cast<Row>(random.below(sample.rows()));

  Table table{.rows = bases.size()};
  for (const Column& column : sample.inputs.columns) {
    const bool is_continuous = column.is_numeric() && column.few_values(8).empty();
    std::vector<double> numbers;
    std::vector<Code> codes;
    for (std::size_t i = 0; i < bases.size(); ++i) {
      const bool is_real = i < sample.rows();
      const Row row = !is_real && random.uniform() < swap ? partners[i] : bases[i];
      const double nudge =
          !is_real && is_continuous ? (column[partners[i]] - column[row]) * jitter * random.uniform() : 0;
      if (column.is_numeric())
        numbers.push_back(column[row] + (std::isfinite(nudge) ? nudge : 0));
      else
        codes.push_back(column.codes()[row]);
    }
    table.columns.push_back(column.is_numeric() ? Column::of_numbers("", numbers).renamed(column.variable())
                                                : Column::of_codes(column.variable(), codes));
  }
  return table;
}

}  // namespace

Sample lessons_from(const Sample& sample, Context& context) {
  const std::size_t copies =
      std::min({most_copies, 20'000 / sample.rows(),
                most_cells / (sample.rows() * (sample.inputs.width() + sample.class_count()) + 1)});
  if (copies < 2) return sample;
  Model teacher{kit::grow_forest(sample, {}, context)};
  frame(teacher, sample);
  std::vector<Row> bases(copies * sample.rows());
  for (std::size_t i = 0; i < bases.size(); ++i) bases[i] = static_cast<Row>(i % sample.rows());
  const Table inputs = blends_of(sample, bases, context.random());
  const Predictions answers = predict(teacher, inputs, context);
  std::vector<double> targets(answers.values.begin(), answers.values.end());
  std::vector<double> weights;

  for (std::size_t i = 0; i < bases.size(); ++i) {
    if (i < sample.rows()) targets[i] = sample.target[i];
    weights.push_back(sample.weight(bases[i]) * (i < sample.rows() ? real : 1) / (copies - 1 + real));
  }
  return {inputs,
          sample.target.is_numeric()
              ? Column::of_numbers("", targets)
              : Column::of_codes(sample.target.variable(), std::vector<Code>(targets.begin(), targets.end())),
          Column::of_numbers("", weights),
          {},
          sample.positive,
          sample.costs};
}
