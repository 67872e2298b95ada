#include <fmt/format.h>

#include "support/fitting.hpp"

namespace assay::test {
namespace {

using testing::ElementsAre;

class Predict : public testing::Test, public Scratch {
 protected:
  void train(const std::string& csv, const std::string& steps = "[cart]") {
    write("t.csv", csv);
    run("{data: {file: t.csv, target: y}, pipelines: {p: " + steps + "}, evaluate: {split: none}}");
    output("cp out/t/p.model.json m.json");
  }
  std::vector<std::string> answers(const std::string& csv, const std::string& flags = "") {
    write("new.csv", csv);
    std::vector<std::string> found;
    for (const auto& row : cells_of(output("assay predict m.json new.csv " + flags))) found.push_back(row[0]);
    return {found.begin() + 1, found.end()};
  }
};

TEST_F(Predict, MatchesColumnsByNameAndReadsThemAsInTraining) {
  train("code,x,y\n007,1,a\n007,2,a\nB,1,b\nB,2,b\nB,3,b\n");
  EXPECT_THAT(answers("extra,y,code\n1,,007\n2,,7\n"), ElementsAre("a", "b"));
  write("new.csv", "x,z\n1,2\n");
  EXPECT_THAT(refusal("assay predict m.json new.csv"), HasSubstr("lacks the column \"code\""));
}

TEST_F(Predict, AMissingOrNewCellTakesTheHeavierBranchAndIsCounted) {
  train("x,z,y\nu,1,a\nu,1,a\nv,1,b\n");
  EXPECT_THAT(answers("x,z\n,1\nw,1\nv,1\n"), ElementsAre("a", "a", "b"));
  EXPECT_THAT(shell("assay predict m.json new.csv").err,
              testing::AllOf(HasSubstr("1 missing cell"), HasSubstr("1 cell has a category")));
}

TEST_F(Predict, ClassesComeBackAsTheyWereWritten) {
  const std::vector<std::string> classes{"1", "01", "TRUE", "no", "a b", "<=50K", "Да"};
  const std::string csv =
      table("x,y", classes.size(), [&](std::size_t i) { return fmt::format("{},{}", i, classes[i]); });
  train(csv);
  EXPECT_EQ(answers(csv), classes);
}

TEST_F(Predict, AFormulaStaysTextUnlessRaw) {
  train("x,y\n1,=1+1\n2,-3\n");
  EXPECT_THAT(answers("x\n1\n2\n"), ElementsAre("'=1+1", "-3"));
  EXPECT_THAT(answers("x\n1\n", "--raw"), ElementsAre("=1+1"));
}

TEST_F(Predict, ExplainsAndKeeps) {
  train("x,y\n1,a\n2,a\n4,b\n");
  write("new.csv", "who,x\n007,9\n");
  EXPECT_EQ(output("assay predict m.json new.csv --explain --keep who"),
            "prediction,p(a),p(b),why,who\nb,0,1,x > 3,007\n");
}

TEST_F(Predict, DiffSaysWhereTwoModelsDisagreeAndWhoIsRight) {
  const std::string csv =
      table("x,y", 100, [](std::size_t i) { return fmt::format("{},{}", i, i < 50 || i >= 90 ? "a" : "b"); });
  train(csv, "[{cart: {max-depth: 1}}]");
  output("mv m.json stump.json");
  train(csv);
  EXPECT_THAT(output("assay diff m.json stump.json t.csv"),
              testing::AllOf(HasSubstr("agree on 90%"),
                             HasSubstr("x > 89.5: they differ on 10 of 10 rows; there A is right on 100%, B on 0%")));
}

TEST_F(Predict, ALargeTreeAnswersEveryRowOfALongFileInOrder) {
  std::string table = "x,y,padding\n";
  Random random(1);
  for (int row = 0; row < 6000; ++row)
    table += std::to_string(random.uniform() + row * 7919 % 6000) + "," + std::to_string(row) + "," +
             std::string(1000, 'p') + "\n";
  write("long.csv", table);
  write("long.yaml", "{data: {file: long.csv, target: y, use: [x]}, pipelines: {p: [cart]}, evaluate: {split: none}}");
  const auto rows =
      cells_of(output("assay run long.yaml >/dev/null && assay predict results/long/long/p.model.json long.csv"));
  ASSERT_EQ(rows.size(), 6001);
  for (int row = 0; row < 6000; ++row) ASSERT_EQ(rows[row + 1][0], std::to_string(row));
}

TEST_F(Predict, ADamagedModelGetsAClearError) {
  train("x,y\n1,a\n2,a\n4,b\n");
  for (const auto& [edit, message] :
       std::map<std::string, std::string>{{"s/.\\{40\\}$//", "cut short"},
                                          {"s/\"children\":\\[1,/\"children\":[0,/", "cycle"},
                                          {"s/\"column\":0/\"column\":9/", "out of range"},
                                          {"s/\"format\":2/\"format\":99/", "use a later assay"}}) {
    EXPECT_THAT(refusal("sed '" + edit + "' m.json > bad.json; assay export bad.json"), HasSubstr(message));
  }
}

TEST_F(Predict, AFileHasOneDateOrderByItsOwnEvidence) {
  train("d,y\n25/01/2024,a\n25/03/2024,a\n25/10/2024,b\n");
  const auto with = [](const std::string& odd) {
    return table("d", 124, [&](std::size_t i) { return i == 120 ? odd : "02/11/2024"; });
  };
  EXPECT_THAT(answers(with("02/25/2024")), testing::Each("a"));
  EXPECT_THAT(answers(with("25/11/2024")), testing::Each("b"));
}

TEST_F(Predict, ARecordOfOnlyCommasGetsALine) {
  train("x,z,y\n1,1,a\n2,1,a\n4,1,b\n");
  EXPECT_THAT(answers("x,z\n9,1\n,\n9,1\n"), ElementsAre("b", "a", "b"));
}

TEST_F(Predict, SqlServerGetsItsOwnQuotesOrARefusalWithItsLimit) {
  train("x,y\n1,a\n2,a\n4,b\n");
  EXPECT_THAT(output("assay export m.json --as sql --dialect sqlserver --table '[dbo].[Loans]'"),
              HasSubstr(" [dbo].[Loans]"));
  const Model large = fit("[cart]", random_sample({.rows = 60'000, .classes = 0}, 1));
  EXPECT_THAT([&] { exported(large, "{sql: {dialect: sqlserver}}"); },
              testing::ThrowsMessage<Error>(HasSubstr("65535")));
}

}  // namespace
}  // namespace assay::test
