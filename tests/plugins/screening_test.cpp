// The readable models print what would be found again.
#include <fmt/format.h>

#include <assay/kit/screening.hpp>
#include <assay/kit/stand_ins.hpp>
#include <cmath>

#include "support/fitting.hpp"

namespace assay::test {
namespace {

using testing::ElementsAre;
using Names = std::vector<std::string>;

const Names readable{"[small-formula]", "[small-rules]", "[small-tree]", "[additive]", "[kora]"};

Names kept_of(const Sample& sample, double rate = 0.005) {
  Context context;
  Names names;
  for (const std::size_t column : kit::screen(sample, rate, context).kept)
    names.push_back(sample.inputs[column].name());
  return names;
}

Names columns_in(const Model& model) {
  Names names;
  for (const auto& variable : inputs_of(model)) names.push_back(variable->name);
  return names;
}

TEST(Screening, FindsSomethingInNoiseNoMoreOftenThanItsRate) {
  constexpr int runs = 100;
  int finds = 0;
  for (std::uint64_t seed = 0; seed < runs; ++seed) {
    Random random(seed);
    Sample noise = random_sample(
        {.rows = 300, .nominal = 3, .levels = 2 + seed % 40, .missing = 0.05, .weighted = seed % 3 == 0}, seed);
    std::vector<double> skewed(noise.rows());
    for (double& number : skewed) number = seed % 2 == 0 ? std::exp(8 * random.uniform()) : random.below(20) == 0;
    noise.target = Column::of_numbers("y", skewed);
    finds += kept_of(noise, 0.05).empty() ? 0 : 1;
  }
  EXPECT_LE(finds, 0.1 * runs);  // It looks twice.
}

TEST(Screening, FindsColumnsThatMatterOnlyTogether) {
  Random random(1);
  const Sample sample = sample_from(table("a,n1,b,n2,c,d,y", 1500, [&](std::size_t) {
    const std::array cells{random.below(2), random.below(100), random.below(2),
                           random.below(5), random.below(100), random.below(100)};
    const double y = (cells[0] != cells[2]) + (cells[4] < 20 ? (cells[5] < 50 ? 3 : 1) : 0) + 2 * random.uniform();
    return fmt::format("{},{}", fmt::join(cells, ","), y);
  }));
  EXPECT_THAT(kept_of(sample), ElementsAre("a", "b", "c", "d"));
  EXPECT_EQ(kept_of(sample, 1).size(), 6);
}

TEST(Screening, CountsAGroupOnceAndAFrequencyInFull) {
  Random random(1);
  std::string subject;
  const std::string visits = table("id,a,b,c,d,y", 600, [&](std::size_t row) {
    if (row % 20 == 0)
      subject = fmt::format("s{},{},{},{},{},c{}", row, random.below(2), random.below(2), random.below(99),
                            random.below(99), random.below(2));
    return subject;
  });
  EXPECT_THAT(kept_of(sample_from(visits, "group: id")), testing::IsEmpty());
  const std::string counts = "x,n,y\nu,300,a\nu,200,b\nv,200,a\nv,300,b\n";
  EXPECT_THAT(kept_of(sample_from(counts, "frequency: n")), ElementsAre("x"));
  EXPECT_THAT(kept_of(sample_from(counts, "weight: n")), testing::IsEmpty());
}

TEST(Screening, AllowsForTheColumnsThatAnEarlierStepChoseFrom) {
  Sample noise = random_sample({.rows = 200, .numeric = 1000, .nominal = 0, .values = 2}, 1);
  noise.target = random_sample({.rows = 200}, 2).target;
  EXPECT_THAT(columns_in(fit("[{select: {top: 3}}, screen, logistic]", noise)), testing::IsEmpty());
}

Sample temperatures(double price_of_difference) {
  Random random(1);
  return sample_from(table("fahrenheit,celsius,grade,code,y", 1000, [&](std::size_t) {
    const double celsius = static_cast<double>(random.below(400)) / 10;
    const double error = random.uniform() - 0.5;
    const std::size_t grade = random.below(4);
    const double y = std::sin(celsius / 5) + grade % 2 + price_of_difference * error + random.uniform();
    return fmt::format("{:.0f},{},g{},{},{}", 32 + 1.8 * (celsius + 3 * error), celsius, grade, (grade + 2) % 4, y);
  }));
}

TEST(StandIns, AreTheSameQuantityOrTheSameCategories) {
  const std::vector<std::size_t> wanted{1, 2};
  EXPECT_THAT(kit::stand_ins(temperatures(0).inputs, wanted, Context()),
              ElementsAre(ElementsAre(0, 1), ElementsAre(2, 3)));
  EXPECT_THAT(kit::stand_ins(random_sample({}, 1).inputs, wanted, Context()), testing::IsEmpty());
}

TEST(StandIns, AModelKeepsToOneUnlessTheirDifferenceMatters) {
  const Model model = fit("[small-tree]", temperatures(0));
  EXPECT_THAT(columns_in(model), ElementsAre("celsius", "grade"));
  EXPECT_THAT(to_text(model), HasSubstr("fahrenheit could stand in for celsius"));
  EXPECT_THAT(kept_of(temperatures(1)), ElementsAre("fahrenheit", "celsius", "grade"));
}

TEST(Recovery, NoiseGivesTheBaselineAndSaysSo) {
  Sample noise = random_sample({.rows = 400, .numeric = 8, .levels = 30}, 1);
  noise.target = random_sample({.rows = 400}, 2).target;
  for (const std::string& steps : readable) {
    const Model model = fit(steps, noise);
    EXPECT_THAT(columns_in(model), testing::IsEmpty()) << steps;
    EXPECT_THAT(to_text(model), HasSubstr("It found nothing")) << steps;
    EXPECT_NEAR(predict(model, noise.inputs).probabilities[0], outcome_of(noise).classes[0] / 400, 1e-6) << steps;
  }
}

TEST(Recovery, PlantedRulesAreAllThatIsPrinted) {
  Sample sample = random_sample({.rows = 1000, .numeric = 40, .nominal = 0, .values = 3}, 1);
  Random random(1);
  const auto is = [&](std::size_t column, Row row) { return sample.inputs[column][row] == 0; };
  std::vector<Code> classes;
  for (Row row = 0; row < sample.rows(); ++row)
    classes.push_back(((is(3, row) && is(7, row)) || (is(11, row) && is(20, row))) != (random.uniform() < 0.03));
  sample.target = Column::of_codes(sample.target.variable(), classes);
  for (const char* steps : {"[kora]", "[small-rules]"}) {
    const Model model = fit(steps, sample);
    std::vector<Names> found;
    for (const Rule& rule : std::get<RuleSet>(model.form).rules) {
      found.emplace_back();
      for (const Condition& condition : rule.when) found.back().push_back(model.columns[condition.column]->name);
      std::ranges::sort(found.back());
    }
    EXPECT_THAT(found, testing::UnorderedElementsAre(Names{"x3", "x7"}, Names{"x11", "x20"})) << steps;
    const Predictions answers = predict(model, sample.inputs);
    double sure = 0;
    for (Row row = 0; row < sample.rows(); ++row) sure += std::ranges::max(answers.probabilities_of(row)) / 1000;
    EXPECT_NEAR(sure, 0.97, 0.02) << steps;
  }
}

TEST(Recovery, ASmallPlainGroupIsNotLostAmongWeakEffects) {
  Random random(1);
  const Sample sample = sample_from(table("shop,x,y", 2000, [&](std::size_t row) {
    const double x = random.uniform();
    const bool is_yes = row % 100 == 0 || random.uniform() < 0.02 + 0.2 * x;
    return fmt::format("s{},{},{}", row % 100, x, is_yes ? "yes" : "no");
  }));
  for (const char* steps : {"[small-formula]", "[small-rules]", "[small-tree]", "[additive]"}) {
    const Predictions answers = predict(fit(steps, sample), sample.inputs);
    for (Row row = 0; row < sample.rows(); row += 100)
      EXPECT_GT(answers.probabilities_of(row)[sample.target.codes()[0]], 0.5) << steps;
  }
}

TEST(Recovery, ATableOfCountsIsLearntLikeItsRows) {
  const std::string counts =
      "a,b,n,y\nu,u,180,p\nu,u,20,q\nu,v,20,p\nu,v,180,q\nv,u,20,p\nv,u,180,q\nv,v,180,p\nv,v,20,q\n";
  const Sample sample = sample_from(counts, "frequency: n");
  for (const char* steps : {"[small-formula]", "[small-rules]", "[small-tree]", "[additive]", "[boosted-trees]"}) {
    const Predictions answers = predict(fit(steps, sample), sample.inputs);
    for (Row row = 0; row < sample.rows(); ++row)
      EXPECT_NEAR(answers.probabilities_of(row)[sample.target.codes()[row]], sample.weight(row) / 200, 0.04) << steps;
  }
}

TEST(Recovery, ManyClassesOfFewRowsAreToldApart) {
  const Sample sample =
      sample_from(table("code,y", 120, [](std::size_t row) { return fmt::format("k{0},c{0}", row % 20); }));
  for (const char* steps : {"[small-formula]", "[small-rules]", "[small-tree]", "[additive]"})
    EXPECT_EQ(count_right(fit(steps, sample), sample), sample.rows()) << steps;
}

TEST(Recovery, PlantedStepsAreAllThatIsPrinted) {
  Random random(1);
  const Sample sample = sample_from(table("a,b,noise,y", 1500, [&](std::size_t) {
    const std::size_t a = random.below(40);
    const std::size_t b = random.below(40);
    return fmt::format("{},{},{},{}", a, b, random.below(100), (a > 16) - 2 * (b > 27) + 2 * random.uniform());
  }));
  for (const auto& [steps, size] :
       {std::pair("[small-formula]", 3), {"[small-rules]", 2}, {"[small-tree]", 4}, {"[additive]", 5}})
    EXPECT_EQ(size_of(fit(steps, sample)), size) << steps;
}

}  // namespace
}  // namespace assay::test
