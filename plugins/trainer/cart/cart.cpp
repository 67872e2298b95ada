#include <assay/kit/grower.hpp>
#include <assay/plugin.hpp>

namespace {

using namespace assay;

class Cart final : public Trainer {
 public:
  static Description describe() {
    return {.name = "cart",
            .summary = "Grows a binary tree for classes or numbers (Breiman and others). Follow it with a pruner.",
            .gives = Form::tree,
            .parameters = kit::limit_parameters(1, {choice("criterion", {"gini", "entropy"},
                                                           "The impurity of classes. Numbers use the squared error.")}),
            .roles = {Role::example, Role::describer},
            .aliases = {{"REPTree", "[cart, reduced-error]"},
                        {"rpart", "[cart, cost-complexity]"},
                        {"SimpleCart", "[cart, cost-complexity]"},
                        {"DecisionTree", "[cart, cost-complexity]"},
                        {"DecisionTreeClassifier", "[cart]"},
                        {"DecisionTreeRegressor", "[cart]"}}};
  }
  explicit Cart(const Parameters& parameters)
      : limits_(kit::limits_from(parameters)),
        impurity_(parameters.text("criterion") == "gini" ? kit::gini() : kit::entropy()) {}

  Model train(const Sample& sample, Context& context) const override {
    const kit::BinarySplits rule(sample.task() == Task::regression ? kit::squared_error() : impurity_,
                                 limits_.min_leaf);
    return {kit::grow(sample, rule, limits_, context)};
  }

 private:
  kit::Limits limits_;
  const kit::Criterion& impurity_;
};

}  // namespace

ASSAY_PLUGIN(Cart)
