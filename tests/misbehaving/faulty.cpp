// Algorithms that each break one rule. A name ends with the check that must catch it.
#include <unistd.h>

#include <assay/kit/tabulate.hpp>
#include <assay/plugin.hpp>
#include <atomic>
#include <cstdlib>

namespace {

using namespace assay;

enum class Flaw : std::uint8_t { tiny, bound, random, order, global, deaf, weights, blind, shares, amnesia, unseen };
constexpr std::array names{"tiny-awkward-data",  "a-bounds",       "random-same-result", "order-same-result",
                           "a-concurrent-calls", "a-cancellation", "a-weights",          "a-beats-baseline",
                           "shares-well-formed", "a-saving",       "a-unseen-data"};

struct Constant final : Predictor {
  Constant(double number, bool copies) : answer(number), copies_input(copies) {}
  void predict(const Table& table, const Predictions& out) const override {
    for (std::size_t row = 0; row < table.rows; ++row) out.values[row] = copies_input ? table[0][row] : answer;
  }
  Value save() const override { return answer; }
  double answer;
  bool copies_input;
};

template <Flaw flaw>
struct Flawed final : Trainer {
  static Description describe() {
    return {.name = names[static_cast<std::size_t>(flaw)],
            .tasks = {flaw == Flaw::shares ? Task::classification : Task::regression},
            .learns = flaw == Flaw::blind,
            .parameters = {integer("parts", 1, "").at_least(0)}};
  }
  explicit Flawed(const Parameters& parameters) : parts(parameters.count("parts")) {}

  Model train(const Sample& sample, Context& context) const override {
    static std::atomic<double> shared = 0;
    Node root{.outcome = outcome_of(flaw == Flaw::weights ? Sample{sample.inputs, sample.target} : sample)};
    if (flaw == Flaw::tiny && sample.rows() < 3) std::abort();
    if (flaw == Flaw::bound) root.outcome.mean += std::vector<double>(parts).at(0);
    if (flaw == Flaw::random) root.outcome.mean += shared += 1;
    if (flaw == Flaw::order) context.parallel_for(2, [&](std::size_t i) { shared = static_cast<double>(i); });
    if (flaw == Flaw::global) {
      shared = root.outcome.mean;
      usleep(50000);
    }
    if (flaw == Flaw::order || flaw == Flaw::global) root.outcome.mean += shared;
    try {
      if (flaw == Flaw::deaf) context.check_cancelled();
    } catch (const Error& error) {
      context.debug(error.what());
    }
    if (flaw == Flaw::shares) root.estimate = {0.5, 0.4, 0.3};
    if (flaw == Flaw::amnesia || flaw == Flaw::unseen)
      return {Opaque{std::make_shared<Constant>(root.outcome.mean, flaw == Flaw::unseen)}};
    return {Tree{{root}}};
  }

  std::shared_ptr<const Predictor> restore(const Value& /*state*/) const override {
    return std::make_shared<Constant>(0, false);
  }

  std::size_t parts;
};

struct Grows final : Pruner {
  static Description describe() { return {.name = "grows-well-formed", .takes = {Form::tree}}; }
  Model prune(Model model, const Sample& /*sample*/, const Refit& /*refit*/, Context& /*context*/) const override {
    Tree& tree = std::get<Tree>(model.form);
    const std::size_t leaf = tree.nodes.size() - 1;
    for (const Condition& test : {Condition::is_present(0), Condition::is_missing(0)})
      tree.add_child(leaf, test, tree.nodes[leaf].outcome);
    return model;
  }
};

struct Overlaps final : Resampler {
  static Description describe() { return {.name = "a-disjoint-folds", .disjoint = true}; }
  std::vector<Split> split(const Sample& /*sample*/, std::span<const Row> /*file_rows*/,
                           Context& /*context*/) const override {
    return {{{0, 1}}, {{1, 2}}};
  }
};

struct CountsRows final : Metric {
  static Description describe() { return {.name = "metric-weights"}; }
  std::optional<double> score(const Model& /*model*/, const Sample& test,
                              const Predictions& /*predictions*/) const override {
    return test.rows();
  }
};

struct Unsorted final : Transform {
  static Description describe() { return {.name = "cuts-well-formed"}; }
  Recipe fit(const Sample& /*sample*/, Context& /*context*/) const override { return {{Bins{0, {2, 1}}}}; }
};

struct Silent final : Exporter {
  static Description describe() { return {.name = "silent-well-formed"}; }
  void write(const Model& /*model*/, std::ostream& /*out*/) const override {}
};

struct Trusting final : Reader {
  static Description describe() { return {.name = "a-bad-files"}; }
  std::unique_ptr<Source> open(const std::string& /*path*/, Context& /*context*/) const override {
    return source_of({"x"}, {});
  }
};

/// Without a flaw: an opaque model that needs its plugin to predict.
struct Sound final : Trainer {
  static Description describe() {
    return {.name = "opaque-mean", .tasks = {Task::regression}, .gives = Form::opaque, .learns = false};
  }
  Model train(const Sample& sample, Context& /*context*/) const override {
    return {Opaque{std::make_shared<Constant>(outcome_of(sample).mean, false), "the mean"}};
  }
  std::shared_ptr<const Predictor> restore(const Value& state) const override {
    return std::make_shared<Constant>(state.number(), false);
  }
};

}  // namespace

ASSAY_PLUGIN(Flawed<Flaw::tiny>, Flawed<Flaw::bound>, Flawed<Flaw::random>, Flawed<Flaw::order>, Flawed<Flaw::global>,
             Flawed<Flaw::deaf>, Flawed<Flaw::weights>, Flawed<Flaw::blind>, Flawed<Flaw::shares>,
             Flawed<Flaw::amnesia>, Flawed<Flaw::unseen>, Grows, Overlaps, CountsRows, Unsorted, Silent, Trusting,
             Sound)
