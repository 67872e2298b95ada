#include <assay/plugin.hpp>

namespace {

using namespace assay;

class Derive final : public Transform {
 public:
  static Description describe() {
    const Parameter columns = parameter("columns", Parameter::Type::formulas,
                                        "Each new column's name and expression. One of an input's name replaces it.");
    return {.name = "derive",
            .summary = "Adds columns by formulas, which the model keeps, so that it still scores the raw table.",
            .parameters = {columns.required(
                Value::Map{{"ratio", "ln(x1) / (1 + x2)"}, {"size", "if(x1 > 0.5, 'large', 'small')"}})},
            .adds_columns = true};
  }
  explicit Derive(const Parameters& parameters) : formulas_(parameters["columns"]) {}

  Recipe fit(const Sample& sample, Context& /*context*/) const override {
    Recipe recipe = keep_all(sample);
    for (Derived& derived : parse_formulas(formulas_, sample.inputs.variables())) {
      if (derived.name == sample.target.name())
        throw Error("\"" + derived.name + "\" is the target; give the new column another name");
      put(recipe, sample, std::move(derived));
    }
    return recipe;
  }

 private:
  Value formulas_;
};

}  // namespace

ASSAY_PLUGIN(Derive)
