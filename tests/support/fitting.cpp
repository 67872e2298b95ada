#include "support/fitting.hpp"

#include <fmt/format.h>

#include <assay/files.hpp>
#include <numeric>
#include <sstream>

#include "config/steps.hpp"
#include "data/task.hpp"
#include "execution/fit.hpp"

namespace assay::test {

const host::Catalog& catalog() {
  static const host::Catalog loaded(host::find_libraries({}));
  return loaded;
}

Sample load(const std::string& file, const std::string& settings) {
  const std::string header =
      std::string(trimmed(cells_of(std::string(read_file(file).bytes.substr(0, 1000000))).at(0).back()));
  host::Problems problems("");
  const std::string target = settings.find("target:") == std::string::npos ? "target: '" + header + "', " : "";
  const host::Yaml data = host::parse_yaml(fmt::format("{{file: '{}', {}{}}}", file, target, settings), problems);
  const std::vector<host::DataSpec> specs = host::read_data(data, {catalog(), "", problems});
  problems.throw_if_any();
  std::optional<host::Dataset> dataset = host::load_dataset(specs.at(0), nullptr, host::PoolServices(), problems);
  problems.throw_if_any();
  const std::vector<host::TaskData> tasks = host::make_tasks(std::move(*dataset), {}, Context(), problems);
  problems.throw_if_any();
  return host::sample_of(tasks.at(0), Context());
}

Sample sample_from(const std::string& csv, const std::string& settings) {
  const Scratch folder;
  folder.write("t.csv", csv);
  return load(folder.path("t.csv"), settings);
}

std::string table(const std::string& header, std::size_t rows, const std::function<std::string(std::size_t)>& row) {
  std::string text = header + "\n";
  for (std::size_t i = 0; i < rows; ++i) text += row(i) + "\n";
  return text;
}

namespace {

Column random_column(const Shape& shape, std::size_t index, Random& random) {
  const std::string name = fmt::format("x{}", index);
  std::vector<double> numbers;
  std::vector<Code> codes;
  for (std::size_t row = 0; row < shape.rows; ++row) {
    const bool missing = random.uniform() < shape.missing;
    numbers.push_back(missing ? missing_number : static_cast<double>(random.below(shape.values)) / 8);
    codes.push_back(missing ? shape.levels : random.below(shape.levels));
  }
  if (index < shape.numeric) return Column::of_numbers(name, numbers);
  Variable variable{name, Type::nominal};
  for (std::size_t level = 0; level < shape.levels; ++level) variable.levels.push_back(fmt::format("v{}", level));
  return Column::of_codes(variable, codes);
}

}  // namespace

Sample random_sample(const Shape& shape, std::uint64_t seed) {
  Random random(seed);
  Table inputs{.rows = shape.rows};
  for (std::size_t i = 0; i < shape.numeric + shape.nominal; ++i)
    inputs.columns.push_back(random_column(shape, i, random));
  std::vector<double> numbers;
  std::vector<Code> classes;
  std::vector<double> weights;
  for (std::size_t row = 0; row < shape.rows; ++row) {
    const double signal = (inputs[0][row] * 16 > shape.values ? 1 : 0) + (inputs.columns.back()[row] < 2 ? 1 : 0);
    numbers.push_back(signal + random.uniform());
    classes.push_back((random.uniform() < 0.3 ? random.below(60) : static_cast<Code>(signal)) %
                      std::max<std::size_t>(shape.classes, 1));
    weights.push_back(1 + random.below(3));
  }
  Variable target{"y", Type::nominal};
  for (std::size_t i = 0; i < shape.classes; ++i) target.levels.push_back(fmt::format("c{}", i));
  Sample sample{inputs, shape.classes == 0 ? Column::of_numbers("y", numbers) : Column::of_codes(target, classes)};
  if (shape.weighted) sample.weights = Column::of_numbers("w", weights);
  return sample;
}

Model fit(const std::string& steps, const Sample& sample, std::uint64_t seed) {
  host::Problems problems("");
  host::Experiment experiment;
  host::read_pipelines(host::parse_yaml("p: " + steps, problems), {catalog(), "", problems}, experiment);
  problems.throw_if_any();
  return host::fit(experiment.pipelines.at(0).variants.at(0).chain, sample,
                   {catalog(), host::TrialServices(), host::Hash().add(seed)});
}

std::string exported(const Model& model, const std::string& exporter) {
  host::Problems problems("");
  const auto step = host::read_step(host::parse_yaml(exporter, problems), {Kind::exporter}, {catalog(), "", problems});
  problems.throw_if_any();
  std::ostringstream text;
  step->create<Exporter>()->write(model, text);
  return text.str();
}

std::size_t count_right(const Model& model, const Sample& sample) {
  const Predictions predictions = predict(model, sample.inputs);
  std::size_t right = 0;
  for (std::size_t row = 0; row < sample.rows(); ++row) right += predictions.values[row] == sample.target[row] ? 1 : 0;
  return right;
}

const Summary& summary_of(const Model& model, const std::string& title) {
  const auto found =
      std::ranges::find_if(model.summaries, [&](const Summary& summary) { return summary.title.starts_with(title); });
  if (found == model.summaries.end()) throw Error("the model has no summary " + title);
  return *found;
}

std::vector<double> scores_on_folds(const std::string& steps, const std::string& metric,
                                    std::vector<std::string> sets) {
  if (sets.empty()) {
    sets = {"iris",        "wine",     "glass", "heart-c", "vote",        "soybean",  "breast-w", "diabetes",
            "tic-tac-toe", "credit-g", "car",   "segment", "hypothyroid", "mushroom", "adult"};
  }
  std::string experiment = "data:\n";
  for (const std::string& set : sets) {
    experiment += fmt::format("- {{file: '{}', target: {}}}\n", data_path(set), load(data_path(set)).target.name());
  }
  experiment += fmt::format(
      "pipelines: {{p: {}}}\nevaluate: {{split: {{fold-file: {{file: '{}'}}}}, metrics: [{}], refit: false}}", steps,
      shared_path("data/{task}.folds"), metric);
  const Value results = Scratch().run(experiment);
  std::vector<double> scores;
  for (const Value& task : results["tasks"].list()) {
    std::vector<double> folds;
    for (const Value& fold : task["pipelines"].list()[0]["metrics"][metric]["splits"].list())
      folds.push_back(fold.number());
    scores.push_back(mean(folds));  // As the peers' scores were taken.
  }
  return scores;
}

double mean(const std::vector<double>& numbers) {
  return std::reduce(numbers.begin(), numbers.end()) / static_cast<double>(numbers.size());
}

}  // namespace assay::test
