#include <assay/plugin.hpp>

namespace {

using namespace assay;

class Baseline final : public Trainer {
 public:
  static Description describe() {
    return {.name = "baseline",
            .summary = "Ignores the inputs, and answers with the class shares or the mean. Any model should beat it.",
            .inputs = {.monotone = true},
            .gives = Form::tree,
            .learns = false,
            .roles = {Role::baseline},
            .aliases = {{"ZeroR", "[baseline]"}, {"DummyClassifier", "[baseline]"}}};
  }

  Model train(const Sample& sample, Context& /*context*/) const override {
    return {Tree{{Node{.outcome = outcome_of(sample)}}}};
  }
};

}  // namespace

ASSAY_PLUGIN(Baseline)
