#include <algorithm>
#include <assay/kit/discretizer.hpp>
#include <assay/plugin.hpp>
#include <cmath>

namespace {

using namespace assay;

class EqualWidth final : public kit::Discretizer {
 public:
  static Description describe() {
    return {
        .name = "equal-width",
        .summary = "Cuts each numeric column's range into bins of one width, and joins empty bins to their neighbours.",
        .parameters = parameters(
            {integer("bins", 10, "The most bins for a column.").also_called({"n_bins"}).between(2, 100000)})};
  }
  explicit EqualWidth(const Parameters& values) : Discretizer(values, false), bins_(values.count("bins")) {}

 private:
  std::vector<double> cuts(const Column& column, const Sample& /*sample*/) const override {
    kit::Run range{infinity, -infinity};
    for (const double cell : column.numbers()) include(range, cell);
    std::vector<double> edges;
    for (std::size_t i = 1; i < bins_; ++i) {
      // Rounding must not move a value that lies on an edge out of the lower bin.
      edges.push_back(std::lerp(range.low, range.high, (static_cast<double>(i) + 1e-9) / static_cast<double>(bins_)));
    }
    std::vector<kit::Run> bins(bins_ + 1, {infinity, -infinity});
    const Column binned = bin_codes(column, edges);
    const Codes codes = binned.codes();
    for (std::size_t row = 0; row < column.size(); ++row) include(bins[codes[row]], column.numbers()[row]);
    std::erase_if(bins, [](const kit::Run& bin) { return bin.low > bin.high; });
    return kit::cuts_between(bins, column.variable());
  }

  /// A missing cell changes nothing.
  static void include(kit::Run& run, double cell) {
    run.low = std::min(run.low, cell);
    run.high = std::max(run.high, cell);
  }

  std::size_t bins_;
};

}  // namespace

ASSAY_PLUGIN(EqualWidth)
