#include "evaluation/significance.hpp"

#include <assay/files.hpp>

#include "support/fitting.hpp"

namespace assay::test {
namespace {

std::vector<std::vector<double>> scores_in(const std::string& file) {
  std::vector<std::vector<double>> scores;
  const auto rows = cells_of(std::string(read_file(source_path("tests/reference/inputs/" + file)).bytes));
  for (std::size_t row = 1; row < rows.size(); ++row) {
    scores.emplace_back();
    for (std::size_t i = 1; i < rows[row].size(); ++i) scores.back().push_back(std::stod(rows[row][i]));
  }
  return scores;
}

TEST(Significance, TheCorrectedTAgreesWithSciPy) {
  const auto scores = scores_in("fold-scores.csv");
  for (const Value known = reference("significance");
       const auto& [pair, figures] : known["corrected_resampled_t"]["pairs"].map()) {
    std::vector<double> differences;
    for (const auto& fold : scores) differences.push_back(fold[pair[0] - 'A'] - fold[pair[2] - 'A']);
    EXPECT_THAT(host::corrected_t(differences, 1.0 / 9).p, Agrees(figures["p"].number())) << pair;
  }
}

TEST(Significance, FriedmanAndHolmAgreeWithSciPy) {
  const Value known = reference("significance");
  auto losses = scores_in("scores.csv");
  for (auto& task : losses) std::ranges::transform(task, task.begin(), std::negate());
  const host::Friedman found = host::friedman(losses);
  for (const auto& [name, rank] : known["friedman"]["mean_ranks"].map())
    EXPECT_THAT(found.mean_ranks[name[0] - 'A'], Agrees(rank.number()));
  EXPECT_THAT(found.p, Agrees(known["friedman"]["p_tie_corrected"].number()));
  EXPECT_THAT(found.critical_difference, Agrees(known["nemenyi"]["critical_difference"].number(), 7));
  std::vector<double> p_values;
  for (const auto& entry : known["holm"]["p_unadjusted"].map()) p_values.push_back(entry.second.number());
  const std::vector<double> adjusted = host::holm(p_values);
  for (std::size_t i = 0; i < adjusted.size(); ++i)
    EXPECT_THAT(adjusted[i], Agrees(known["holm"]["p_all_pairs"].map()[i].second.number()));
}

TEST(Significance, WilcoxonCountsEverySignPattern) {
  const std::vector<double> differences{3, -1, 4, 1, -5, 9, 2, 6, 0};
  const std::vector<double> ranks{4, 1.5, 5, 1.5, 6, 8, 3, 7};
  double as_extreme = 0;
  for (unsigned signs = 0; signs < 256; ++signs) {
    double sum = 0;
    for (std::size_t i = 0; i < ranks.size(); ++i) sum += (signs >> i & 1U) * ranks[i];
    as_extreme += sum <= 7.5 ? 2 : 0;
  }
  EXPECT_DOUBLE_EQ(host::wilcoxon_p(differences), as_extreme / 256);
}

}  // namespace
}  // namespace assay::test
