#include <assay/kit/boosting.hpp>
#include <assay/plugin.hpp>

namespace {

using namespace assay;

class BoostedTrees final : public Trainer {
 public:
  static Description describe() {
    const kit::BoostingOptions usual;
    return {.name = "boosted-trees",
            .summary = "Adds up many small trees by gradient boosting. The yardstick for what readability costs.",
            .inputs = {.monotone = true},
            .gives = Form::forest,
            .parameters = {number("rate", usual.rate, "The share of each step that is taken.")
                               .between(0.001, 1)
                               .also_called({"learning_rate", "eta"}),
                           integer("max-rounds", usual.most_rounds,
                                   "The most trees for each score. Held-out rows choose how many.")
                               .between(1, 20000)
                               .also_called({"n_estimators", "nrounds"}),
                           integer("leaves", {}, "Of each tree. By default held-out rows choose between few and many.")
                               .between(2, 1000)
                               .also_called({"num_leaves"})},
            .roles = {Role::yardstick},
            .aliases = {{"LightGBM", "[boosted-trees]"}, {"XGBoost", "[boosted-trees]"}, {"gbm", "[boosted-trees]"}}};
  }
  explicit BoostedTrees(const Parameters& parameters)
      : options_{parameters.number("rate"), parameters.count("max-rounds"),
                 parameters.has("leaves") ? parameters.count("leaves") : 0} {}

  Model train(const Sample& sample, Context& context) const override { return kit::boost(sample, options_, context); }

 private:
  kit::BoostingOptions options_;
};

}  // namespace

ASSAY_PLUGIN(BoostedTrees)
