#include <assay/kit/grower.hpp>
#include <assay/plugin.hpp>
#include <cmath>

namespace {

using namespace assay;

class RandomForest final : public Trainer {
 public:
  static Description describe() {
    return {.name = "random-forest",
            .summary =
                "Averages many deep trees, each from random rows and columns. A yardstick for what readability costs.",
            .gives = Form::forest,
            .parameters = kit::limit_parameters(
                {}, {integer("trees", 100, "How many.").also_called({"n_estimators", "ntree"}).between(1, 10000),
                     integer("columns", {},
                             "Tried at each node. By default the root of their number, or for numbers a third.")
                         .at_least(1)}),
            .roles = {Role::example},
            .aliases = {{"RandomForestClassifier", "[random-forest]"}, {"RandomForestRegressor", "[random-forest]"}}};
  }
  explicit RandomForest(const Parameters& parameters)
      : options_{parameters.count("trees"), parameters.has("columns") ? parameters.count("columns") : 0,
                 kit::limits_from(parameters)},
        has_min_leaf_(parameters.has("min-leaf")) {}

  Model train(const Sample& sample, Context& context) const override {
    kit::ForestOptions options = options_;
    if (!has_min_leaf_)
      options.limits.min_leaf =
          std::floor(outcome_of(sample).weight / 7000) + (sample.task() == Task::regression ? 2 : 1);
    return {kit::grow_forest(sample, options, context)};
  }

 private:
  kit::ForestOptions options_;
  bool has_min_leaf_;
};

}  // namespace

ASSAY_PLUGIN(RandomForest)
