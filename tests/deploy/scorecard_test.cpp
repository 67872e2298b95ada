#include "support/fitting.hpp"

namespace assay::test {
namespace {

/// The odds against `bad` are 50 with a house and 25 without, so the scores are 600 and 580.
constexpr const char* loans = "home,w,y\nown,100,good\nown,2,bad\nrent,50,good\nrent,2,bad\n";

TEST(Scorecard, GivesThePointsAndWeightsOfEvidenceOfTheTextbooks) {
  const auto rows = cells_of(exported(fit("[logistic]", sample_from(loans, "frequency: w")), "scorecard"));
  EXPECT_THAT(std::stod(rows.at(1)[5]), Agrees(600));
  EXPECT_EQ(rows.at(3)[1] + " " + rows[3][2], "home = rent 52");
  EXPECT_THAT(std::stod(rows[3][4]), Agrees(std::log(25 / 37.5)));
  EXPECT_THAT(std::stod(rows[3][5]), Agrees(-20));
  EXPECT_THAT([] { exported(fit("[logistic]", load(data_path("credit-g"))), "scorecard"); },
              testing::ThrowsMessage<Error>(HasSubstr("needs bins")));
}

TEST(Sql, AddsTheScoreAndKeepsAKeyEvenFromATableOfText) {
  const Scratch folder;
  folder.write("t.csv", loans);
  folder.write("q.sql", exported(fit("[logistic]", load(folder.path("t.csv"), "frequency: w")),
                                 "{sql: {pdo: 20, keep: w, table: main.loans}}"));
  const auto rows = cells_of(folder.output("sqlite3 -csv :memory: '.import t.csv loans' '.read q.sql'"));
  EXPECT_THAT(std::stod(rows.at(2)[3]), Agrees(580));
  EXPECT_EQ(rows[2][4], "50");
}

TEST(Sql, FindsCategoriesInColumnsOfBooleansAndNumbersAsPredictDoes) {
  const Scratch folder;
  folder.write("t.csv", "flag,code,y\nTrue,10,a\nTrue,2.5,b\nFalse,10,c\nFalse,10,c\nFalse,2.5,c\nTrue,2.5,b\n");
  folder.run(
      "{data: {file: t.csv, target: y, types: {code: nominal}}, pipelines: {p: [cart]}, evaluate: {split: none}}");
  folder.output(
      "sqlite3 t.db \"CREATE TABLE data(flag, code); INSERT INTO data VALUES (1, 10.0), (1, '2.50' || CHAR(13)), (0, "
      "10)\"");
  folder.output("assay export out/t/p.model.json --keep flag --keep code --out q.sql");
  EXPECT_THAT(folder.output("sqlite3 t.db < q.sql"), testing::MatchesRegex("a[^\n]*.1.10.0\nb.*\nc.*"));
  EXPECT_EQ(folder.output("assay predict out/t/p.model.json t.db | cut -c1"), "p\na\nb\nc\n");
}

TEST(Deploy, UsersTextStaysText) {
  const Model model = fit("[cart]", sample_from("a]`b,y\nO'Brien\\,</script>\nO'Brien\\,</script>\nb,c\nb,c\nb,c\n"));
  EXPECT_THAT(exported(model, "{sql: {dialect: sqlserver}}"),
              testing::AllOf(HasSubstr("[a]]`b] IN (N'O''Brien\\')"), HasSubstr("Latin1_General_100_BIN2")));
  EXPECT_THAT(exported(model, "{sql: {dialect: mysql}}"), HasSubstr("`a]``b` IN (_utf8mb4 X'4F27427269656E5C')"));
  EXPECT_THAT(exported(model, "pmml"), testing::AllOf(HasSubstr("&lt;/script"), Not(HasSubstr("</script>"))));
  EXPECT_THAT([] { exported(fit("[model-tree]", load(data_path("cpu"))), "pmml"); },
              testing::ThrowsMessage<Error>(HasSubstr("cannot express a tree with formulas")));
}

}  // namespace
}  // namespace assay::test
