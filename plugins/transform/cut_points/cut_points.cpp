#include <algorithm>
#include <assay/plugin.hpp>

namespace {

using namespace assay;

class CutPoints final : public Transform {
 public:
  static Description describe() {
    return {.name = "cut-points",
            .summary = "Cuts columns where you say. A value equal to a cut goes into the lower bin.",
            .parameters = {
                parameter("columns", Parameter::Type::numbers_by_column,
                          "The cuts by column or glob, as in `{age: [18, 65]}`.")
                    .required(Value::Map{{"x1", Value::List{0.5}}}),
                flag("missing-bin", false, "Give missing cells a bin of their own. Otherwise they stay missing.")}};
  }
  explicit CutPoints(const Parameters& parameters)
      : columns_(parameters["columns"]), missing_bin_(parameters.flag("missing-bin")) {}

  Recipe fit(const Sample& sample, Context& /*context*/) const override {
    Recipe recipe = keep_all(sample);
    for (const auto& [pattern, numbers] : columns_.map()) {
      std::vector<double> cuts;
      for (const Value& cut : numbers.list()) cuts.push_back(cut.number());
      std::ranges::sort(cuts);
      cuts.erase(std::unique(cuts.begin(), cuts.end()), cuts.end());
      for (const std::size_t column : chosen_inputs(sample, Value::List{pattern})) {
        if (!sample.inputs[column].is_numeric())
          throw Error("\"" + sample.inputs[column].name() + "\" holds categories, which cannot be cut");
        recipe.columns[column] = Bins{column, cuts, missing_bin_ && sample.inputs[column].has_missing()};
      }
    }
    return recipe;
  }

 private:
  Value columns_;
  bool missing_bin_;
};

}  // namespace

ASSAY_PLUGIN(CutPoints)
