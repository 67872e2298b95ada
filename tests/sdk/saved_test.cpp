#include <assay/files.hpp>

#include "support/fitting.hpp"

namespace assay::test {
namespace {

TEST(SavedModels, OfEveryFormStillGiveTheirAnswers) {
  for (const std::string form : {"tree", "formulas", "terms", "bayes", "rules", "votes", "forest", "opaque"}) {
    const std::string stem = source_path("tests/saved/" + form);
    const auto now =
        cells_of(Scratch().output("assay predict " + stem + ".model.json " + source_path("tests/saved/rows.csv") +
                                  " --plugins " + build_path("test-plugins/faulty")));
    const auto then = cells_of(std::string(read_file(stem + ".csv").bytes));
    ASSERT_EQ(now.size(), then.size());
    for (std::size_t row = 0; row < now.size(); ++row) {
      for (std::size_t i = 0; i < then[row].size(); ++i) {
        if (now[row].at(i) != then[row][i])
          EXPECT_THAT(std::stod(now[row][i]), Agrees(std::stod(then[row][i]), 12)) << form;
      }
    }
  }
}

}  // namespace
}  // namespace assay::test
