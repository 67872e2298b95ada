#include <fmt/core.h>

#include <algorithm>
#include <assay/plugin.hpp>
#include <assay/text.hpp>
#include <cmath>

namespace {

using namespace assay;

double median_of(const Column& column, const Sample& sample) {
  const std::span<const Row> order = column.order();
  double balance = 0;
  for (const Row row : order) balance += sample.weight(row);
  for (std::size_t i = 0; i < order.size(); ++i) {
    balance -= 2 * sample.weight(order[i]);
    if (balance == 0 && i + 1 < order.size()) return column[order[i]] / 2 + column[order[i + 1]] / 2;
    if (balance <= 0) return column[order[i]];
  }
  return 0;
}

double commonest_of(const Column& column, const Sample& sample) {
  std::vector<double> weights(column.level_count() + 1);
  for (std::size_t row = 0; row < column.size(); ++row) weights[column.codes()[row]] += sample.weight(row);
  weights.pop_back();
  return static_cast<double>(std::ranges::max_element(weights) - weights.begin());
}

/// "12 of age with 41.3"
std::string filling_text(const Column& column, double value) {
  std::size_t count = 0;
  for (std::size_t row = 0; row < column.size(); ++row) count += std::isnan(column[row]) ? 1 : 0;
  const bool is_plain = column.is_numeric() && !column.variable().is_date;
  return fmt::format("{} of {} with {}", count, column.name(),
                     is_plain ? rounded_text(value) : cell_text(value, column.variable()));
}

class Impute final : public Transform {
 public:
  static Description describe() {
    return {
        .name = "impute",
        .summary = "Fills missing cells with the column's mean or median, or with its commonest category.",
        .parameters = {choice("numbers", {"mean", "median"}, "What fills a numeric column."),
                       flag("indicators", false,
                            "Also add a 0/1 column for each filled one, since being missing often tells something."),
                       parameter("columns", Parameter::Type::columns, "The columns to fill. By default, all.")},
        .roles = {Role::imputer}};
  }
  explicit Impute(const Parameters& parameters)
      : fill_number_(parameters.text("numbers") == "mean" ? mean_of : median_of),
        indicators_(parameters.flag("indicators")),
        columns_(parameters["columns"]) {}

  Recipe fit(const Sample& sample, Context& context) const override {
    Recipe recipe = keep_all(sample);
    const std::vector<std::size_t> chosen = chosen_inputs(sample, columns_);
    std::vector<std::string> fillings(chosen.size());
    context.sized_for(sample.rows() * chosen.size()).parallel_for(chosen.size(), [&](std::size_t i) {
      const Column& column = sample.inputs[chosen[i]];
      if (!column.has_missing()) return;
      const double value = (column.is_numeric() ? fill_number_ : commonest_of)(column, sample);
      recipe.columns[chosen[i]] = Fill{chosen[i], value};
      if (column.is_numeric() || column.level_count() > 0) fillings[i] = filling_text(column, value);
    });
    for (const std::size_t input : chosen) {
      if (!indicators_ || !sample.inputs[input].has_missing()) continue;
      recipe.columns.emplace_back(
          Derived{sample.inputs[input].name() + " is missing", call(Operation::is_missing, {column_at(input)})});
    }
    std::erase(fillings, "");
    constexpr std::size_t most_named = 40;
    if (!fillings.empty())
      context.notice("filled the missing cells of the training rows: " + short_list(fillings, most_named));
    return recipe;
  }

 private:
  double (*fill_number_)(const Column&, const Sample&);
  bool indicators_;
  Value columns_;
};

}  // namespace

ASSAY_PLUGIN(Impute)
