#include <assay/plugin.hpp>

using namespace assay;

class MyPlugin final : public Transform {
 public:
  static Description describe() { return {.name = "my-plugin", .summary = "Cuts each numeric column at its mean."}; }

  Recipe fit(const Sample& sample, Context& /*context*/) const override {
    Recipe recipe = keep_all(sample);
    for (std::size_t column = 0; column < sample.inputs.width(); ++column) {
      if (sample.inputs[column].is_numeric())
        recipe.columns[column] = Bins{column, {mean_of(sample.inputs[column], sample)}};
    }
    return recipe;
  }
};

ASSAY_PLUGIN(MyPlugin)
