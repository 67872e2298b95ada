#include <fmt/format.h>

#include <assay/data/cells.hpp>

#include "support/fitting.hpp"

namespace assay::test {
namespace {

using testing::ElementsAre;

/// Each input as "name: cell cell ...".
std::string read(const std::string& csv, const std::string& settings = "") {
  const Sample sample = sample_from(csv, "target: y, " + settings);
  std::string text;
  for (const Column& column : sample.inputs.columns) {
    text += column.name() + ":";
    for (std::size_t row = 0; row < column.size(); ++row)
      text += " " + (std::isnan(column[row]) ? "_" : cell_text(column[row], column.variable()));
    text += column.is_numeric() ? "#" : ";";
  }
  return text;
}

/// One input whose cells are these, twice over.
std::string column(const std::vector<std::string>& cells, const std::string& settings = "") {
  return read(table("x;y", 2 * cells.size(),
                    [&](std::size_t i) { return fmt::format("{};c{}", cells[i % cells.size()], i % 2); }),
              settings);
}

template <class Read>
std::string error_of(const Read& attempt) {
  try {
    return "no error: " + attempt();
  } catch (const Error& error) {
    return error.what();
  }
}

TEST(Csv, ReadsFilesAsPeopleSaveThem) {
  for (const char* text : {"x,y\n1234.5,a\n7,b\n2,a\n", "x;y\n1234,5;a\n7;b\n2;a", "x\ty\n1 234,5\ta\n 7 \tb\n2\ta\n",
                           "x y\n1234.5 a\n7 b\n2 a\n", "x|y\n1234.5|a\n7|b\n2|a\n", "x,y\n\"1,234.5\",a\n$7,b\n$2,a\n",
                           "\uFEFFx,y\r\n1234.5,a\r\n7,b\r\n2,a\r\n", "x,y\r1234.5,a\r7,b\r2,a\r",
                           "sep=;\nx;y\n1234,5;a\n7;b\n2;a\n", "x,y,,\n1234.5,a,,\n\n,,,\n7,b,,\n2,a,,\n",
                           "Sales in March\n\nx,y\n1234.5,a\n7,b\n2,a\n", "x,y\n1234.5,a\n7,b\n2,a\n1243.5,Total\n"}) {
    EXPECT_EQ(read(text), "x: 1234.5 7 2#") << text;
  }
}

TEST(Csv, NamesTheLineOfWhatIsWrong) {
  for (const auto& [text, message] : std::vector<std::pair<std::string, std::string>>{
           {"x,y\n1,a\n2,b,3\n4,a\n", "t.csv:3: this row has 3 cells"},
           {"x,y\n1,a\n2\n4,a\n", "t.csv:3: this row has 1 cell"},
           {"x,y\n1,a\n\"2,b\n4,a\n", "t.csv:3: a quote is not closed"},
           {"x,y\n1,a\n2,\xE4\n", "t.csv:3: not UTF-8"},
           {"x;y\n1,234;a\n5;b\n", "`decimal: point`"},
           {"x,x,y\n1,2,a\n3,4,b\n", "columns 1 and 2 are both named"},
           {"x,y\n01/02/2024,a\n03/04/2024,b\n", "`dates: day-first`"},
           {"x,y\n1,a\n2,b\ninf,a\n3,b\n4,a\n", "t.csv:4: \"inf\" in column \"x\" is not a number"},
           {"x,y\n", "a header and no rows"},
           {"x,y\n1,a\n", "only one row"},
           {"x,y\n1,a\n2,a\n", "only one class"},
           {"x,y\n1,a\n1,b\n", "no usable input"}}) {
    EXPECT_THAT(error_of([&] { return read(text); }), HasSubstr(message));
  }
}

TEST(Csv, ReadsOtherEncodingsWhenTold) {
  EXPECT_EQ(read("x,y\n\xC4\xE0,a\nb,b\nb,a\n", "encoding: windows-1251"), "x: Да b b;");
  std::string wide = "\xFF\xFE";
  for (const char byte : std::string("x,y\n1,a\n2,b\n")) wide.append({byte, '\0'});
  EXPECT_EQ(read(wide, "encoding: utf-16"), "x: 1 2#");
}

TEST(Cells, TheUsualSpellingsAreMissing) {
  for (const char* cell : {"NA", "N/A", "?", "null", "NaN", "#N/A", "#DIV/0!"})
    EXPECT_EQ(column({"1", cell}), "x: 1 _ 1 _#") << cell;
  EXPECT_EQ(column({"1", "-999"}, "missing: -999"), "x: 1 _ 1 _#");
}

TEST(Cells, NaIsACountryButNoGenotype) {
  EXPECT_THAT(column({"US", "DE", "NA"}), HasSubstr("US DE NA"));
  EXPECT_THAT(column({"AA", "AG", "NA"}), HasSubstr("AA AG _"));
  EXPECT_THAT(column({"Mild", "None"}), HasSubstr("Mild None"));
}

TEST(Cells, ASlipAmongNumbersIsAnError) {
  const std::string text = table(
      "x,y", 1000, [](std::size_t i) { return fmt::format("{},c{}", i == 700 ? "12o" : std::to_string(i), i % 2); });
  EXPECT_THAT(error_of([&] { return read(text); }), HasSubstr("t.csv:702: \"12o\" in column \"x\" is not a number"));
}

TEST(Cells, DecimalsOfEveryLengthAreReadAsStrtodReadsThem) {
  Random random(1);
  std::vector<std::string> cells(20000);
  for (std::string& cell : cells) {
    cell = fmt::format("{:.{}f}", (random.uniform() - 0.5) * std::pow(10, random.below(10)), 4 + random.below(14));
    if (random.below(20) == 0) cell += "e-3";
  }
  const Sample sample =
      sample_from(table("x,y", cells.size(), [&](std::size_t i) { return cells[i] + (i % 2 == 0 ? ",a" : ",b"); }));
  for (std::size_t row = 0; row < cells.size(); ++row)
    ASSERT_EQ(sample.inputs[0][row], std::stod(cells[row])) << cells[row];
}

TEST(Cells, TextsThatDifferInOneByteAreDistinctCategories) {
  std::vector<std::string> cells;
  for (std::size_t size = 1; size < 12; ++size) {
    for (std::size_t at = 0; at < size; ++at) cells.emplace_back(size, 'x')[at] = 'z';
  }
  EXPECT_THAT(column(cells), HasSubstr(join(cells, " ")));
}

TEST(Cells, CodesStayAsWritten) {
  EXPECT_EQ(column({"00123", "123"}), "x: 00123 123 00123 123;");
  EXPECT_THAT(column({"1234567890123456789", "1234567890123456788"}),
              HasSubstr("1234567890123456789 1234567890123456788"));
}

TEST(Cells, SpellingsOfAWordAreOneCategoryAndGenotypesAreNot) {
  EXPECT_THAT(column({"Yes", "yes ", "YES", "no"}), HasSubstr("Yes Yes Yes no"));
  EXPECT_THAT(column({"caf\u00E9", "cafe\u0301", "tea"}), HasSubstr("caf\u00E9 caf\u00E9 tea"));
  EXPECT_THAT(column({"AA", "Aa", "aa"}), HasSubstr("AA Aa aa"));
  EXPECT_THAT(column({"AABB", "AaBb", "aabb"}), HasSubstr("AABB AaBb aabb"));
}

TEST(Cells, DatesAreOrderedAndPrintAsDates) {
  for (const char* cell : {"2024-03-01", "01.03.2024", "1 Mar 2024"})
    EXPECT_THAT(column({cell, "2024-05-20"}), HasSubstr("2024-03-01 2024-05-20"));
  EXPECT_THAT(to_text(fit("[cart]", sample_from("d,y\n2024-01-01,a\n2024-03-01,a\n2024-03-03,b\n"))),
              HasSubstr("d <= 2024-03-02: a"));
}

TEST(Cells, TimesAreReadInUtcAndBrokenOnesAreNoDates) {
  const auto at = [](const std::string& time) { return parse_date("1970-01-01" + time, DateOrder::unknown); };
  for (const char* time : {" 18:00", "T18:00:00.250Z", " 6:00 PM", " 6:00:00 pm", " 11:00:00-07", "T23:30:00+05:30",
                           " 19:00:00 +0100", " 18:00:00 UTC"})
    EXPECT_EQ(at(time), 0.75) << time;
  EXPECT_EQ(at(" 12:00 AM"), 0);
  for (const char* time : {" 09:30:-07", " 09:30:", " 09:30:14-0", " 24:00", " 13:00 PM"})
    EXPECT_FALSE(at(time)) << time;
}

TEST(Columns, IdentifiersAreLeftOutAndItSaysSo) {
  const Scratch folder;
  folder.write("t.csv", ",Id,name,patient_id,x,class \n1,1,Al,7,1,a\n2,2,Bo,7,2,b\n3,3,Cy,8,3,a\n4,4,Di,8,3,\n");
  const std::string shown = folder.output("assay describe t.csv --target Class");
  for (const char* part : {"\"\" is left out", "\"Id\" is left out", "\"name\" is left out", "`group: patient_id`"})
    EXPECT_THAT(shown, HasSubstr(part));
  const Sample sample = load(folder.path("t.csv"), "types: {Id: numeric}");
  EXPECT_EQ(sample.inputs.width(), 2);
  EXPECT_EQ(sample.rows(), 3);
}

TEST(Columns, ASerialNumberIsLeftOutUnlessItRepeats) {
  const Sample sample = sample_from(
      table("Loan No,Page No,y", 40, [](std::size_t i) { return fmt::format("{},{},c{}", 1000 + i, i / 2, i % 2); }));
  ASSERT_EQ(sample.inputs.width(), 1);
  EXPECT_EQ(sample.inputs[0].name(), "Page No");
}

TEST(Csv, QuotedLineBreaksSurviveTheCutIntoBlocks) {
  const Sample sample = sample_from(table("x,note,y", 120000, [](std::size_t i) {
    return fmt::format("{},\"one,\n\"\"two\"\" {}\",c{}", i, i % 2, i % 2);
  }));
  ASSERT_EQ(sample.rows(), 120000);
  EXPECT_THAT(sample.inputs[1].variable().levels, ElementsAre("one,\n\"two\" 0", "one,\n\"two\" 1"));
  for (std::size_t row = 0; row < sample.rows(); ++row) ASSERT_EQ(sample.inputs[0][row], row);
}

TEST(Sheets, WhatIsNotDataIsSkippedAndNamed) {
  for (const auto& [text, notice] :
       std::map<std::string, std::string>{{"x,,,y\n1,,,a\n7,,,b\n2,,,a\n", "2 empty columns"},
                                          {"x,y,,\n1,a,,see below\n7,b,,\n2,a,,\n", "the notes in column 4"},
                                          {"x,y\n1,a\nx,y\n7,b\n2,a\n", "repeated header in line 3"},
                                          {"y,x\na,1\nb,7\nSubtotal,8\na,2\nSubtotal,2\n", "total in lines 4, 6"},
                                          {"y,x\na,1\nb,7\na,2\nMean,3.3\nSD,3.2\n", "summary in lines 5, 6"}}) {
    EXPECT_EQ(read(text), "x: 1 7 2#") << text;
    const Scratch folder;
    folder.write("t.csv", text);
    EXPECT_THAT(folder.output("assay describe t.csv 2>&1"), HasSubstr(notice));
  }
}

TEST(Sheets, AFirstRowOfDataIsNeverLost) {
  EXPECT_THAT(error_of([] { return read("4.5,a\n1,b\n2,a\n"); }), HasSubstr("`header: false`"));
  EXPECT_EQ(read("4.5,a\n1,b\n2,a\n", "header: [x, y]"), "x: 4.5 1 2#");
}

TEST(Cells, AColumnHasOneScale) {
  EXPECT_EQ(column({"$(20.00)", "$-", "$5.50"}), "x: -20 0 5.5 -20 0 5.5#");
  EXPECT_THAT(error_of([] { return column({"11%", "0.14"}); }), HasSubstr("`percent: fraction`"));
  EXPECT_EQ(column({"11%", "0.14"}, "percent: fraction"), "x: 11 14 11 14#");
  EXPECT_THAT(error_of([] { return column({"$1", "€2", "¥3"}); }), HasSubstr("one unit"));
}

TEST(Cells, ShortYearsTimesAndMonthsAreReadAsMeant) {
  EXPECT_THAT(column({"18/03/40", "18/03/60", "18/03/80", "18/03/99"}),
              HasSubstr("1940-03-18 1960-03-18 1980-03-18 1999-03-18"));
  EXPECT_EQ(column({"8:30", "12:45"}), "x: 08:30 12:45 08:30 12:45#");
  EXPECT_EQ(column({"2019-01", "2019-11"}), "x: 2019-01 2019-11 2019-01 2019-11#");
}

TEST(Columns, FreeTextAndKeysAreLeftOut) {
  const Sample sample = sample_from(table("CustomerKey,comment,x,y", 100, [](std::size_t i) {
    return fmt::format("{},{},{},c{}", 11000 + i, i % 5 == 0 ? "ok" : fmt::format("note {}", i), i % 7, i % 2);
  }));
  ASSERT_EQ(sample.inputs.width(), 1);
  EXPECT_EQ(sample.inputs[0].name(), "x");
}

}  // namespace
}  // namespace assay::test
