#include <algorithm>
#include <assay/kit/criterion.hpp>
#include <assay/kit/discretizer.hpp>
#include <assay/kit/tabulate.hpp>
#include <assay/plugin.hpp>
#include <cmath>
#include <numbers>
#include <numeric>

namespace {

using namespace assay;

/// The likelihood-ratio statistic of the column's bins or categories, less what chance would give so many.
double evidence(const Column& column, const Sample& sample, const Outcome& whole) {
  const auto bins = static_cast<std::size_t>(std::clamp(std::cbrt(whole.weight), 3.0, 10.0));
  double left = 0;
  double parts = 0;
  for (const Outcome& part : kit::tabulate(
           column.is_numeric() ? bin_codes(column, kit::quantile_cuts(column, sample.weight_span(), bins)) : column,
           sample)) {
    left += whole.classes.empty() ? part.squares : kit::entropy().cost(part.classes);
    parts += part.rows > 0 ? 1 : 0;
  }
  if (whole.classes.empty()) return whole.weight * (1 - left / (whole.squares + 1e-300)) - (parts - 1);
  // Sparse tables reach about 1.4 for each degree of freedom.
  return 2 * std::numbers::ln2 * (kit::entropy().cost(whole.classes) - left) -
         1.4 * (parts - 1) * static_cast<double>(whole.classes.size() - 1);
}

class Select final : public Transform {
 public:
  static Description describe() {
    return {.name = "select",
            .summary = "Keeps the columns that you name, or those that alone tell most about the target.",
            .parameters = {
                integer("top", {}, "How many to keep. By default 20, or all of `columns`.").at_least(1),
                parameter("columns", Parameter::Type::columns, "The columns to keep, or to choose the `top` from.")}};
  }
  explicit Select(const Parameters& parameters)
      : columns_(parameters["columns"]),
        top_(parameters.optional_number("top").value_or(columns_.is_null() ? 20 : infinity)) {}

  Recipe fit(const Sample& sample, Context& context) const override {
    std::vector<std::size_t> chosen = chosen_inputs(sample, columns_);
    Recipe recipe{.used_target = static_cast<double>(chosen.size()) > top_};
    if (recipe.used_target) {
      const Outcome whole = outcome_of(sample);
      std::vector<double> scores(sample.inputs.width());
      context.parallel_for(
          chosen.size(), [&](std::size_t i) { scores[chosen[i]] = evidence(sample.inputs[chosen[i]], sample, whole); });
      std::ranges::stable_sort(chosen, std::greater(), [&](std::size_t column) { return scores[column]; });
      chosen.resize(static_cast<std::size_t>(top_));
      std::ranges::sort(chosen);
    }
    for (const std::size_t column : chosen) recipe.columns.emplace_back(Keep{column});
    return recipe;
  }

 private:
  Value columns_;
  double top_;
};

}  // namespace

ASSAY_PLUGIN(Select)
