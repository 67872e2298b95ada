#include <assay/files.hpp>

#include "config/steps.hpp"
#include "support/fitting.hpp"

namespace assay::test {
namespace {

/// The made-up predictions: `first` is the column of the truth, which the answer and any probabilities follow.
struct Scored {
  Sample test;
  Predictions predictions;

  std::optional<double> operator()(const std::string& metric) const {
    return host::make_step(catalog().get(Kind::metric, metric)).create<Metric>()->score({}, test, predictions);
  }
};

Scored scored(std::size_t first, const std::vector<std::string>& classes) {
  auto rows = cells_of(std::string(read_file(source_path("tests/reference/inputs/predictions.csv")).bytes));
  rows.erase(rows.begin());
  const auto value = [&](const std::string& cell) -> double {
    return classes.empty() ? std::stod(cell) : std::ranges::find(classes, cell) - classes.begin();
  };
  Predictions predictions(rows.size(), classes.size());
  std::vector<double> truth;
  for (std::size_t row = 0; row < rows.size(); ++row) {
    truth.push_back(value(rows[row][first]));
    predictions.values[row] = value(rows[row][first + 1]);
    for (std::size_t i = 0; i < classes.size(); ++i)
      predictions.probabilities_of(row)[i] = std::stod(rows[row][first + 2 + (classes.size() == 2 ? 0 : i)]);
    if (classes.size() == 2) predictions.probabilities_of(row)[0] = 1 - predictions.probabilities_of(row)[1];
  }
  const std::vector<Code> codes(classes.empty() ? truth.end() : truth.begin(), truth.end());
  return {{.target = classes.empty() ? Column::of_numbers("y", truth)
                                     : Column::of_codes({"y", Type::nominal, classes}, codes),
           .positive = 1},
          predictions};
}

/// A figure that is given by class is the positive one's, or the mean of more than two.
double overall(const Value& figure) {
  if (figure.is_number()) return figure.number();
  std::vector<double> by_class;
  for (const Value& item : figure.list()) by_class.push_back(item.number());
  return by_class.size() == 2 ? by_class[1] : mean(by_class);
}

TEST(Metrics, AgreeWithScikitLearn) {
  const Value known = reference("metrics");
  const std::map<std::string, Scored> cases{
      {"binary", scored(0, {"neg", "pos"})}, {"multi", scored(3, {"a", "b", "c"})}, {"regression", scored(8, {})}};
  std::size_t compared = 0;
  for (const auto& [kind, score] : cases) {
    for (const auto& [key, figure] : known[kind].map()) {
      std::string metric = key.substr(0, key.find("_one_vs_rest_macro"));
      std::ranges::replace(metric, '_', '-');
      if (catalog().find(metric) == nullptr) continue;
      EXPECT_THAT(score(metric).value(), Agrees(overall(figure))) << kind << " " << key;
      ++compared;
    }
  }
  EXPECT_GE(compared, 23);
}

TEST(Metrics, AreUndefinedAndNotZeroWithoutPositives) {
  const Scored score{
      {.target = Column::of_codes({"y", Type::nominal, {"n", "p"}}, std::vector<Code>{0, 0}), .positive = 1},
      Predictions(2, 2)};
  std::ranges::fill(score.predictions.values, 0);
  std::ranges::fill(score.predictions.probabilities, 0.5);
  for (const char* metric : {"auc", "precision", "recall", "f1", "mcc", "kappa", "ks", "average-precision"})
    EXPECT_FALSE(score(metric)) << metric;
  EXPECT_EQ(score("accuracy"), 1);
}

}  // namespace
}  // namespace assay::test
