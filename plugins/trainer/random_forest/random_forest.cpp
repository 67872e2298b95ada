#include <assay/kit/grower.hpp>
#include <assay/plugin.hpp>
#include <cmath>

namespace {

using namespace assay;

/// Of a tree by default, which bounds the time and memory on large tables.
constexpr double most_leaves = 7000;
/// Among fewer trees, a further one would change many answers.
constexpr std::size_t enough_for_a_vote = 20;

class RandomForest final : public Trainer {
 public:
  static Description describe() {
    return {.name = "random-forest",
            .summary = "Averages many deep trees, each from random rows and columns. ",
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
          std::floor(outcome_of(sample).weight / most_leaves) + (sample.task() == Task::regression ? 2 : 1);
    Forest forest = kit::grow_forest(sample, options, context);
    // One more vote, divided as the classes are, so that no probability is 0.
    if (sample.task() == Task::classification && options.trees >= enough_for_a_vote)
      forest.trees.push_back({{Node{.outcome = outcome_of(sample)}}});
    return {std::move(forest)};
  }

 private:
  kit::ForestOptions options_;
  bool has_min_leaf_;
};

}  // namespace

ASSAY_PLUGIN(RandomForest)
