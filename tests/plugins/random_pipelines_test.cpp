#include <fmt/format.h>

#include <assay/model_file.hpp>
#include <assay/predict.hpp>
#include <assay/print.hpp>
#include <set>
#include <sstream>

#include "check/exercise.hpp"
#include "check/tables.hpp"
#include "config/steps.hpp"
#include "execution/fit.hpp"
#include "support/fitting.hpp"

namespace assay::test {
namespace {

template <class T>
T one_of(const std::vector<T>& items, Random& random) {
  return items[random.below(items.size())];
}

Column rescaled(const Column& column, double scale, double shift = 0) {
  std::vector<double> cells(column.size());
  std::ranges::transform(column.numbers(), cells.begin(), [&](double cell) { return cell * scale + shift; });
  return Column::of_numbers(column.name(), cells);
}

Sample awkward_sample(Random& random) {
  const std::size_t numeric = random.below(4);
  Sample sample = random_sample({.rows = one_of<std::size_t>({2, 3, 5, 12, 30, 60}, random),
                                 .numeric = numeric,
                                 .nominal = (numeric == 0 ? 1 : 0) + random.below(3),
                                 .classes = one_of<std::size_t>({0, 0, 2, 2, 3, 9}, random),
                                 .values = one_of<std::size_t>({1, 2, 5, 1000}, random),
                                 .levels = one_of<std::size_t>({1, 2, 4, 300}, random),
                                 .missing = one_of<double>({0, 0, 0.1, 0.5, 0.9}, random),
                                 .weighted = random.below(3) == 0},
                                random.next());
  const auto distorted = [&](const Column& column) {
    const double scale = one_of<double>({1, 1, 1, -1, 1e-9, 1e12, 1e-60, 1e60}, random);
    return rescaled(column, scale, scale * one_of<double>({0, 0, 0, 1e9}, random));
  };
  for (Column& column : sample.inputs.columns) {
    Variable variable = column.variable();
    if (!column.is_numeric() && random.below(3) == 0) variable.type = Type::ordered;
    column = column.is_numeric() ? distorted(column) : column.renamed(variable);
  }
  if (sample.target.is_numeric()) sample.target = distorted(sample.target);
  if (sample.weights) sample.weights = rescaled(*sample.weights, one_of<double>({1, 0.37, 0.001, 1000}, random));
  std::vector<Code> groups(sample.rows());
  for (Code& group : groups) group = random.below(3);
  if (random.below(5) == 0) sample.groups = Column::of_codes({"g", Type::nominal, {"a", "b", "c"}}, groups);
  if (random.below(4) == 0) sample.costs.resize(sample.class_count() * sample.class_count());
  for (std::size_t i = 0; i < sample.costs.size(); ++i)
    sample.costs[i] = i % (sample.class_count() + 1) == 0 ? 0 : one_of<double>({0, 1, 1, 20}, random);
  return sample;
}

Value random_value(const Parameter& parameter, Random& random) {
  if (!parameter.choices.empty()) return one_of(parameter.choices, random);
  if (parameter.type == Parameter::Type::flag) return random.below(2) == 0;
  if (parameter.type == Parameter::Type::integer) return random.below(4);
  return one_of<double>({0, 0.01, 0.5, 1, 3}, random);
}

bool takes(const host::Entry& entry, Form form) {
  return entry.description.takes.empty() || std::ranges::count(entry.description.takes, form) > 0;
}

/// Those that need nothing from the user.
std::vector<const host::Entry*> usable(Kind kind, Task task) {
  std::vector<const host::Entry*> entries = catalog().of_kind(kind);
  std::erase_if(entries, [&](const host::Entry* entry) {
    return !entry->supports(task) || std::ranges::any_of(entry->description.parameters, &Parameter::is_required);
  });
  return entries;
}

host::Step random_step(const host::Entry& entry, Random& random) {
  Value::Map given;
  for (const Parameter& parameter : entry.description.parameters) {
    if (const Value value = random_value(parameter, random); random.below(3) == 0 && allows(parameter, value))
      given.emplace_back(parameter.name, value);
  }
  return host::make_step(entry, given);
}

host::Chain random_chain(Task task, Random& random) {
  host::Chain chain;
  for (std::size_t i = random.below(3); i > 0; --i)
    chain.push_back(random_step(*one_of(usable(Kind::transform, task), random), random));
  chain.push_back(random_step(*one_of(usable(Kind::trainer, task), random), random));
  Form form = chain.back().entry->description.gives.value();
  for (std::size_t i = random.below(3); i > 0; --i) {
    const host::Entry& pruner = *one_of(usable(Kind::pruner, task), random);
    if (takes(pruner, form))
      form = chain.emplace_back(random_step(pruner, random)).entry->description.gives.value_or(form);
  }
  return chain;
}

void use_in_every_way(const Model& model, const Sample& sample) {
  const Predictions answers = host::sound_predictions(model, sample.inputs);
  host::unless_refused([&] { host::sound_predictions(model, host::with_surprises(sample.inputs)); });
  EXPECT_TRUE(std::ranges::equal(predict(model_from_json(model_to_json(model)), sample.inputs).values, answers.values));
  for (const host::Entry* metric : usable(Kind::metric, sample.task()))
    EXPECT_TRUE(std::isfinite(host::make_step(*metric).create<Metric>()->score(model, sample, answers).value_or(0)))
        << metric->name();
  for (const host::Entry* exporter : usable(Kind::exporter, sample.task())) {
    std::ostringstream text;
    if (takes(*exporter, form_of(model)) && exporter->name() != "svg")
      host::unless_refused([&] { host::make_step(*exporter).create<Exporter>()->write(model, text); });
    for (const char* sign : {" nan", "-nan", ",nan", "\"nan\"/"})
      EXPECT_EQ(text.str().find(sign), std::string::npos) << exporter->name();
  }
}

class RandomPipelines : public testing::TestWithParam<int> {};

TEST_P(RandomPipelines, OnAwkwardTablesEndInAModelOrAClearError) {
  constexpr int count = 1000;
  int fitted = 0;
  for (int seed = GetParam() * count; seed < (GetParam() + 1) * count; ++seed) {
    Random random(seed);
    const Sample sample = awkward_sample(random);
    const host::Chain chain = random_chain(sample.task(), random);
    Value::List steps;
    for (const host::Step& step : chain) steps.push_back(step.to_value());
    SCOPED_TRACE(fmt::format("seed {}, {} rows: {}", seed, sample.rows(), to_json(steps)));
    Model model;
    const auto train = [&] { model = host::fit(chain, sample, {catalog(), host::TrialServices()}); };
    EXPECT_NO_THROW(if (host::unless_refused(train) && ++fitted > 0) use_in_every_way(model, sample));
  }
  EXPECT_GT(fitted, 0.9 * count);
}

INSTANTIATE_TEST_SUITE_P(Thousand, RandomPipelines, testing::Range(0, 4));

void expect_same_answers(const std::string& steps, const Sample& sample, const Sample& changed) {
  const Predictions before = predict(fit(steps, sample), sample.inputs);
  const Predictions after = predict(fit(steps, changed), changed.inputs);
  for (std::size_t row = 0; row < sample.rows(); ++row)
    ASSERT_NEAR(before.values[row], after.values[row], 1e-7) << "with " << steps;
}

std::vector<std::string> each_step_once(Task task) {
  std::vector<std::string> pipelines;
  for (const host::Entry* trainer : usable(Kind::trainer, task)) pipelines.push_back(trainer->name());
  for (const host::Entry* transform : usable(Kind::transform, task)) pipelines.push_back(transform->name() + ", cart");
  for (const host::Entry* pruner : usable(Kind::pruner, task)) {
    if (takes(*pruner, Form::tree)) pipelines.push_back("cart, " + pruner->name());
  }
  return pipelines;
}

TEST(Invariance, AColumnsUnitChangesNoTrainingRowsPrediction) {
  // These apply a cut to rows that lie in its gap, where the shortest decimal keeps its place only for powers of ten.
  const std::set<std::string> only_decimal{"random-forest",
                                           "small-tree",
                                           "cart, to-rules",
                                           "cart, cost-complexity",
                                           "cart, reduced-error",
                                           "cart, calibrate",
                                           "bagging",
                                           "boosted-trees",
                                           "additive",
                                           "small-rules",
                                           "smote, cart",
                                           "undersample, cart",
                                           "screen, cart",  // It tests on bins with round cuts.
                                           "pca, cart"};
  for (const std::size_t classes : {0, 3}) {
    const Sample sample = random_sample({.rows = 150, .classes = classes, .missing = 0.05}, 1);
    for (const std::string& steps : each_step_once(sample.task())) {
      if (steps == "small-formula") continue;  // The last bits of its slopes settle ties in its search.
      for (const double scale : {1e-6, only_decimal.contains(steps) ? 1000 : 2.54}) {
        Sample changed = sample;
        changed.inputs.columns[0] = rescaled(sample.inputs[0], scale);
        expect_same_answers("[" + steps + "]", sample, changed);
      }
    }
  }
}

/// Weights that all differ, and leaves that stay large, leave no ties.
TEST(Invariance, TheOrderOfColumnsAndTheNamesAndOrderOfCategoriesChangeNothing) {
  const std::map<std::size_t, std::vector<std::string>> pipelines{
      {0,
       {"{cart: {min-leaf: 20}}", "linear-regression", "bayesian-tree", "{select: {top: 2}}, mdl, linear-regression"}},
      {3,
       {"{cart: {min-leaf: 20}}, cost-complexity", "{c45: {min-leaf: 20}}, error-based", "{id3: {max-depth: 2}}",
        "naive-bayes", "lda", "logistic", "bayesian-tree", "all-rules"}}};
  for (const auto& [classes, all_steps] : pipelines) {
    Sample sample = random_sample({.rows = 600, .classes = classes}, 1);
    std::vector<double> weights(sample.rows());
    std::ranges::generate(weights, [random = Random(1)]() mutable { return 0.5 + random.uniform(); });
    sample.weights = Column::of_numbers("w", weights);
    Sample changed = sample;
    std::ranges::reverse(changed.inputs.columns);
    const auto renamed = std::make_shared<Variable>(Variable{"other", Type::nominal, {"z", "Я", "a b", "0"}});
    changed.inputs.columns[0] = changed.inputs[0].recode(renamed, std::vector<Code>{2, 0, 3, 1, 4});
    for (const std::string& steps : all_steps) expect_same_answers("[" + steps + "]", sample, changed);
  }
}

}  // namespace
}  // namespace assay::test
