#include <fmt/format.h>

#include <assay/model/expression.hpp>
#include <cmath>

#include "support/fitting.hpp"

namespace assay::test {
namespace {

using testing::ThrowsMessage;

const Table& cases() {
  static const Sample sample =
      sample_from("x,net pay,kind,grade,day,y\n4,2,Yes,low,2024-02-29 13:30,a\n0,,no,high,1969-12-31,b\n,-1,,mid,,a\n",
                  "types: {grade: [low, mid, high]}");
  return sample.inputs;
}

/// The three rows' values, with _ for a missing one.
std::string values(const std::string& text) {
  const Column column = evaluate(parse_expression(text, cases().variables()), cases(), "result");
  std::vector<std::string> cells;
  for (std::size_t row = 0; row < column.size(); ++row)
    cells.push_back(std::isnan(column[row]) ? "_" : cell_text(column[row], column.variable()));
  return join(cells, " ");
}

TEST(Expressions, GiveTheValuesKnownOnPaper) {
  for (const auto& [text, expected] :
       std::vector<std::pair<std::string, std::string>>{{"1 + 2 * 3 ^ 2", "19 19 19"},
                                                        {"-2 ^ 2", "-4 -4 -4"},
                                                        {"x\u00A0+\u202F1", "5 1 _"},
                                                        {"2 ^ 3 ^ 2", "512 512 512"},
                                                        {"8 - 4 - 2 + x", "6 2 _"},
                                                        {"8 / x / 2", "1 _ _"},
                                                        {"\"net pay\" ^ 0", "1 _ 1"},
                                                        {"SQRT(\"net pay\" + 2)", "2 _ 1"},
                                                        {"exp(ln(x / 4))", "1 _ _"},
                                                        {"exp(1000 * x)", "_ 1 _"},
                                                        {"min(x, 3, 9) + max(x, 1)", "7 1 _"},
                                                        {"coalesce(x, \"net pay\", 7)", "4 0 -1"},
                                                        {"above(x, 1, 3) + 10 * below(x, 2)", "2 20 _"},
                                                        {"x > 1 or \"net pay\" > 0", "1 _ _"},
                                                        {"x > 1 and \"net pay\" > 0", "1 0 0"},
                                                        {"not x in (0, 1)", "1 0 _"},
                                                        {"x is not missing", "1 1 0"},
                                                        {"if(kind = 'yes', x, -1)", "4 -1 -1"},
                                                        {"if(x, 'some', x = 0, 'none')", "some none _"},
                                                        {"coalesce(kind, 'unknown')", "Yes no unknown"},
                                                        {"grade >= 'mid'", "0 1 1"},
                                                        {"'mid' > grade", "1 0 0"},
                                                        {"kind not in ('no')", "1 0 _"},
                                                        {"year(day) + month(day) / 100", "2024.02 1969.12 _"},
                                                        {"100 * day(day) + weekday(day)", "2904 3103 _"},
                                                        {"hour(day)", "13 0 _"},
                                                        {"day - '1969-12-01' < 31", "0 1 _"},
                                                        {"day + 1", "2024-03-01 13:30:00 1970-01-01 _"}}) {
    EXPECT_EQ(values(text), expected) << text;
    EXPECT_EQ(values(to_text(parse_expression(text, cases().variables()), cases().variables())), expected) << text;
  }
}

TEST(Expressions, AMistakeGetsItsPlaceAndTheNearestName) {
  for (const auto& [text, message] : std::vector<std::pair<std::string, std::string>>{
           {"1 + knd", "character 5 of `1 + knd`: there is no column \"knd\"; did you mean \"kind\"?"},
           {"sqr(x)", "did you mean \"sqrt\"?"},
           {"log(x)", "did you mean \"ln\"?"},
           {"ln(x", "the end of `ln(x`: expected a closing bracket"},
           {"net pay", "needs double quotes"},
           {"kind = no", "single quotes"},
           {"kind = 'yse'", "did you mean \"Yes\"?"},
           {"kind + 1", "character 6"},
           {"kind < 'no'", "cannot order texts"},
           {"year(x)", "needs a date"},
           {"ln(x, 2)", "takes 1 argument"},
           {"day > 'soon'", "is not a date"},
           {"if(kind, 1, 0)", "needs a test"},
           {std::string(5000, '(') + "1", "nested too deeply"},
           {std::string(5000, '-') + "1", "nested too deeply"}}) {
    EXPECT_THAT([&] { values(text); }, ThrowsMessage<Error>(HasSubstr(message)));
  }
}

TEST(Expressions, LogsAndExponentialsAgreeWithTheStandardLibrary) {
  Random random(1);
  std::vector<double> cells(20'003);
  for (double& cell : cells) cell = (random.uniform() - 0.3) * std::pow(10, static_cast<double>(random.below(8)) - 4);
  const Table table{{Column::of_numbers("x", cells)}, cells.size()};
  const Column logs = evaluate(call(Operation::ln, {column_at(0)}), table, "");
  const Column powers = evaluate(call(Operation::exp, {column_at(0)}), table, "");
  for (std::size_t row = 0; row < cells.size(); ++row) {
    ASSERT_THAT(logs[row], testing::NanSensitiveDoubleNear(std::log(cells[row]), 1e-14));
    ASSERT_THAT(powers[row], Agrees(std::exp(cells[row]), 14));
  }
  EXPECT_EQ(count_undefined(call(Operation::ln, {column_at(0)}), table, logs),
            std::ranges::count_if(cells, [](double x) { return x <= 0; }));
}

TEST(Cuts, AreTheShortestDecimalsInTheMiddleOfTheirGaps) {
  EXPECT_EQ(readable_cut(2.31, 2.74, {}), 2.5);
  EXPECT_EQ(readable_cut(940, 1130, {}), 1000);
  EXPECT_EQ(readable_cut(1, std::nextafter(1, 2), {}), 1);
  EXPECT_EQ(readable_cut(10, 13, {.is_date = true}), 11);
}

}  // namespace
}  // namespace assay::test
