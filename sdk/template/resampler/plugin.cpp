#include <assay/kit/folds.hpp>
#include <assay/plugin.hpp>

using namespace assay;

class MyPlugin final : public Resampler {
 public:
  static Description describe() {
    return {.name = "my-plugin",
            .summary = "Holds out a random half of the rows, several times.",
            .parameters = {integer("repeats", 5, "How often.").between(1, 1000)}};
  }
  explicit MyPlugin(const Parameters& parameters) : repeats_(parameters.count("repeats")) {}

  std::vector<Split> split(const Sample& sample, std::span<const Row> /*file_rows*/, Context& context) const override {
    kit::require_two_units(sample);
    std::vector<Split> splits(repeats_);
    for (Split& split : splits) split.test = kit::hold_out(sample, 0.5, context.random());
    return splits;
  }

 private:
  std::size_t repeats_;
};

ASSAY_PLUGIN(MyPlugin)
