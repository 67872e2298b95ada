#include <assay/kit/discretizer.hpp>
#include <assay/plugin.hpp>

namespace {

using namespace assay;

class EqualFrequency final : public kit::Discretizer {
 public:
  static Description describe() {
    return {.name = "equal-frequency",
            .summary = "Cuts each numeric column into bins of equally many rows. A very common value gets its own.",
            .parameters = parameters(
                {integer("bins", 10, "The most bins for a column.").also_called({"n_bins"}).between(2, 100000)})};
  }
  explicit EqualFrequency(const Parameters& values) : Discretizer(values, false), bins_(values.count("bins")) {}

 private:
  std::vector<double> cuts(const Column& column, const Sample& sample) const override {
    return kit::quantile_cuts(column, sample.weight_span(), bins_);
  }

  std::size_t bins_;
};

}  // namespace

ASSAY_PLUGIN(EqualFrequency)
