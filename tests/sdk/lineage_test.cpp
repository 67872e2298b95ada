#include <assay/model/lineage.hpp>
#include <assay/model_file.hpp>
#include <assay/predict.hpp>
#include <assay/print.hpp>

#include "support/fitting.hpp"

namespace assay::test {
namespace {

/// A random recipe of every kind of derivation that the columns allow.
Recipe random_recipe(const Sample& sample, Random& random) {
  Recipe recipe = keep_all(sample);
  for (std::size_t i = 0; i < sample.inputs.width(); ++i) {
    const Column& column = sample.inputs[i];
    const std::string name = column.name() + "'";
    const std::size_t way = random.below(4);
    if (way == 0) recipe.columns[i] = Fill{i, 0};
    if (way == 1 && column.is_numeric()) recipe.columns[i] = Bins{i, {-0.5, 20, 60}, random.below(2) == 0};
    if (way == 1 && column.variable().type == Type::nominal) recipe.columns[i] = Merge{i, {0, 1}};
    if (way == 2 && column.is_numeric())
      recipe.columns[i] = Derived{column.name(), (column_at(i) - constant(40)) / constant(3)};
    if (way == 2 && !column.is_numeric())
      recipe.columns[i] = Derived{name, call(Operation::coalesce, {column_at(i), constant("none")})};
    if (way == 3 && !column.is_numeric())
      recipe.columns[i] = Derived{name, expression_of(Condition::is(i, 0), column.variable())};
  }
  return recipe;
}

TEST(Lineage, ARestatedModelAnswersOnTheSourceAsItDidOnTheResult) {
  for (std::uint64_t seed = 0; seed < 60; ++seed) {
    Random random(seed);
    const Sample source = random_sample({.classes = 0, .levels = 6, .missing = 0.1}, seed);
    Sample current = source;
    Lineage lineage(source.inputs);
    for (int step = 0; step < 3; ++step) {
      const Recipe recipe = random_recipe(current, random);
      current = apply(recipe, current, Context());
      lineage.follow(recipe, current.inputs);
    }
    Model model = fit(seed % 2 == 0 ? "[cart]" : "[linear-regression]", current);
    const Predictions before = predict(model, current.inputs);
    lineage.restate(model);
    const Predictions after = predict(model_from_json(model_to_json(model)), source.inputs);
    for (std::size_t row = 0; row < source.rows(); ++row)
      ASSERT_NEAR(after.values[row], before.values[row], 1e-9) << seed;
  }
}

TEST(Lineage, CutsAfterStandardizingAreInTheTablesUnits) {
  EXPECT_THAT(to_text(fit("[standardize, cart]", sample_from("age,y\n20,a\n28,a\n32,b\n47,b\n"))),
              HasSubstr("age <= 30: a"));
}

TEST(Length, CountsWhatThereIsToRead) {
  const Sample sample = sample_from("x,k,y\n1,a,1.5\n2,b,2.5\n3,c,9.5\n4,a,4.5\n5,b,3.5\n6,c,9.9\n");
  EXPECT_EQ(length_of(fit("[{select: {columns: [x]}}, {cart: {max-depth: 1}}]", sample)), 3);
  EXPECT_EQ(length_of(fit("[linear-regression]", sample)), 6);
}

TEST(Links, TurnASumIntoItsExpectedValue) {
  const Sample sample = sample_from("x,y\n0,0.5\n1,1.5\n2,2.5\n");
  Model model = fit("[linear-regression]", sample);
  std::get<SumOfTerms>(model.form).link = Link::log;
  model = model_from_json(model_to_json(model));
  EXPECT_THAT(predict(model, sample.inputs).values[1], Agrees(std::exp(1.5)));
  EXPECT_THAT(to_text(model), HasSubstr("y = exp(0.5 + 1 * x)"));
  const Scratch folder;
  folder.write("q.sql", "CREATE TABLE data AS SELECT 1 AS x;\n" + exported(model, "sql"));
  EXPECT_THAT(std::stod(folder.output("sqlite3 < q.sql")), Agrees(std::exp(1.5)));
}

}  // namespace
}  // namespace assay::test
