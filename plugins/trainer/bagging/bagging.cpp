#include <assay/kit/folds.hpp>
#include <assay/plugin.hpp>

namespace {

using namespace assay;

class Bagging final : public Trainer {
 public:
  static Description describe() {
    return {.name = "bagging",
            .summary = "Averages the models that a pipeline gives on bootstrap samples of the rows or groups.",
            .inputs = {.monotone = true},
            .gives = Form::ensemble,
            .parameters = {steps("base", {"cart"}, "The pipeline to fit.").also_called({"estimator"}),
                           integer("models", 10, "How many.").between(1, 10000).also_called({"n_estimators"})},
            .roles = {Role::example}};
  }
  explicit Bagging(const Parameters& parameters) : base_(parameters["base"]), models_(parameters.count("models")) {}

  Model train(const Sample& sample, Context& context) const override {
    const std::vector<std::vector<Row>> units = kit::units_of(sample);
    const std::uint64_t seed = context.random().next();
    Ensemble ensemble{.members = std::vector<Model>(models_), .weights = std::vector<double>(models_, 1)};
    context.parallel_for(models_, [&](std::size_t i) {
      Random random(Random(seed + i).next());
      std::vector<double> copies(sample.rows());
      for (std::size_t draw = 0; draw < units.size(); ++draw) {
        for (const Row row : units[random.below(units.size())]) ++copies[row];
      }
      ensemble.members[i] = context.fit(base_, sample.reweighted(copies), random.next());
      ensemble.members[i].summaries.clear();
    });
    return {std::move(ensemble)};
  }

 private:
  Value base_;
  std::size_t models_;
};

}  // namespace

ASSAY_PLUGIN(Bagging)
