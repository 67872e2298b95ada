// Algorithms of the kinds that a trial's worker does not guard, and others that the host could easily get wrong.
#include <unistd.h>

#include <algorithm>
#include <assay/files.hpp>
#include <assay/kit/metrics.hpp>
#include <assay/plugin.hpp>
#include <cmath>
#include <csignal>
#include <filesystem>
#include <future>
#include <thread>

namespace {

using namespace assay;

struct RelativeError final : Metric {
  static Description describe() {
    return {.name = "relative-error", .tasks = {Task::regression}, .lower_is_better = true};
  }
  std::optional<double> score(const Model& model, const Sample& test, const Predictions& predictions) const override {
    if (test.inputs.width() == 0) throw Error("no inputs");
    const auto error_of = [&](const auto& guess) {
      return kit::mean_over_rows(test, [&](std::size_t row) { return std::abs(guess(row) - test.target[row]); });
    };
    return kit::ratio(error_of([&](std::size_t row) { return predictions.values[row]; }),
                      error_of([&](std::size_t) { return model.outcome.mean; }));
  }
};

/// Survives a single split of up to 20 rows, so that it crashes only where the host pools them.
struct CrashingMetric final : PooledMetric {
  static Description describe() { return {.name = "crashing-metric"}; }
  std::optional<double> score_rows(const Sample& test, const Predictions& /*predictions*/) const override {
    if (test.rows() > 20) std::raise(SIGSEGV);
    return 0;
  }
};

struct CrashingSplit final : Resampler {
  static Description describe() { return {.name = "crashing-split"}; }
  std::vector<Split> split(const Sample& /*sample*/, std::span<const Row> /*file_rows*/,
                           Context& /*context*/) const override {
    std::abort();
  }
};

struct CrashingReader final : Reader {
  static Description describe() { return {.name = "crashing-reader"}; }
  std::unique_ptr<Source> open(const std::string& /*path*/, Context& /*context*/) const override { std::abort(); }
};

/// Cuts its file short after mapping it, as another program might.
struct CuttingReader final : Reader {
  static Description describe() { return {.name = "cutting-reader"}; }
  std::unique_ptr<Source> open(const std::string& path, Context& /*context*/) const override {
    const FileBytes file = read_file(path);
    std::filesystem::resize_file(path, 0);
    return source_of({std::string(1, file.bytes.back())}, {});
  }
};

/// Waits for a thread that the library starts as it is loaded, and that a later fork would lack.
struct Threaded final : Trainer {
  static inline std::atomic<int> beats = 0;
  static inline const bool is_started = [] {
    std::thread([] {
      for (;; usleep(1000)) ++beats;
    }).detach();
    return true;
  }();

  static Description describe() { return {.name = "threaded"}; }
  Model train(const Sample& sample, Context& /*context*/) const override {
    for (const int first = beats; beats == first;) usleep(100);
    return {Tree{{Node{.outcome = outcome_of(sample)}}}};
  }
};

struct ThreadedReader final : Reader {
  static Description describe() { return {.name = "threaded-reader"}; }
  std::unique_ptr<Source> open(const std::string& /*path*/, Context& /*context*/) const override {
    return source_of({"x", "y"}, {{"1", "a"}, {"2", "b"}, {"3", "a"}, {"4", "b"}});
  }
};

/// Says how its trial's training rows were prepared.
struct Witness final : Trainer {
  static Description describe() { return {.name = "witness"}; }
  Model train(const Sample& sample, Context& context) const override {
    context.notice(std::string(sample.times ? "has" : "lacks") + " times and " +
                   counted(sample.inputs.width(), "input"));
    return {Tree{{Node{.outcome = outcome_of(sample)}}}};
  }
};

struct Seven final : Predictor {
  void predict(const Table& /*table*/, const Predictions& out) const override { std::ranges::fill(out.values, 7); }
  Value save() const override { return 7; }
};

struct SineFunction final : OpaqueFunction {
  void evaluate(std::span<const std::span<const double>> arguments, std::span<double> out) const override {
    std::ranges::transform(arguments[0], out.begin(), [](double x) { return std::sin(x); });
  }
  Value save() const override { return "sine"; }
};

struct Sine final : Transform {
  static Description describe() { return {.name = "sine", .adds_columns = true}; }
  Recipe fit(const Sample& /*sample*/, Context& /*context*/) const override {
    return {{Derived{"wave", call(std::make_shared<SineFunction>(), {column_at(0)})}}};
  }
  std::shared_ptr<const OpaqueFunction> restore(const Value& /*state*/) const override {
    return std::make_shared<SineFunction>();
  }
};

template <bool restores>
struct Veil final : Pruner {
  static Description describe() { return {.name = restores ? "veil" : "forgetful-veil", .gives = Form::opaque}; }
  Model prune(Model model, const Sample& /*sample*/, const Refit& /*refit*/, Context& /*context*/) const override {
    model.form = Opaque{std::make_shared<Seven>()};
    return model;
  }
  std::shared_ptr<const Predictor> restore(const Value& state) const override {
    return restores ? std::make_shared<Seven>() : Pruner::restore(state);
  }
};

}  // namespace

ASSAY_PLUGIN(RelativeError, CrashingMetric, CrashingSplit, CrashingReader, CuttingReader, Threaded, ThreadedReader,
             Witness, Sine, Veil<true>, Veil<false>)
