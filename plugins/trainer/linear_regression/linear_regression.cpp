#include <assay/kit/regression.hpp>
#include <assay/plugin.hpp>

namespace {

using namespace assay;

class LinearRegression final : public Trainer {
 public:
  static Description describe() {
    return {
        .name = "linear-regression",
        .summary = "Fits a linear formula by least squares, with standard errors and tests.",
        .tasks = {Task::regression},
        .inputs = {.missing = false},
        .gives = Form::terms,
        .parameters = kit::Stepwise::parameters(
            {flag("intercept", true, "Fit a constant.").also_called({"fit_intercept"}),
             number("ridge", 0, "The penalty on the squared coefficients of the standardised inputs.").at_least(0)}),
        .roles = {Role::example},
        .aliases = {{"lm", "[linear-regression]"}, {"OLS", "[linear-regression]"}}};
  }

  explicit LinearRegression(const Parameters& parameters)
      : options_{parameters.flag("intercept"), parameters.number("ridge")} {
    if (const kit::Stepwise stepwise(parameters); stepwise.selects()) options_.stepwise = stepwise;
  }

  Model train(const Sample& sample, Context& context) const override { return kit::regress(sample, options_, context); }

 private:
  kit::Regression options_;
};

}  // namespace

ASSAY_PLUGIN(LinearRegression)
