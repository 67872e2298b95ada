#include <algorithm>
#include <assay/kit/discretizer.hpp>
#include <assay/kit/tabulate.hpp>
#include <assay/plugin.hpp>
#include <assay/util/statistics.hpp>
#include <cmath>

namespace {

using namespace assay;

constexpr std::size_t most_starting_bins = 1000;

/// Pearson's chi-square or, for numbers, the squared z of the difference in means.
double contrast(const Outcome& a, const Outcome& b, double variance) {
  const double balance = a.weight * b.weight;
  if (a.classes.empty()) return balance / (a.weight + b.weight) * std::pow(a.mean - b.mean, 2) / variance;
  double sum = 0;
  for (std::size_t c = 0; c < a.classes.size(); ++c) {
    const double both = a.classes[c] + b.classes[c];
    if (both > 0) sum += std::pow(a.classes[c] / a.weight - b.classes[c] / b.weight, 2) / both;
  }
  return balance * sum;
}

class ChiMerge final : public kit::Discretizer {
 public:
  static Description describe() {
    return {
        .name = "chi-merge",
        .summary = "Joins the neighbouring bins that differ least in the target, until all differ clearly (Kerber).",
        .parameters = supervised_parameters(
            {number("significance", 0.01, "Neighbours stay apart when their p is below this.").strictly_between(0, 1),
             integer("bins", 10, "The most bins for a column.").also_called({"n_bins"}).between(2, 1000)})};
  }
  explicit ChiMerge(const Parameters& values)
      : Discretizer(values, true), significance_(values.number("significance")), bins_(values.count("bins")) {}

 private:
  std::vector<double> cuts(const Column& column, const Sample& sample) const override {
    std::vector<double> found = kit::quantile_cuts(column, sample.weight_span(), most_starting_bins);
    std::vector<Outcome> bins = kit::tabulate(bin_codes(column, found), sample);
    bins.pop_back();
    Outcome all;
    for (const Outcome& bin : bins) add(all, bin);
    if (is_pure(all)) return {};
    const auto classes = std::ranges::count_if(all.classes, [](double weight) { return weight > 0; });
    const double threshold = chi_square_threshold(significance_, std::max<double>(classes - 1, 1));
    const auto contrast_at = [&](std::size_t cut) {
      return contrast(bins[cut], bins[cut + 1], all.squares / all.weight);
    };
    std::vector<double> contrasts;
    for (std::size_t cut = 0; cut < found.size(); ++cut) contrasts.push_back(contrast_at(cut));
    while (!found.empty()) {
      const auto weakest = std::ranges::min_element(contrasts) - contrasts.begin();
      if (contrasts[weakest] >= threshold && bins.size() <= bins_) break;
      add(bins[weakest], bins[weakest + 1]);
      bins.erase(bins.begin() + weakest + 1);
      found.erase(found.begin() + weakest);
      contrasts.erase(contrasts.begin() + weakest);
      if (weakest > 0) contrasts[weakest - 1] = contrast_at(weakest - 1);
      if (weakest < std::ssize(found)) contrasts[weakest] = contrast_at(weakest);
    }
    return found;
  }

  double significance_;
  std::size_t bins_;
};

}  // namespace

ASSAY_PLUGIN(ChiMerge)
