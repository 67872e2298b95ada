#include <assay/kit/folds.hpp>
#include <assay/plugin.hpp>
#include <cmath>

namespace {

using namespace assay;

constexpr std::size_t folds = 5;
constexpr int digits = 5;

/// By code, the missing one last: ln(its share of the others / its share of the positives), from the rows outside
/// `left_out`. Each category also gets `smoothing` rows of the overall mix.
std::vector<double> evidence(const Column& column, const Sample& sample, std::span<const Row> left_out,
                             double smoothing) {
  std::vector<std::array<double, 2>> weights(column.level_count() + 1);
  std::array<double, 2> totals{};
  for (const RowSet rows = RowSet::all_but(left_out, sample.rows()); const Row row : rows.rows()) {
    const std::size_t side = sample.target.codes()[row] == sample.positive ? 1 : 0;
    weights[column.codes()[row]][side] += sample.weight(row);
    totals[side] += sample.weight(row);
  }
  std::vector<double> values(weights.size());
  const double prior = smoothing / (totals[0] + totals[1]);
  for (std::size_t code = 0; code < values.size() && totals[0] > 0 && totals[1] > 0; ++code)
    values[code] =
        rounded(std::log((weights[code][0] / totals[0] + prior) / (weights[code][1] / totals[1] + prior)), digits);
  return values;
}

/// A new category is no evidence either way.
Expression lookup(std::size_t input, const Variable& variable, const std::vector<double>& values) {
  Expression choice =
      call(Operation::choice, {call(Operation::is_missing, {column_at(input)}), constant(values.back())});
  for (Code level = 0; level < variable.levels.size(); ++level) {
    if (values[level] == 0) continue;
    choice.arguments.push_back(expression_of(Condition::is(input, level), variable));
    choice.arguments.push_back(constant(values[level]));
  }
  choice.arguments.push_back(constant(0));
  return choice;
}

class Woe final : public Transform {
 public:
  static Description describe() {
    return {.name = "woe",
            .summary =
                "Replaces each column of categories or bins by its weight of evidence against the positive class. No "
                "row sees its own target.",
            .tasks = {Task::classification},
            .parameters = {number("smoothing", 5, "So many rows of the overall mix are added to each category.")
                               .between(0.001, 1e9),
                           parameter("columns", Parameter::Type::columns,
                                     "The columns to replace. By default, all but the numeric ones.")},
            .adds_columns = true};
  }
  explicit Woe(const Parameters& parameters)
      : smoothing_(parameters.number("smoothing")), columns_(parameters["columns"]) {}

  Recipe fit(const Sample& sample, Context& context) const override {
    Recipe recipe = keep_all(sample);
    recipe.used_target = true;
    const std::vector<std::vector<Row>> parts = kit::make_folds(sample, folds, context.random());
    for (const std::size_t input : chosen_inputs(sample, columns_)) {
      const Column& column = sample.inputs[input];
      if (column.is_numeric() && !columns_.is_null())
        throw Error("\"" + column.name() + "\" holds numbers; put a discretizer such as `mdl` first");
      if (column.is_numeric()) continue;
      recipe.columns[input] = Derived{"woe(" + column.name() + ")",
                                      lookup(input, column.variable(), evidence(column, sample, {}, smoothing_))};
      std::vector<double> cells(sample.rows());
      for (const std::vector<Row>& fold : parts) {
        const std::vector<double> values = evidence(column, sample, fold, smoothing_);
        for (const Row row : fold) cells[row] = values[column.codes()[row]];
      }
      recipe.training_cells.emplace(input, Column::of_numbers("", cells));
    }
    return recipe;
  }

 private:
  double smoothing_;
  Value columns_;
};

}  // namespace

ASSAY_PLUGIN(Woe)
