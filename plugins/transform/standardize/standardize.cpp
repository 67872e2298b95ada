#include <assay/kit/scaling.hpp>
#include <assay/plugin.hpp>

namespace {

using namespace assay;

class Standardize final : public Transform {
 public:
  static Description describe() {
    return {.name = "standardize",
            .summary =
                "Gives numeric columns a mean of 0 and a standard deviation of 1. Slopes are then per deviation, and "
                "cuts stay in the table's units.",
            .parameters = {parameter("columns", Parameter::Type::columns,
                                     "The columns to change. By default, every numeric one.")},
            .aliases = {{"StandardScaler", "[standardize]"}}};
  }
  explicit Standardize(const Parameters& parameters) : columns_(parameters["columns"]) {}

  Recipe fit(const Sample& sample, Context& /*context*/) const override {
    Recipe recipe = keep_all(sample);
    for (const std::size_t input : chosen_inputs(sample, columns_, Type::numeric)) {
      const kit::Scaling scaling(sample.inputs[input], sample);
      if (scaling.deviation == 0) continue;
      recipe.columns[input] = Derived{sample.inputs[input].name(),
                                      (column_at(input) - constant(scaling.mean)) / constant(scaling.deviation)};
    }
    return recipe;
  }

 private:
  Value columns_;
};

}  // namespace

ASSAY_PLUGIN(Standardize)
