#include <assay/plugin.hpp>
#include <assay/text.hpp>

namespace {

using namespace assay;

constexpr std::size_t most_products = 10'000;

class Polynomial final : public Transform {
 public:
  static Description describe() {
    return {
        .name = "polynomial",
        .summary = "Adds powers of the numeric columns, such as `x^2`, and on request their products.",
        .parameters = {integer("degree", 2, "The highest power.").between(1, 20),
                       flag("interactions", false, "Also add products of different columns, up to the same degree."),
                       parameter("columns", Parameter::Type::columns,
                                 "The columns to use. By default, every numeric one.")},
        .adds_columns = true};
  }
  explicit Polynomial(const Parameters& parameters)
      : degree_(parameters.count("degree")),
        interactions_(parameters.flag("interactions")),
        columns_(parameters["columns"]) {}

  Recipe fit(const Sample& sample, Context& context) const override {
    const std::vector<std::size_t> chosen = chosen_inputs(sample, columns_, Type::numeric);
    if (const std::size_t others = chosen_inputs(sample, columns_).size() - chosen.size();
        interactions_ && others > 0) {
      if (chosen.size() < 2) throw Error("\"interactions\" multiplies numeric columns, and there are not two of those");
      context.notice("polynomial made no interactions with the " + counted(others, "column") + " of categories");
    }
    std::vector<Product> latest;
    for (const std::size_t column : chosen) latest.push_back({{{column}}});
    Recipe recipe = keep_all(sample);
    for (std::size_t degree = 2; degree <= degree_; ++degree) {
      std::vector<Product> next;
      for (const Product& product : latest) {
        extend(product, chosen, sample, next);
        if (recipe.columns.size() + next.size() > sample.inputs.width() + most_products)
          throw Error("that makes over 10,000 new columns; lower \"degree\" or name fewer \"columns\"");
      }
      recipe.columns.insert(recipe.columns.end(), next.begin(), next.end());
      latest = std::move(next);
    }
    return recipe;
  }

 private:
  /// The powers of a column with two values say nothing new.
  void extend(const Product& product, const std::vector<std::size_t>& chosen, const Sample& sample,
              std::vector<Product>& longer) const {
    const std::size_t last = product.factors.back().column;
    if (sample.inputs[last].few_values(2).empty()) ++longer.emplace_back(product).factors.back().power;
    if (!interactions_) return;
    for (const std::size_t column : chosen) {
      if (column > last) longer.emplace_back(product).factors.push_back({column});
    }
  }

  std::size_t degree_;
  bool interactions_;
  Value columns_;
};

}  // namespace

ASSAY_PLUGIN(Polynomial)
