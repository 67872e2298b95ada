#include "support/fitting.hpp"

namespace assay::test {
namespace {

TEST(NaiveBayes, HasThePosteriorsOfE1071) {
  const Sample sample = load(data_path("vote"));
  const Predictions found = predict(fit("[naive-bayes]", sample), sample.inputs);
  const Value known = reference("naive_bayes");
  for (std::size_t row = 0; row < sample.rows(); ++row)
    EXPECT_THAT(found.probabilities_of(row)[1], Agrees(known["posterior_democrat"].list()[row].number()));
}

TEST(NaiveBayes, GivesTheTextbookAnswerOnCongress) {
  const Sample sample = load(data_path("congress"));  // Its first row votes yes, no, yes, yes.
  EXPECT_NEAR(predict(fit("[{naive-bayes: {smoothing: 0}}]", sample), sample.inputs).probabilities[0], 0.79904, 5e-6);
  EXPECT_NEAR(predict(fit("[naive-bayes]", sample), sample.inputs).probabilities[0], 0.77773, 5e-6);
}

TEST(NaiveBayes, IsAsAccurateAsWekas) { EXPECT_GE(mean(scores_on_folds("[mdl, naive-bayes]")), 0.86); }

}  // namespace
}  // namespace assay::test
