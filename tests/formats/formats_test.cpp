#include <fmt/format.h>

#include <cstring>

#include "support/fitting.hpp"

namespace assay::test {
namespace {

class Formats : public testing::Test, public Scratch {
 protected:
  Formats() {
    Random random(1);
    write("table.csv", table("x,day,region,y", 200, [&](std::size_t) {
            const std::size_t x = 1000 + random.below(8000);
            const std::size_t day = 1 + random.below(28);
            const char* region = std::array{"north", "Юг", "east end"}[random.below(3)];
            return fmt::format("{},2024-02-{:02},{},{}", x % 11 == 0 ? "" : exact_text(x / 1000.0), day, region,
                               x + 200 * day + 2000 * (region[0] == 'n') > 8000 ? "yes" : "no");
          }));
  }

  std::string model_of(const std::string& data) const {
    run("{data: {name: t, target: y, file: " + data + "}, pipelines: {p: [cart]}, evaluate: {split: none}}");
    return output("assay export out/t/p.model.json");
  }
};

TEST_F(Formats, OneTableSavedByOtherSoftwareGivesOneModel) {
  const std::string expected = model_of("table.csv");
  for (const char* part : {"day <= 2024-02-", "Юг", "x <= "}) ASSERT_THAT(expected, HasSubstr(part));
  output("/usr/bin/python3 " + source_path("tests/formats/write_xlsx.py") + " && LC_ALL=C.UTF-8 Rscript " +
         source_path("tests/formats/write_surveys.R"));
  output(
      R"sh(gzip -k table.csv && tr , '\t' < table.csv > table.tsv && sqlite3 table.db 'CREATE TABLE "a b"(x REAL, day, region, y)' '.import --csv --skip 1 table.csv "a b"')sh");
  output(
      R"sh(LC_ALL=C.UTF-8 Rscript -e 'foreign::write.arff(read.csv("table.csv", colClasses = c(NA, "Date", "factor", "factor")), "table.arff")')sh");
  for (const char* data : {"table.csv.gz", "table.tsv", "table.xlsx, sheet: Data", "table.xlsx, sheet: 2", "table.sav",
                           "table.dta", "table.xpt", "table.sas7bdat", "table.arff", "table.db",
                           "table.db, reader: {sqlite: {query: 'SELECT * FROM [a b]'}}"}) {
    EXPECT_EQ(model_of(data), expected) << data;
  }
  EXPECT_EQ(output("assay predict out/t/p.model.json - < table.csv.gz"),
            output("assay predict out/t/p.model.json table.sav"));
  EXPECT_THAT(refusal("assay describe uncached.xlsx --sheet Data"), HasSubstr(":4: a formula has no saved value"));
  EXPECT_THAT(refusal("assay describe table.xlsx --sheet Dta"), HasSubstr("choose from Sheet, Data"));
  for (const auto& [file, library] : std::map<std::string, std::string>{{"table.sav", "spss_stata_sas.so --only spss"},
                                                                        {"table.xlsx", "xlsx.so --only xlsx/bad-files"},
                                                                        {"table.db", "sqlite.so"},
                                                                        {"table.arff", "arff.so"}}) {
    output("assay check " + build_path("lib/assay/") + library + " --data " + file);
  }
}

TEST_F(Formats, AModelDecidesBetweenAValueAndItsLabel) {
  write(
      "labels.R",
      R"(save <- function(x, file) haven::write_sav(data.frame(x = haven::labelled(x, c("N/A" = 1, b = 2)), y = ifelse(x == 1, "p", "q")), file)
save(c(1, 2, 2), "named.sav"); save(c(1, 2, 4), "more.sav"))");
  output("Rscript labels.R");
  EXPECT_THAT(model_of("named.sav"), HasSubstr("x = N/A: p"));
  EXPECT_THAT(output("assay predict out/t/p.model.json more.sav"), HasSubstr("p,1,0\nq,0,1\nq,0,1\n"));
  EXPECT_THAT(model_of("more.sav"), HasSubstr("x <= 1.5: p"));
  EXPECT_THAT(output("assay predict out/t/p.model.json named.sav"), HasSubstr("p,1,0\nq,0,1\nq,0,1\n"));
}

TEST_F(Formats, APercentageIsOneNumberInASheetAndInItsCsv) {
  output("/usr/bin/python3 " + source_path("tests/formats/write_xlsx.py"));
  write("shown.csv", "x,y\n7%,a\n26.7%,b\n50%,b\n");
  EXPECT_EQ(model_of("percent.xlsx"), model_of("shown.csv"));
  write("bare.csv", "x\n0.267\n");
  EXPECT_THAT(refusal("assay predict out/t/p.model.json bare.csv"), HasSubstr("`percent: fraction`"));
  EXPECT_THAT(output("assay predict out/t/p.model.json bare.csv --percent fraction"), HasSubstr("\nb,"));
  EXPECT_THAT(refusal("assay describe zeros.xlsx"), HasSubstr("a formula has no saved value"));
}

TEST_F(Formats, ArffKeepsADeclaredNaAndReadsJavasTimes) {
  write("t.arff",
        "@attribute k {NA,null}\n@attribute t date \"yyyy-MM-dd HH:mm:ss.SSSZ\"\n@data\nNA,'2024-01-01 "
        "10:00:00.250+0100'\nnull,?\nNA,?\n");
  EXPECT_THAT(output("assay describe t.arff"),
              testing::AllOf(HasSubstr("NA (2), null (1)"), HasSubstr("2024-01-01 09:00:00")));
}

TEST_F(Formats, ADatabaseIsNeverChanged) {
  output("sqlite3 t.db 'CREATE TABLE a(x); INSERT INTO a VALUES (1); CREATE TABLE b(x)' && cp t.db before.db");
  EXPECT_THAT(refusal("assay describe t.db"), HasSubstr("name one of its tables (a, b)"));
  for (const std::string query : {"DELETE FROM a RETURNING x", "SELECT 1; DROP TABLE a", "VACUUM INTO \"other.db\""}) {
    EXPECT_THAT(refusal("assay describe t.db --reader '{sqlite: {query: " + query + "}}'"), HasSubstr("one SELECT"));
  }
  output("cmp t.db before.db");
}

TEST_F(Formats, SparseArffAndItsMistakes) {
  const std::string head = "@relation r\n@attribute x numeric\n@attribute 'the y' {no,yes}\n@data\n";
  write("t.arff", head + "{}\n{0 2.5, 1 yes} % a comment\n3,?\n");
  EXPECT_THAT(
      output("assay describe t.arff"),
      testing::AllOf(HasSubstr("0 to 3, mean 1.833"), HasSubstr("the y   target  nominal        1  no (1), yes (1)")));
  write("t.arff", head + "1,no\n2,maybe\n");
  EXPECT_THAT(refusal("assay describe t.arff"), HasSubstr("t.arff:6: \"maybe\" is not among the values"));
}

TEST_F(Formats, ACutGzipAndAHugeCellAreRefused) {
  EXPECT_THAT(refusal("gzip < table.csv | head -c 900 > cut.csv.gz; assay describe cut.csv.gz"),
              HasSubstr("cut short"));
  write("huge.csv", "x,y\n1," + std::string(2'000'000, 'a') + "\n");
  EXPECT_THAT(refusal("assay describe huge.csv"), HasSubstr("limit of 1,000,000 bytes"));
}

TEST_F(Formats, ASheetIsReadAsItLooks) {
  output("/usr/bin/python3 " + source_path("tests/formats/write_xlsx.py"));
  for (const std::string file : {"awkward.xlsx", "moved.xlsx"}) {
    const std::string shown = output("assay describe " + file + " 2>&1");
    for (const char* part : {"north (5)", "hidden", "08:30 to 13:30", "a\\x09b", "2 empty columns"})
      EXPECT_THAT(shown, HasSubstr(part));
  }
  EXPECT_THAT(refusal("assay compare table.xlsx --target y"), HasSubstr("Data"));
}

TEST_F(Formats, CodesKeepTheirLabelsMeaningAndSasItsDeclarations) {
  output("Rscript " + source_path("tests/formats/write_declared.R"));
  model_of("sex.sav");
  write("codes.csv", "sex\n1\n2\n");
  EXPECT_THAT(output("assay predict out/t/p.model.json codes.csv"), HasSubstr("\np,1,0\nq,0,1\n"));
  const std::string shown = output("assay describe declared.sas7bdat");
  for (const char* part : {"nominal", "2024-03-01 to 2024-03-02", "2023-03-01 to 2023-03-02", "2022-0"})
    EXPECT_THAT(shown, HasSubstr(part));
  std::string bytes = read("declared.sas7bdat");
  std::uint32_t header_size = 0;
  std::memcpy(&header_size, &bytes[bytes[35] == '3' ? 200 : 196], sizeof(header_size));
  bytes[header_size + (bytes[32] == '3' ? 32 : 16)] |= '\x80';
  write("deleted.sas7bdat", bytes);
  EXPECT_THAT(refusal("assay describe deleted.sas7bdat"), HasSubstr("deleted in place"));
}

TEST_F(Formats, AStoredNumberIsNeverParsedAgain) {
  output(
      R"sh(sqlite3 t.db "CREATE TABLE a(x REAL, z); INSERT INTO a VALUES (1.234, '1,5'), ('NA', '2,25'), (2.345, '3,5')")sh");
  EXPECT_THAT(output("assay describe t.db"), testing::AllOf(HasSubstr("1.234 to 2.345"), HasSubstr("1.5 to 3.5")));
}

TEST_F(Formats, ArffHasWekasQuotedMarkAndSparseDate) {
  write("t.arff", "@attribute k {a,'?'}\n@attribute d date yyyy-MM-dd\n@data\n'?',2024-01-01\n{0 '?'}\n?,?\n");
  EXPECT_THAT(output("assay describe t.arff"),
              testing::AllOf(HasSubstr("? (2)"), HasSubstr("1970-01-01 to 2024-01-01")));
}

TEST_F(Formats, ErrorsNameTheTrueCause) {
  output("gzip < table.csv > T.CSV.GZ && assay describe T.CSV.GZ");
  write("p.csv", std::string("PAR1\x15\0\x15\xF0", 8));
  EXPECT_THAT(refusal("assay describe p.csv"), HasSubstr("Parquet"));
  write("nul.csv", std::string("x,y\n1,a\0\n", 9));
  EXPECT_THAT(refusal("assay describe nul.csv"), HasSubstr("NUL"));
  write("e.yaml", "data:\n  file: table.csv\n  ignore: [Smoker?]\n");
  EXPECT_THAT(refusal("assay validate e.yaml"), HasSubstr("quote"));
}

}  // namespace
}  // namespace assay::test
