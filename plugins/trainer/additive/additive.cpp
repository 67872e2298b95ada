#include <assay/kit/distillation.hpp>
#include <assay/kit/plain_truth.hpp>
#include <assay/kit/screening.hpp>
#include <assay/kit/tabulate.hpp>
#include <assay/plugin.hpp>
#include <set>

#include "backfitting.hpp"

namespace additive {
namespace {

using namespace assay;

constexpr std::size_t rows_in_a_bin = 50;
constexpr std::size_t fewest_bins = 32;
/// See `kit::DistillationOptions`.
constexpr double teacher_share = 0.95;
constexpr std::size_t distilled_rows = 1500;
/// The price of a step starts at this share of the baseline's loss, and falls by a factor at each stage.
constexpr double first_price = 0.02;
constexpr double price_factor = 0.8;
/// It ends at so much log-likelihood, in units of the noise, or at this share of the loss that has been removed.
constexpr double last_price = 0.05;
constexpr double last_share = 1e-5;
/// At each price.
constexpr int cycles = 3;
constexpr std::size_t pairs_at_once = 4;
/// Of a step's price, for each further category.
constexpr double category_share = 0.05;
/// The best of hundreds of pairs gains some by chance, so a new one pays for so many steps, and at least so much.
constexpr double pair_share = 6;
constexpr double least_pair_price = 5;
/// More steps are no plain truth.
constexpr std::size_t most_plain_terms = 40;

void settle(Backfitting& fitting, const Prices& prices, std::size_t most_pairs) {
  for (int cycle = 0; cycle < cycles; ++cycle) {
    fitting.cycle(prices);
    if (cycle == 0) fitting.add_pairs(pairs_at_once, most_pairs, prices);
  }
}

Value::List point_of_curve(const Model& model, double loss_share) {
  return {length_of(model), size_of(model), rounded(100 * (1 - loss_share), 3)};
}

/// It replaces any that are no shorter.
void add_point(Summary& curve, Value::List point) {
  std::erase_if(curve.rows, [&](const Value::List& row) { return row[0].number() >= point[0].number(); });
  curve.rows.push_back(std::move(point));
}

class Additive final : public Trainer {
 public:
  static Description describe() {
    return {
        .name = "additive",
        .summary =
            "Adds up a step function of each column and of some pairs, as explainable boosting machines do, with only "
            "the steps that pay.",
        .inputs = {.monotone = true},
        .gives = Form::terms,
        .parameters = {integer("max-terms", 400, "The most steps of all functions together.").at_least(1),
                       integer("pairs", 30, "The most pairs of columns.").between(0, 100),
                       integer("bins", {}, "The most steps of a function. By default from 32 to 64, by the rows.")
                           .between(2, 255),
                       number("rate", 0.1, "The share of each step that the boosted trees take from which it learns.")
                           .between(0.001, 1),
                       kit::screening_parameter()},
        .aliases = {{"EBM", "[additive]"}}};
  }
  explicit Additive(Parameters parameters) : parameters_(std::move(parameters)) {}

  Model train(const Sample& sample, Context& context) const override {
    return kit::train_on_kept(sample, kit::screen(sample, parameters_.number("false-columns"), context), context,
                              [&](const Sample& kept) { return fit(kept, context); });
  }

 private:
  Model fit(const Sample& sample, Context& context) const {
    const kit::Distillation lessons =
        kit::distil(sample, {teacher_share, distilled_rows, parameters_.number("rate")}, context);
    const std::size_t bins = parameters_.has("bins")
                                 ? parameters_.count("bins")
                                 : std::clamp(sample.rows() / rows_in_a_bin, fewest_bins, 2 * fewest_bins);
    std::optional<Model> plain = plain_truth(lessons, parameters_.has("bins") ? bins : kit::most_bins, context);
    Model model = plain ? std::move(*plain) : taught(lessons, bins, context);
    if (sample.class_count() == 2)
      kit::count_rows(std::get<SumOfTerms>(model.form), sample, context);  // For a scorecard.
    return model;
  }

  /// The steps that beat chance on the real rows, if they all do so by far.
  std::optional<Model> plain_truth(const kit::Distillation& lessons, std::size_t bins, const Context& context) const {
    Backfitting fitting(lessons.sample, lessons.real, bins, context);
    const double baseline = fitting.loss();
    const auto model_at = [&](double gain) {
      // The noise is known only once there is a fit.
      for (int turn = 0; turn < 2; ++turn) {
        const double noise = lessons.real.noise(fitting.loss());
        settle(fitting, {gain * noise, kit::chance_of_category * noise, gain * noise}, parameters_.count("pairs"));
      }
      return Model{fitting.sum()};
    };
    const double chance = kit::chance_gain(lessons.sample);
    Model model = model_at(kit::far_beyond(chance));
    model.summaries = {kit::length_curve("terms", "the training")};
    model.summaries[0].rows = {point_of_curve(model, fitting.loss() / baseline)};
    std::set<std::size_t> used;
    visit_parts(model, [&](Condition& condition) { used.insert(condition.column); }, [](Effect&) {});
    const bool is_plain = size_of(model) <= std::min(most_plain_terms, parameters_.count("max-terms")) &&
                          kit::uses_enough(used.size(), lessons.sample) && size_of(model_at(chance)) <= size_of(model);
    return is_plain ? std::optional(model) : std::nullopt;
  }

  Model taught(const kit::Distillation& lessons, std::size_t bins, const Context& context) const {
    Backfitting fitting(lessons.sample, lessons.objective, bins, context);
    const double baseline = fitting.loss();
    Model model{fitting.sum()};
    Summary curve = kit::length_curve("terms", "the training");
    double loss = baseline;
    double factor = price_factor;
    for (double price = std::max(first_price * baseline, least_price(lessons.objective, baseline, loss)); price > 0;
         price *= factor) {
      const double pair_price = std::max(pair_share * price, least_pair_price * lessons.objective.noise(loss));
      settle(fitting, {price, category_share * price, pair_price}, parameters_.count("pairs"));
      const Model larger{fitting.sum()};
      if (size_of(larger) > parameters_.count("max-terms")) break;
      model = larger;
      loss = fitting.loss();
      add_point(curve, point_of_curve(model, loss / baseline));
      if (price <= least_price(lessons.objective, baseline, loss)) break;
      // Near the limit, smaller stages fill it more closely.
      if (4 * size_of(model) > 3 * parameters_.count("max-terms")) factor = (1 + price_factor) / 2;
    }
    model.summaries.push_back(std::move(curve));
    return model;
  }

  static double least_price(const kit::Objective& objective, double baseline, double loss) {
    return std::max(last_price * objective.noise(loss), last_share * (baseline - loss));
  }

  Parameters parameters_;
};

}  // namespace
}  // namespace additive

ASSAY_PLUGIN(additive::Additive)
