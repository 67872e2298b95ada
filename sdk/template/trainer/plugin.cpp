#include <assay/kit/grower.hpp>
#include <assay/plugin.hpp>
#include <cmath>

using namespace assay;

/// An impurity is a term for each class, and a cost from their sum. The kit makes a fast search of it.
struct RootImpurity {
  static double term(double class_weight) { return std::sqrt(std::max(class_weight, 0.0)); }
  static double cost(double weight, double terms) { return terms * std::sqrt(weight) - weight; }
};

class MyPlugin final : public Trainer {
 public:
  static Description describe() {
    return {.name = "my-plugin",
            .summary = "Grows a tree by the square roots of the class shares.",
            .tasks = {Task::classification},
            .gives = Form::tree,
            .parameters = kit::limit_parameters(2)};
  }
  explicit MyPlugin(const Parameters& parameters) : limits_(kit::limits_from(parameters)) {}

  Model train(const Sample& sample, Context& context) const override {
    const kit::ClassCriterion<RootImpurity> criterion;
    return {kit::grow(sample, kit::BinarySplits(criterion, limits_.min_leaf), limits_, context)};
  }

 private:
  kit::Limits limits_;
};

ASSAY_PLUGIN(MyPlugin)
