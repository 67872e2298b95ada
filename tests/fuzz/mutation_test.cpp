#include <assay/files.hpp>

#include "fuzz/parsers.hpp"
#include "support/fitting.hpp"

namespace assay::test {
namespace {

void mutate_and_parse(const std::string& kind, void (*parse)(std::string_view)) {
  Random random(1);
  std::size_t refused = 0;
  for (const auto& seed : std::filesystem::directory_iterator(source_path("tests/fuzz/seeds/" + kind))) {
    const std::string whole(read_file(seed.path()).bytes);
    EXPECT_NO_THROW(parse(whole)) << seed.path();
    for (int turn = 0; turn < 500; ++turn) {
      std::string text = whole;
      for (int edit = 0; edit <= turn % 3; ++edit)
        text.replace(random.below(text.size()), random.below(4),
                     whole.substr(random.below(whole.size()), random.below(5)));
      try {
        parse(text);
      } catch (const Error&) {
        ++refused;
      }
    }
  }
  EXPECT_GT(refused, 100);
}

TEST(Mutations, OfATableEndInATableOrAnError) { mutate_and_parse("table", parse_table); }
TEST(Mutations, OfAnExperimentEndInOneOrAnError) { mutate_and_parse("experiment", parse_experiment); }
TEST(Mutations, OfAModelEndInOneOrAnError) { mutate_and_parse("model", parse_model); }

TEST(Mutations, OfAnExpressionEndInOneOrAnError) { mutate_and_parse("expression", parse_formula); }

}  // namespace
}  // namespace assay::test
