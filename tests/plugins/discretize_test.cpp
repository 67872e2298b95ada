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

TEST(Discretizers, NeverBinAwayAColumnOfTwoValues) {
  const Sample sample = sample_from("x,y\n0,a\n1,a\n0,b\n1,b\n");
  EXPECT_THAT(to_text(fit("[mdl, naive-bayes]", sample)), HasSubstr("x = 1"));
}

}  // namespace
}  // namespace assay::test
