#include "check/checks.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <assay/files.hpp>
#include <assay/model_file.hpp>
#include <assay/predict.hpp>
#include <assay/print.hpp>
#include <atomic>
#include <future>
#include <numeric>
#include <set>

#include "base/child.hpp"
#include "base/stopwatch.hpp"
#include "check/tables.hpp"
#include "config/steps.hpp"
#include "execution/trial.hpp"

namespace assay::host {
namespace {

const TrialServices quiet;

/// Runs a loop's turns from the last to the first, which is one of the orders that threads may take.
struct Backwards final : TrialServices {
  void parallel_for(std::size_t count, const std::function<void(std::size_t)>& body) const override {
    while (count-- > 0) body(count);
  }
};

struct Impatient final : TrialServices {
  explicit Impatient(double seconds) : patience(seconds) {}
  void check_cancelled() const override {
    if (watch.seconds() < patience) return;
    has_cancelled = true;
    throw Error("cancelled");
  }
  double patience;
  Stopwatch watch;
  mutable std::atomic<bool> has_cancelled = false;
};

Use usual(const Subject& subject) { return {subject, subject.step(), quiet}; }

/// Names the circumstances in any failure. Where `may_refuse`, a clear Error is none.
void under(const std::string& circumstances, bool may_refuse, const std::function<void()>& attempt) {
  try {
    attempt();
  } catch (const Error& error) {
    if (!may_refuse || !is_refusal(error))
      throw Fault(fmt::format("with {}, expected a result{}, and got: {}", circumstances,
                              may_refuse ? " or a refusal" : "", error.what()));
  } catch (...) {
    throw Fault(fmt::format("with {}: {}", circumstances, current_error()));
  }
}

/// Its examples fit only tables of the usual size.
bool needs_examples(const Subject& subject) {
  return std::ranges::any_of(subject.entry.description.parameters, &Parameter::is_required);
}
std::size_t many_rows(const Subject& subject) {
  return needs_examples(subject) || subject.entry.kind == Kind::exporter ? 120 : 2000;
}

void awkward_data(const Subject& subject, Task task) {
  const bool may_refuse =
      subject.entry.kind == Kind::resampler || subject.entry.kind == Kind::exporter || needs_examples(subject);
  for (const AwkwardTable& table : awkward_tables(task))
    under(table.what, may_refuse, [&] { exercise(usual(subject), table.sample); });
}

std::vector<Value> extremes_of(const Parameter& parameter) {
  std::vector<Value> values(parameter.choices.begin(), parameter.choices.end());
  if (parameter.type == Parameter::Type::flag) values = {true, false};
  for (const auto& [bound, inward] : {std::pair(parameter.minimum, 1), std::pair(parameter.maximum, -1)}) {
    const double inside = parameter.open_bounds ? inward * (parameter.type == Parameter::Type::integer ? 1 : 1e-9) : 0;
    if (bound)
      values.push_back(parameter.type == Parameter::Type::integer ? Value(static_cast<std::int64_t>(*bound + inside))
                                                                  : Value(*bound + inside));
  }
  return values;
}

void bounds(const Subject& subject, Task task) {
  for (const Parameter& parameter : subject.entry.description.parameters) {
    for (const Value& value : extremes_of(parameter)) {
      const Impatient services(1);
      under(parameter.name + ": " + to_json(value), true, [&] {
        exercise({subject, subject.step({{parameter.name, value}}), services},
                 easy_table(task, needs_examples(subject) ? 120 : 24));
      });
    }
  }
}

void same_result(const Subject& subject, Task task) {
  const Sample sample = easy_table(task, many_rows(subject));
  limit_threads(1);
  const std::string first = exercise(usual(subject), sample);
  expect(exercise(usual(subject), sample) == first,
         "the same result for the same seed; draw only from context.random()");
  expect(exercise({subject, subject.step(), Backwards()}, sample) == first,
         "the same result in whatever order the turns of a parallel loop run");
  limit_threads(4);
  expect(exercise(usual(subject), sample) == first, "the same result on four threads as on one");
}

void concurrent_calls(const Subject& subject, Task task) {
  const Step step = subject.step();
  const auto call = [&](std::uint64_t seed) {
    return exercise({subject, step, quiet, seed}, easy_table(task, 120, seed));
  };
  std::vector<std::future<std::string>> results;
  for (std::uint64_t seed = 0; seed < 8; ++seed) results.push_back(std::async(std::launch::async, call, seed));
  for (const auto& result : results) result.wait();
  for (std::uint64_t seed = 0; seed < 8; ++seed)
    expect(results[seed].get() == call(seed),
           "the same results from calls at once as from one at a time; keep no global state");
}

void cancellation(const Subject& subject, Task task) {
  const Impatient services(0);
  try {
    exercise({subject, subject.step(), services}, easy_table(task, many_rows(subject)));
  } catch (const Error&) {
    if (services.has_cancelled) return;
    throw;
  }
  expect(!services.has_cancelled, "the exception from context.check_cancelled() to be let through");
  expect(services.watch.seconds() < 5, "calls of context.check_cancelled() in work that takes seconds");
}

void unseen_data(const Subject& subject, Task task) {
  const Sample sample = easy_table(task);
  for (const Model& model : models_from(usual(subject), sample))
    sound_predictions(model, inputs_for(subject, with_surprises(sample.inputs)));
}

void saving(const Subject& subject, Task task) {
  const Sample sample = easy_table(task);
  for (const Model& model : models_from(usual(subject), sample)) {
    Model loaded = model_from_json(model_to_json(model));
    restore(loaded, subject.catalog);
    const Predictions before = predict(model, sample.inputs);
    const Predictions after = predict(loaded, sample.inputs);
    expect(std::ranges::equal(before.values, after.values) &&
               std::ranges::equal(before.probabilities, after.probabilities),
           "the same predictions from the saved model");
    expect(to_text(loaded) == to_text(model), "the same text from the saved model");
  }
}

void weights_count(const Subject& subject, Task task) {
  Sample sample = easy_table(task);
  sample.target = easy_table(task, 120, 2).target;
  const auto mean_answer = [&] {
    const Predictions predictions = predict(models_from(usual(subject), sample).at(0), sample.inputs);
    double sum = 0;
    for (std::size_t row = 0; row < sample.rows(); ++row)
      sum += task == Task::regression ? -predictions.values[row] : predictions.probabilities_of(row)[0];
    return sum;
  };
  // Each row comes twice, with different targets, so no model can tell the heavy ones from the light ones.
  std::vector<double> weights(sample.rows());
  for (Column& column : sample.inputs.columns) column = repeated_halves(column);
  const double plain = mean_answer();
  for (std::size_t row = 0; row < weights.size(); ++row) weights[row] = sample.target[row] < 0.5 ? 20 : 1;
  sample.weights = Column::of_numbers("weight", weights);
  expect(mean_answer() > plain + 1,
         "answers that lean towards the heavy rows; use sample.weight(row), or declare .inputs = {.weights = false}");
}

void beats_baseline(const Subject& subject, Task task) {
  const Model model = models_from(usual(subject), easy_table(task)).at(0);
  const Sample test = easy_table(task, 500, 2);
  const Outcome all = outcome_of(test);
  const double blind = task == Task::regression ? 1 : risk(all, {}) / all.weight;
  expect(error_share(test, predict(model, test.inputs), all.squares / all.weight) < 0.9 * blind,
         "fewer errors than the baseline on an easy table; or declare .learns = false");
}

void disjoint_folds(const Subject& subject, Task task) {
  std::set<Row> tested;
  for (const Split& split : splits_from(usual(subject), easy_table(task))) {
    for (const Row row : split.test)
      expect(tested.insert(row).second && !(split.train && std::ranges::binary_search(*split.train, row)),
             "no row to be tested twice, or trained on where it is tested");
  }
}

void metric_weights(const Subject& subject, Task task) {
  Sample twice = easy_table(task);
  for (Column& column : twice.inputs.columns) column = repeated_halves(column);
  twice.target = repeated_halves(twice.target);
  twice = twice.take(spaced_rows(90, 90), Context());
  Sample once = twice.take(spaced_rows(60, 60), Context());
  std::vector<double> weights(60, 1);
  std::fill_n(weights.begin(), 30, 2);
  once.weights = Column::of_numbers("weight", weights);
  expect(exercise(usual(subject), once).substr(0, 9) == exercise(usual(subject), twice).substr(0, 9),
         "a weight of 2 to count as two copies of the row");
}

/// The host scores single rows under leave-one-out, and trusts what a metric declares of itself.
void metric_declarations(const Subject& subject, Task task) {
  const Description& about = subject.entry.description;
  const Model model = fit({make_step(subject.catalog.in_role(Kind::trainer, Role::describer))}, easy_table(task),
                          {subject.catalog, quiet});
  const Sample all = easy_table(task, 120, 2);
  const auto score_on = [&](const Sample& test) {
    return subject.step().create<Metric>()->score(model, test, predict(model, test.inputs));
  };
  for (const std::size_t rows : {1, 2, 120}) {
    const std::optional<double> score = score_on(all.take(spaced_rows(all.rows(), rows), Context()));
    expect(!score || (*score >= about.least && *score <= about.most),
           "no score, or one from .least to .most, also on a single row");
    expect(!about.of_model || score == score_on(all), "the same score on any test rows; or do not declare .of_model");
    expect(score || subject.entry.is_pooled || !score_on(all),
           "a score on a single row; a metric that needs several is a PooledMetric");
  }
}

void bad_files(const Subject& subject, Task /*task*/) {
  const std::string good = subject.data.empty() ? "x,y\n1,a\n2,b\n" : std::string(read_file(subject.data).bytes);
  std::string noise(500, ' ');
  Random random(1);
  for (char& byte : noise) byte = static_cast<char>(random.next());
  for (const auto& [what, content] :
       std::map<std::string, std::string>{{"an empty file", ""},
                                          {"random bytes", noise},
                                          {"half a file", good.substr(0, good.size() / 2)},
                                          {"a line break", "\n"}}) {
    under(what, true, [&, file = subject.write("bad", content)] { cells_from(usual(subject), file); });
  }
  bool opened = false;
  under("no file", true, [&] { opened = !cells_from(usual(subject), subject.scratch / "absent").empty(); });
  expect(!opened, "an Error for a file that is not there");
}

}  // namespace

std::vector<Check> checks_for(const Subject& subject) {
  const Description& about = subject.entry.description;
  const Kind kind = subject.entry.kind;
  std::vector<Check> checks;
  const auto add = [&](const char* name, bool applies, void (*check)(const Subject&, Task)) {
    if (!applies) return;
    checks.push_back({name, [&subject, check] {
                        for (const Task task : subject.entry.description.tasks) check(subject, task);
                      }});
  };
  const bool can_run = kind != Kind::reader || !subject.data.empty();
  const bool fits = kind == Kind::transform || kind == Kind::trainer || kind == Kind::pruner;
  add("bad-files", kind == Kind::reader, bad_files);
  add("well-formed", can_run, [](const Subject& it, Task task) { exercise(usual(it), easy_table(task)); });
  add("awkward-data", kind != Kind::reader, awkward_data);
  add("unseen-data", fits, unseen_data);
  add("bounds", can_run && !about.parameters.empty(), bounds);
  add("same-result", can_run, same_result);
  add("concurrent-calls", can_run, concurrent_calls);
  add("cancellation", fits, cancellation);
  add("saving", fits && !about.inputs.positions, saving);
  add("weights", kind == Kind::trainer && about.inputs.weights && !about.inputs.positions, weights_count);
  add("weights", kind == Kind::metric, metric_weights);
  add("single-rows", kind == Kind::metric, metric_declarations);
  add("beats-baseline", kind == Kind::trainer && about.learns, beats_baseline);
  add("disjoint-folds", kind == Kind::resampler && about.disjoint, disjoint_folds);
  return checks;
}

}  // namespace assay::host
