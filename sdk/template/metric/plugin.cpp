#include <assay/kit/metrics.hpp>
#include <assay/plugin.hpp>

using namespace assay;

class MyPlugin final : public Metric {
 public:
  static Description describe() {
    return {.name = "my-plugin",
            .summary = "The mean probability that is given to the actual class.",
            .tasks = {Task::classification}};
  }

  std::optional<double> score(const Model& /*model*/, const Sample& test,
                              const Predictions& predictions) const override {
    return kit::mean_over_rows(
        test, [&](std::size_t row) { return predictions.probabilities_of(row)[test.target.codes()[row]]; });
  }
};

ASSAY_PLUGIN(MyPlugin)
