#include <fmt/format.h>

#include <assay/kit/rule_search.hpp>
#include <assay/util/statistics.hpp>
#include <set>

#include "support/fitting.hpp"

namespace assay::test {
namespace {

using Found = std::tuple<Code, std::size_t, std::vector<std::uint32_t>, double, double>;

/// Tries every conjunction row by row.
void brute_force(const Sample& sample, const kit::Events& events, std::size_t length, std::vector<std::uint32_t> chosen,
                 std::vector<Found>& found) {
  const Outcome outcome = outcome_of(sample, rows_where(events.conjunction(chosen), sample.inputs, 0, sample.rows()));
  for (Code c = 0; c < outcome.classes.size() && !chosen.empty(); ++c)
    found.emplace_back(c, chosen.size(), chosen, outcome.classes[c], outcome.weight - outcome.classes[c]);
  if (chosen.size() == length) return;
  chosen.push_back(0);
  for (; chosen.back() < events.conditions.size(); ++chosen.back()) {
    if (chosen.size() == 1 ||
        events.conditions[chosen.back()].column > events.conditions[chosen[chosen.size() - 2]].column)
      brute_force(sample, events, length, chosen, found);
  }
}

std::vector<Found> listed(const std::vector<kit::Find>& finds) {
  std::vector<Found> all;
  for (const kit::Find& find : finds)
    all.emplace_back(find.then, find.events.size(), find.events, find.own(), find.foreign());
  return all;
}

Sample coded_sample(std::uint64_t seed) {
  const bool wide = seed % 5 == 4;
  Sample sample = random_sample({.rows = 20 + 13 * seed,
                                 .numeric = 2,
                                 .nominal = wide ? 70U : 3U,
                                 .classes = 2 + seed % 2,
                                 .values = 4,
                                 .levels = wide ? 2 : 2 + seed % 3,
                                 .missing = seed % 4 < 2 ? 0 : 0.1,
                                 .weighted = seed % 3 == 0},
                                seed);
  for (std::size_t i = 0; i < 2; ++i)
    sample.inputs.columns[i] = bin_codes(sample.inputs[i], std::vector{0.1, 0.2, 0.3});
  if (seed % 6 == 0) {
    // Finer than the search keeps them, but with exact sums.
    std::vector<double> weights(sample.rows());
    std::ranges::generate(weights, [random = Random(seed)]() mutable { return (4016 + random.below(160)) / 4096.0; });
    sample.weights = Column::of_numbers("w", weights);
  }
  return sample;
}

TEST(RuleSearch, FindsExactlyWhatBruteForceDoes) {
  for (std::uint64_t seed = 0; seed < 15; ++seed) {
    const Sample sample = coded_sample(seed);
    const kit::Events events(sample);
    const std::size_t length = seed % 5 == 4 ? 2 : 1 + seed % 5;
    const kit::Demand demand{.least_own = 3, .most_foreign = 20, .slope = 1};
    std::vector<Found> expected;
    brute_force(sample, events, length, {}, expected);
    std::erase_if(expected, [](const Found& f) {
      return std::get<3>(f) < 3 || std::get<4>(f) > 20 || std::get<3>(f) < std::get<4>(f);
    });
    std::ranges::sort(expected);
    ASSERT_FALSE(expected.empty());
    const std::vector demands(sample.class_count(), demand);
    ASSERT_TRUE(listed(kit::all_conjunctions(sample, events, length, demands, Context())) == expected) << seed;

    const kit::RuleScore score = [](Code, double own, double foreign) { return (own + 1) / (own + foreign + 5); };
    std::ranges::stable_sort(expected, {}, [&](const Found& f) {
      return std::pair(std::get<0>(f), -score(0, std::get<3>(f), std::get<4>(f)));
    });
    std::vector<int> seen(sample.class_count());
    std::erase_if(expected, [&](const Found& f) { return ++seen[std::get<0>(f)] > 3; });
    ASSERT_TRUE(listed(kit::best_conjunctions(sample, events, length, demands, score, 3, Context())) == expected)
        << seed;
  }
}

// Weighted rows are counted directly, and others by subtraction.
TEST(RuleSearch, FindsTheSameWhenEveryWeightIsOne) {
  for (const auto& [columns, levels, length] : {std::tuple(70U, 2U, 3U), {12, 4, 3}, {9, 3, 4}, {9, 2, 6}}) {
    Sample sample = random_sample({.rows = 3000,
                                   .numeric = 1,
                                   .nominal = columns,
                                   .classes = 3,
                                   .levels = levels,
                                   .missing = length == 4 ? 0.1 : 0},
                                  columns);
    sample.inputs.columns[0] = bin_codes(sample.inputs[0], std::vector{0.2, 0.5, 0.7});
    const kit::Events events(sample);
    const std::vector demands(3, kit::Demand{.least_own = 10, .slope = 0.8});
    const std::vector<Found> plain = listed(kit::all_conjunctions(sample, events, length, demands, Context()));
    EXPECT_GT(plain.size(), 100);
    sample.weights = Column::of_numbers("w", std::vector<double>(sample.rows(), 1));
    EXPECT_TRUE(listed(kit::all_conjunctions(sample, events, length, demands, Context())) == plain) << length;
  }
}

TEST(RuleSearch, EventsOfOneColumnThatHoldOnTheSameRowsCountOnce) {
  EXPECT_EQ(kit::Events(sample_from("x,y\na,p\nb,q\na,q\n")).conditions.size(), 2);
  EXPECT_EQ(kit::Events(sample_from("x,y\na,p\nb,q\nc,q\nc,q\n")).conditions.size(), 6);
  EXPECT_EQ(kit::Events(sample_from("x,y\na,p\nb,q\nc,q\n", "types: {x: [a, b, c, d]}")).conditions.size(), 5);
}

TEST(Fisher, AgreesWithTheTeaTastingLady) {
  EXPECT_THAT(std::exp(log_fisher_p(4, 4, 4, 8)), Agrees(1.0 / 70));
  EXPECT_THAT(std::exp(log_fisher_p(3, 4, 4, 8)), Agrees(17.0 / 70));
  EXPECT_THAT(std::exp(log_fisher_p(1, 4, 4, 8)), Agrees(69.0 / 70));
}

const std::vector<Rule>& rules_in(const Model& model) { return std::get<RuleSet>(model.form).rules; }

TEST(Kora, FindsTheTextbooksRulesOnFaces) {
  const Sample sample = load(data_path("faces"));
  const Model model =
      fit("[{kora: {max-length: 4, min-completeness: 0.5, max-foreign: 0, max-correlation: 0.99}}]", sample);
  EXPECT_EQ(count_right(model, sample), 16);
  std::set<std::vector<Row>> covers;
  for (const Rule& rule : rules_in(model)) covers.insert(rows_where(rule.when, align(model, sample.inputs), 0, 16));
  EXPECT_EQ(covers.size(), rules_in(model).size());
  for (const std::vector<Row>& rows : {std::vector<Row>{0, 2, 3, 5}, {1, 4, 6, 7}, {8, 10, 11, 13}, {9, 12, 14, 15}})
    EXPECT_TRUE(covers.contains(rows));
}

TEST(AllRules, FindsTheConjunctionsOfFacesOrOnlyTheMinimalOnes) {
  const Value known = reference("faces");
  for (const bool all : {true, false}) {
    const Model model =
        fit(fmt::format(
                "[{{all-rules: {{max-length: 4, min-completeness: 0.5, min-precision: 1, keep-redundant: {}}}}}]", all),
            load(data_path("faces")));
    std::set<std::string> ours;
    for (const Rule& rule : rules_in(model)) {
      std::vector<std::string> parts;
      for (const Condition& condition : rule.when)
        parts.push_back(fmt::format("{}={}", model.columns[condition.column]->name, condition.high));
      ours.insert(join(parts, " "));
    }
    std::set<std::string> theirs;
    for (const Value& rule : known["conjunctions"]["all"].list()) {
      if (all || rule["minimal"].flag()) theirs.insert(rule["if"].text());
    }
    EXPECT_EQ(ours, theirs);
  }
}

TEST(Rules, AreAsAccurateAsTheirPeers) {
  EXPECT_GE(mean(scores_on_folds("[kora]")), 0.89);
  EXPECT_GE(mean(scores_on_folds("[ripper]")), 0.88);
  EXPECT_GE(mean(scores_on_folds("[c45, to-rules]")), 0.885);
}

TEST(Kora, LearnsExclusiveOrAndKeepsToWhatItIsGiven) {
  const Sample xors = sample_from(table(
      "a,b,y", 90, [](std::size_t i) { return fmt::format("{},{},c{}", i % 3, i / 3 % 3, (i % 3 + i / 3 % 3) % 3); }));
  EXPECT_EQ(count_right(fit("[kora]", xors), xors), 90);
  for (const std::string settings : {"max-foreign: 0.01", "max-foreign: 0.01, min-completeness: 0.05"}) {
    const Model model = fit("[{kora: {max-rules: 6, " + settings + "}}]", load(data_path("diabetes")));
    std::set<Code> classes;
    for (const Rule& rule : rules_in(model)) {
      EXPECT_LE(rule.outcome.classes[1 - rule.then], 0.01 * model.outcome.classes[1 - rule.then]);
      classes.insert(rule.then);
    }
    EXPECT_LE(size_of(model), 6);
    EXPECT_EQ(classes.size(), 2);
  }
}

bool marks_any(const Model& model) {
  return std::ranges::any_of(rules_in(model), [](const Rule& rule) { return rule.p_adjusted < 0.05; });
}

TEST(Kora, SeldomMarksARuleInNoiseAsSignificant) {
  int selected = 0;
  int shuffled = 0;
  for (std::uint64_t seed = 0; seed < 20; ++seed) {
    Sample noise = random_sample({.rows = 300, .numeric = 2000, .nominal = 0, .values = 3}, seed);
    noise.target = random_sample({.rows = 300}, 100 + seed).target;
    selected += marks_any(fit("[select, kora]", noise)) ? 1 : 0;
    noise.inputs.columns.erase(noise.inputs.columns.begin() + 10, noise.inputs.columns.end());
    shuffled += marks_any(fit("[{kora: {permutations: 39}}]", noise)) ? 1 : 0;
  }
  EXPECT_LE(selected, 2);
  EXPECT_LE(shuffled, 3);
  EXPECT_TRUE(marks_any(fit("[select, kora]", random_sample({.rows = 500, .numeric = 2000, .classes = 3}, 1))));
}

TEST(GivenRules, ReadBackWhatAssayPrints) {
  for (const std::string set : {"credit-g", "hypothyroid", "vote"}) {
    const Sample sample = load(data_path(set));
    const Model model = fit("[cart, {max-leaves: {leaves: 25}}]", sample);
    Value::List lines;
    std::istringstream printed(exported(model, "if-then"));
    for (std::string line; std::getline(printed, line);) lines.emplace_back(line);
    const Model given = fit("[{given-rules: {rules: " + to_json(lines) + "}}]", sample);
    EXPECT_TRUE(std::ranges::equal(predict(given, sample.inputs).values, predict(model, sample.inputs).values)) << set;
  }
}

TEST(GivenRules, KeepTheirAnswersAndNameWhatTheyCannotRead) {
  const Sample sample = sample_from("x,y\n1,a\n2,a\n3,b\n");
  EXPECT_EQ(count_right(fit("[{given-rules: {rules: [if x < 3 then b, otherwise a]}}]", sample), sample), 0);
  EXPECT_THAT([&] { fit("[{given-rules: {rules: [if z < 3 then b]}}]", sample); },
              testing::ThrowsMessage<Error>(HasSubstr("one of the inputs (x) at \"z < 3")));
}

TEST(PruneRules, DropsAnIdleConditionAndAnIdleRule) {
  const Sample sample = sample_from(table(
      "a,b,y", 80, [](std::size_t i) { return fmt::format("{},{},{}", i % 2, i / 2 % 2, i % 2 == 0 ? "no" : "yes"); }));
  const Model model =
      fit("[{given-rules: {rules: [if a = 1 and b = 1 then yes, if a = 1 and b = 0 then yes]}}, prune-rules]", sample);
  ASSERT_EQ(size_of(model), 1);
  EXPECT_EQ(to_text(rules_in(model)[0].when, model.columns), "a = 1");
}

}  // namespace
}  // namespace assay::test
