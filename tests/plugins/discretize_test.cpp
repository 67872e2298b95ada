#include <fmt/format.h>

#include "support/fitting.hpp"

namespace assay::test {
namespace {

using testing::ElementsAre;

std::vector<double> cuts_of(const std::string& step, const Sample& sample) {
  return fit("[" + step + ", baseline]", sample).bins.at(0).cuts;
}

Sample numbers(std::size_t rows, const std::function<double(std::size_t)>& x) {
  return sample_from(table("x,y", rows, [&](std::size_t row) { return fmt::format("{},c{}", x(row), row % 2); }));
}

TEST(Mdl, BinsHoldTheSameRowsAsWekas) {
  for (const Value all = reference("mdl"); const auto& [name, columns] : all["cases"].map()) {
    const Sample sample = load(data_path(name));
    const Model model = fit("[mdl, baseline]", sample);
    ASSERT_EQ(model.bins.size(), columns.map().size());
    for (const Binning& bins : model.bins) {
      const Value::List& theirs = columns[bins.column].list();
      ASSERT_EQ(bins.cuts.size(), theirs.size()) << name << " " << bins.column;
      for (const double cell : sample.inputs[*sample.inputs.find(bins.column)].numbers()) {
        for (std::size_t i = 0; i < theirs.size(); ++i) ASSERT_EQ(cell <= bins.cuts[i], cell <= theirs[i].number());
      }
    }
  }
}

TEST(EqualWidth, CutsTheRangeEvenly) {
  EXPECT_THAT(cuts_of("{equal-width: {bins: 4}}", numbers(101, [](std::size_t i) { return i; })),
              ElementsAre(25.5, 50.5, 75.5));
}

TEST(EqualFrequency, GivesACommonValueItsOwnBin) {
  EXPECT_THAT(
      cuts_of("{equal-frequency: {bins: 5}}", numbers(200, [](std::size_t i) { return i < 180 ? 0 : i - 179; })),
      ElementsAre(0.5, 5.5, 10.5, 15.5));
}

TEST(EqualFrequency, CutsALargeColumnAtItsQuantiles) {
  const Sample sample = numbers(50000, [](std::size_t i) { return i * 7919 % 50000; });
  EXPECT_THAT(cuts_of("{equal-frequency: {bins: 4}}", sample), ElementsAre(12499.5, 24999.5, 37499.5));
}

double squares_within(const Sample& sample, const std::vector<double>& cuts) {
  std::vector<Outcome> bins(cuts.size() + 1);
  for (std::size_t row = 0; row < sample.rows(); ++row) {
    const double cell = sample.inputs[0][row];
    add(bins[std::ranges::lower_bound(cuts, cell) - cuts.begin()], {.weight = sample.weight(row), .mean = cell});
  }
  double squares = 0;
  for (const Outcome& bin : bins) squares += bin.squares;
  return squares;
}

TEST(Clusters, NoOtherCutsLeaveLessVariance) {
  for (std::uint64_t seed = 0; seed < 10; ++seed) {
    const Sample sample = random_sample({.rows = 14, .numeric = 1, .nominal = 0, .weighted = true}, seed);
    const std::vector<double> values = sample.inputs[0].few_values(14);
    double least = infinity;
    for (std::size_t a = 0; a < values.size(); ++a) {
      for (std::size_t b = 0; b < a; ++b) {
        for (std::size_t c = 0; c < b; ++c)
          least = std::min(least, squares_within(sample, {values[c], values[b], values[a]}));
      }
    }
    EXPECT_THAT(squares_within(sample, cuts_of("{clusters: {bins: 4}}", sample)), Agrees(least));
  }
}

TEST(ChiMerge, CutsIrisAsRsChiMDoes) {
  EXPECT_THAT(cuts_of("{chi-merge: {significance: 0.05}}", load(data_path("iris"))), ElementsAre(5.45, 5.75, 7.05));
}

TEST(Discretizers, SupervisedOnesFindTheStepsOfANumberAndCanBeMonotone) {
  const Sample sample = sample_from(table("x,y", 300, [](std::size_t i) {
    return fmt::format("{},{}", i, std::array{0.5, 9.0, 7.0}[i / 100] + (i % 2 == 0 ? 0.1 : -0.1));
  }));
  for (const std::string name : {"mdl", "chi-merge"}) {
    EXPECT_THAT(cuts_of(name, sample), ElementsAre(99.5, 199.5));
    EXPECT_THAT(cuts_of("{" + name + ": {monotone: true}}", sample), ElementsAre(99.5));
  }
}

TEST(CutPoints, ReadAsIntervalsWithABinForMissingCells) {
  const Model model = fit("[{cut-points: {columns: {x: [5, 2]}, missing-bin: true}}, naive-bayes]",
                          sample_from("x,y\n1,a\n3,b\n9,a\n,b\n"));
  EXPECT_EQ(exported(model, "bins"), "column,cut\nx,2\nx,5\n");
  EXPECT_THAT(exported(model, "nodes"),
              testing::AllOf(HasSubstr("2,1,input,x,4,2,2\n"), HasSubstr("4,2,value,2 < x <= 5,1,0,1\n"),
                             HasSubstr("x is missing")));
}

TEST(Transforms, SelectKeepsTheTellingColumnsAndMergeRareTakesNewCategories) {
  const Model selected = fit("[{select: {top: 2}}, naive-bayes]",
                             random_sample({.rows = 500, .numeric = 20, .nominal = 20, .classes = 3}, 1));
  EXPECT_EQ(selected.columns.at(0)->name + selected.columns.at(1)->name, "x0x39");
  EXPECT_THAT(to_text(fit("[{merge-rare: {min-rows: 2}}, naive-bayes]", sample_from("x,y\nu,a\nu,a\nv,b\nw,b\n"))),
              HasSubstr("x != u"));
}

TEST(Discretizers, NeverBinAwayAColumnOfTwoValues) {
  const Sample sample = sample_from("x,y\n0,a\n1,a\n0,b\n1,b\n");
  EXPECT_THAT(to_text(fit("[mdl, naive-bayes]", sample)), HasSubstr("x = 1"));
}

}  // namespace
}  // namespace assay::test
