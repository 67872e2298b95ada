#include <algorithm>
#include <assay/plugin.hpp>

namespace {

using namespace assay;

class Undersample final : public Transform {
 public:
  static Description describe() {
    return {.name = "undersample",
            .summary =
                "Trains on a random part of the larger classes. The kept rows weigh more, so probabilities stay true.",
            .tasks = {Task::classification},
            .parameters = {
                number("ratio", 1, "A class keeps at most so many rows for each of the smallest one.").at_least(1)}};
  }
  explicit Undersample(const Parameters& parameters) : ratio_(parameters.number("ratio")) {}

  Recipe fit(const Sample& sample, Context& context) const override {
    std::vector<std::vector<Row>> classes(sample.class_count());
    for (Row row = 0; row < sample.rows(); ++row) classes[sample.target.codes()[row]].push_back(row);
    std::erase_if(classes, [](const auto& rows) { return rows.empty(); });
    const double most = ratio_ * std::ranges::min(classes, {}, &std::vector<Row>::size).size();
    std::vector<double> factors(sample.rows());
    for (std::vector<Row>& rows : classes) {
      const double whole = outcome_of(sample, rows).weight;
      context.random().shuffle(rows);
      rows.resize(static_cast<std::size_t>(std::min<double>(rows.size(), most)));
      const double factor = whole / outcome_of(sample, rows).weight;
      for (const Row row : rows) factors[row] = factor;
    }
    Recipe recipe = keep_all(sample);
    recipe.rows = sample.reweighted(factors);
    return recipe;
  }

 private:
  double ratio_;
};

}  // namespace

ASSAY_PLUGIN(Undersample)
