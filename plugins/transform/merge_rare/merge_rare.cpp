#include <algorithm>
#include <assay/kit/tabulate.hpp>
#include <assay/plugin.hpp>

namespace {

using namespace assay;

class MergeRare final : public Transform {
 public:
  static Description describe() {
    return {
        .name = "merge-rare",
        .summary = "Joins each nominal column's rare categories, and any new ones, into one.",
        .parameters = {
            number("min-share", 0.01, "A category with a smaller share of the rows is rare.").between(0, 1),
            integer("min-rows", 1, "So is one with fewer rows.").at_least(1),
            parameter("columns", Parameter::Type::columns, "The columns to change. By default, every nominal one.")}};
  }
  explicit MergeRare(const Parameters& parameters)
      : share_(parameters.number("min-share")), rows_(parameters.number("min-rows")), columns_(parameters["columns"]) {}

  Recipe fit(const Sample& sample, Context& context) const override {
    Recipe recipe = keep_all(sample);
    const double least = std::max(rows_, share_ * outcome_of(sample).weight);
    const std::vector<std::vector<Outcome>> tables = kit::tabulate(sample, context);
    for (const std::size_t column : chosen_inputs(sample, columns_, Type::nominal)) {
      Merge merge{column};
      for (Code level = 0; level < sample.inputs[column].level_count(); ++level) {
        if (tables[column][level].weight < least) merge.levels.push_back(level);
      }
      if (std::ranges::any_of(merge.levels, [&](Code level) { return tables[column][level].rows > 0; }))
        recipe.columns[column] = std::move(merge);
    }
    return recipe;
  }

 private:
  double share_;
  double rows_;
  Value columns_;
};

}  // namespace

ASSAY_PLUGIN(MergeRare)
