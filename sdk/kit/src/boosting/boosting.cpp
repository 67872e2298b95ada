#include <algorithm>
#include <assay/kit/boosting.hpp>
#include <assay/kit/folds.hpp>
#include <assay/kit/objective.hpp>
#include <assay/text.hpp>
#include <cmath>

#include "boosting/copies.hpp"
#include "boosting/gradient_tree.hpp"

namespace assay::kit {
namespace {

constexpr std::size_t folds = 5;
/// With fewer held-out rows than this, further folds are watched too.
constexpr std::size_t enough_held_out = 2000;
/// Of the training rows, drawn anew for each round.
constexpr double row_share = 0.7;
/// On a leaf's value. A number's curvature is 1 a row, and a class's at most a quarter.
constexpr double number_ridge = 10;
constexpr double class_ridge = 2;
/// Finer bins than of so many rows only fit noise.
constexpr std::size_t rows_in_a_bin = 30;
constexpr std::size_t fewest_bins = 32;
/// All rows can bear more rounds than the four fifths that were watched.
constexpr double further_rounds = 1.15;
/// Noisy tables suit small trees, and others large ones.
constexpr std::array<std::size_t, 2> usual_leaves{6, 40};
/// Training stops once the held-out loss has not fallen for so many rounds over the rate, and this share of the rounds
/// so far.
constexpr double patience = 2;
constexpr double patience_share = 0.1;
/// A fall of the loss by a smaller share does not count.
constexpr double least_progress = 1e-4;
/// Bounds the memory of a model of many classes.
constexpr std::size_t most_trees = 20'000;

/// A sum of trees as it grows on some rows.
class Booster {
 public:
  Booster(const RowBytes& table, const Objective& objective, const Split& split, std::size_t leaves, std::uint64_t seed)
      : table_(&table),
        objective_(&objective),
        training_(training_rows(split, objective.rows())),
        held_out_(split.test),
        leaves_(leaves),
        random_(seed) {
    const std::vector<double> start = objective.start();
    for (std::size_t row = 0; row < objective.rows(); ++row) scores_.insert(scores_.end(), start.begin(), start.end());
  }

  /// One tree for each score.
  std::vector<GradientTree> round(double rate) {
    const std::size_t outputs = objective_->outputs;
    std::vector<Row> drawn;
    for (const Row row : training_.rows()) {
      if (random_.uniform() < row_share) drawn.push_back(row);
    }
    std::vector<double> expected = scores_;
    for (const Row row : drawn) objective_->to_expected(std::span(expected).subspan(row * outputs, outputs));
    std::vector<GradientTree> trees;
    for (std::size_t output = 0; output < outputs; ++output) {
      const GradientTree& tree = trees.emplace_back(grow(drawn, expected, output));
      for (Row row = 0; row < objective_->rows(); ++row)
        scores_[row * outputs + output] += rate * value_for(tree, *table_, row);
    }
    return trees;
  }

  double held_out_loss() const {
    double loss = 0;
    for (const Row row : held_out_)
      loss += objective_->loss(row, std::span(scores_).subspan(row * objective_->outputs, objective_->outputs));
    return loss;
  }

 private:
  GradientTree grow(std::vector<Row> rows, const std::vector<double>& expected, std::size_t output) {
    gradients_.resize(objective_->rows());
    double squares = 0;
    double curvature = Objective::least_curvature;
    for (const Row row : rows) {
      const std::size_t at = row * objective_->outputs + output;
      const double weight = objective_->weights[row];
      const double error = objective_->targets[at] - expected[at];
      gradients_[row] = {static_cast<float>(weight * error),
                         static_cast<float>(weight * objective_->curvature(expected[at]))};
      squares += weight * error * error;
      curvature += gradients_[row].curvature;
    }
    const double ridge = objective_->is_numeric() ? number_ridge : class_ridge;
    return grow_gradient_tree(*table_, rows, gradients_, {leaves_, ridge, squares / curvature}, random_);
  }

  const RowBytes* table_;
  const Objective* objective_;
  RowSet training_;
  std::vector<Row> held_out_;
  std::size_t leaves_;
  Random random_;
  std::vector<double> scores_;
  std::vector<Gradient> gradients_;
};

/// The held-out loss before each round, up to the least.
std::vector<double> validate(std::vector<Booster> boosters, double rate, std::size_t most_rounds,
                             const Context& context) {
  const auto total_loss = [&] {
    double total = 0;
    for (const Booster& booster : boosters) total += booster.held_out_loss();
    return total;
  };
  std::vector<double> losses{total_loss()};
  std::size_t best = 0;
  while (losses.size() <= most_rounds &&
         static_cast<double>(losses.size() - best) * rate <= patience + patience_share * best * rate) {
    context.check_cancelled();
    context.parallel_for(boosters.size(), [&](std::size_t i) { boosters[i].round(rate); });
    losses.push_back(total_loss());
    if (losses.back() < losses[best] - least_progress * losses[0]) best = losses.size() - 1;
  }
  losses.resize(best + 1);
  return losses;
}

/// With times, the last ones, which have the most training rows.
std::vector<Split> watched_folds(const Sample& sample, std::size_t most, Random& random) {
  std::vector<Split> splits = cross_validation(sample, folds, random);
  std::ranges::reverse(splits);
  splits.resize(std::min({splits.size(), most, 1 + enough_held_out * folds / sample.rows()}));
  return splits;
}

Summary curve_of(const Model& model, const std::vector<double>& losses) {
  Summary curve = length_curve("rounds", "held-out");
  const Forest& forest = std::get<Forest>(model.form);
  Model part{Forest{{}, forest.starts}};
  for (std::size_t rounds = 1; rounds < losses.size();
       rounds = rounds + 1 == losses.size() ? losses.size() : std::min(2 * rounds, losses.size() - 1)) {
    std::get<Forest>(part.form).trees.assign(forest.trees.data(), forest.trees.data() + rounds * forest.starts.size());
    curve.rows.push_back({length_of(part), rounds, rounded(100 * (1 - losses[rounds] / losses[0]), 3)});
  }
  return curve;
}

}  // namespace

Model boost(const Sample& given, const BoostingOptions& options, Context& context) {
  const std::optional<Sample> copies = written_out(given);
  const Sample& sample = copies ? *copies : given;
  const Objective objective(sample);
  const RowBytes table(sample, std::clamp<std::size_t>(sample.rows() / rows_in_a_bin, fewest_bins, most_bins), context);
  const std::vector<Split> splits = watched_folds(sample, options.most_folds, context.random());
  const std::uint64_t seed = context.random().next();
  const std::size_t most_rounds = std::min(options.most_rounds, most_trees / objective.outputs);

  std::vector<std::size_t> sizes(usual_leaves.begin(), usual_leaves.end());
  if (options.leaves > 0) sizes = {options.leaves};
  std::vector<std::vector<double>> losses(sizes.size());
  context.parallel_for(sizes.size(), [&](std::size_t i) {
    std::vector<Booster> boosters;
    for (const Split& split : splits) boosters.emplace_back(table, objective, split, sizes[i], seed + boosters.size());
    losses[i] = validate(std::move(boosters), options.rate, most_rounds, context);
  });
  const auto best = std::ranges::min_element(losses, {}, [](const auto& path) { return path.back(); });

  // A forest's one score is the second class's.
  const double sign = objective.outputs == 1 && !objective.is_numeric() && objective.positive == 0 ? -1 : 1;
  Forest forest{.starts = objective.empty_sum(sample, objective.start()).intercept.coefficients};
  for (double& start : forest.starts) start *= sign;
  Booster booster(table, objective, {}, sizes[best - losses.begin()], seed);
  const std::size_t rounds = std::clamp<std::size_t>((best->size() - 1) * further_rounds, 1, most_rounds);
  for (std::size_t round = 0; round < rounds; ++round) {
    context.check_cancelled();
    for (const GradientTree& tree : booster.round(options.rate))
      forest.trees.push_back(to_tree(tree, table, sign * objective.unscaled(options.rate)));
  }
  Model model{std::move(forest)};
  frame(model, given);
  model.summaries.push_back(curve_of(model, *best));
  return model;
}

}  // namespace assay::kit
