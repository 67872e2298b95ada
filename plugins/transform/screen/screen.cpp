#include <assay/kit/screening.hpp>
#include <assay/plugin.hpp>

namespace {

using namespace assay;

class Screen final : public Transform {
 public:
  static Description describe() {
    return {.name = "screen",
            .summary =
                "Keeps the columns that tell more than chance would, alone or with others, and one of any that say the "
                "same.",
            .parameters = {kit::screening_parameter()}};
  }
  explicit Screen(const Parameters& parameters) : false_columns_(parameters.number("false-columns")) {}

  Recipe fit(const Sample& sample, Context& context) const override {
    Recipe recipe{.used_target = true};
    for (const std::size_t column : kit::screen(sample, false_columns_, context).kept)
      recipe.columns.emplace_back(Keep{column});
    return recipe;
  }

 private:
  double false_columns_;
};

}  // namespace

ASSAY_PLUGIN(Screen)
