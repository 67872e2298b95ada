#include <algorithm>
#include <assay/kit/boosting.hpp>
#include <assay/kit/distillation.hpp>
#include <assay/kit/plain_truth.hpp>
#include <assay/predict.hpp>
#include <assay/text.hpp>
#include <cmath>
#include <numeric>

#include "boosting/copies.hpp"
#include "screening/association.hpp"

namespace assay::kit {
namespace {

constexpr double swap = 0.1;           ///< The share of a made-up row's cells that come from another row.
constexpr double jitter = 0.2;         ///< A number also moves up to this share of the way to that row's.
constexpr std::size_t few_values = 8;  ///< A column with no more gets no jitter.
constexpr double real_weight = 2;      ///< A real row weighs as much as so many made-up ones.
constexpr std::size_t most_copies = 10;
/// Enough to choose a model that fits on a page.
constexpr std::size_t most_rows = 100'000;
constexpr std::size_t most_cells = 1'000'000;
/// The teacher's rounds times its rate. More make the students no better.
constexpr double teacher_steps = 20;
constexpr std::size_t checked_bins = 64;

/// Gives the copies after the first `real` rows some cells of other rows.
void blend(Table& inputs, std::size_t real, Random& random) {
  std::vector<Row> partners(inputs.rows);
  for (Row& partner : partners) partner = static_cast<Row>(random.below(real));
  for (Column& column : inputs.columns) {
    std::vector<Row> sources(inputs.rows);
    for (Row row = 0; row < inputs.rows; ++row)
      sources[row] = row >= real && random.uniform() < swap ? partners[row] : row;
    column = column.gather(sources);
    if (!column.is_numeric() || !column.few_values(few_values).empty()) continue;
    // In ranks, so that every value is a real one and the cuts stay round.
    const std::span<const Row> order = column.order();
    std::vector<double> ranks(inputs.rows, missing_number);
    for (std::size_t rank = 0; rank < order.size(); ++rank) ranks[order[rank]] = static_cast<double>(rank);
    std::iota(sources.begin(), sources.end(), 0);
    for (std::size_t row = real; row < inputs.rows; ++row) {
      const double rank = std::lerp(ranks[row], ranks[partners[row]], jitter * random.uniform());
      if (!std::isnan(rank)) sources[row] = order[std::llround(rank)];
    }
    column = column.gather(sources);
  }
}

Sample with_made_up_rows(const Sample& sample, std::size_t copies, Random& random) {
  std::vector<Row> origins(copies * sample.rows());
  std::vector<double> shares(origins.size());
  for (std::size_t row = 0; row < origins.size(); ++row) {
    origins[row] = static_cast<Row>(row % sample.rows());
    shares[row] = (row < sample.rows() ? real_weight : 1) / (copies - 1 + real_weight);
  }
  Sample all = sample.gather(origins).reweighted(shares);
  blend(all.inputs, sample.rows(), random);
  return all;
}

/// The bins in which the errors of the real rows add up to more than chance gives.
BinSet bins_mistaught(const ByteColumn& column, std::span<const screening::Score> scores, double chance) {
  std::vector<screening::Score> sums(column.bins + 1);
  for (std::size_t row = 0; row < scores.size(); ++row) {
    sums[column.codes[row]].error += scores[row].error;
    sums[column.codes[row]].variance += scores[row].variance;
  }
  BinSet wrong;
  for (std::size_t bin = 0; bin < sums.size(); ++bin)
    wrong[bin] = std::pow(sums[bin].error, 2) > 2 * chance * sums[bin].variance;
  return wrong;
}

/// A teacher that stops early for the sake of most rows can leave a small group half learnt, however plain it is.
/// These are such groups' rows, and the made-up ones that have stayed in them.
std::vector<Row> rows_mistaught(const Sample& real, const Sample& all, const Predictions& answers,
                                const Context& context) {
  const Objective own(real);
  const std::vector<float> errors = own.errors_of(answers);
  const std::vector<ByteColumn> columns = byte_columns(all, checked_bins, context);
  const double chance = chance_gain(real);
  std::vector<BinSet> wrong(columns.size());
  std::vector<float> some(real.rows());
  for (std::size_t output = 0; output < own.outputs; ++output) {
    for (std::size_t row = 0; row < some.size(); ++row) some[row] = errors[row * own.outputs + output];
    const auto scores = screening::scores_within({std::vector<std::uint8_t>(some.size())}, some, real);
    for (std::size_t i = 0; i < columns.size(); ++i) wrong[i] |= bins_mistaught(columns[i], scores, chance);
  }
  std::vector<Row> rows;
  for (std::size_t i = 0; i < columns.size(); ++i) {
    const std::vector<std::uint8_t>& codes = columns[i].codes;
    for (Row row = 0; wrong[i].any() && row < all.rows(); ++row) {
      if (wrong[i][codes[row]] && codes[row] == codes[row % real.rows()]) rows.push_back(row);
    }
  }
  return rows;
}

/// A rare class keeps all its rows, at a weight of 1.
Sample with_fewer_rows(const Sample& sample, Context& context) {
  std::vector<std::vector<Row>> classes(std::max<std::size_t>(sample.class_count(), 1));
  for (Row row = 0; row < sample.rows(); ++row)
    classes[sample.class_count() == 0 ? 0 : sample.target.codes()[row]].push_back(row);
  std::erase_if(classes, [](const auto& rows) { return rows.empty(); });
  std::ranges::stable_sort(classes, {}, &std::vector<Row>::size);
  std::vector<double> factors(sample.rows());
  std::size_t room = most_rows;
  double least_factor = 0;
  for (std::size_t i = 0; i < classes.size(); ++i) {
    const std::size_t kept = std::min(classes[i].size(), room / (classes.size() - i));
    const double factor = static_cast<double>(classes[i].size()) / static_cast<double>(kept);
    if (i == 0) least_factor = factor;
    context.random().shuffle(classes[i]);
    for (const Row row : std::span(classes[i]).first(kept)) factors[row] = factor / least_factor;
    room -= kept;
  }
  context.notice("the model is chosen on a random " + std::to_string(most_rows) + " of the " +
                 counted(sample.rows(), "row"));
  return sample.reweighted(factors);
}

}  // namespace

Distillation distil(const Sample& sample, const DistillationOptions& options, Context& context) {
  if (sample.inputs.width() == 0) return {sample, Objective(sample), Objective(sample)};
  if (const auto copies = written_out(sample)) return distil(*copies, options, context);
  if (sample.rows() > most_rows) return distil(with_fewer_rows(sample, context), options, context);
  const auto [share, rows, rate] = options;
  const std::size_t copies =
      std::min({most_copies, rows / sample.rows(),
                most_cells / (sample.rows() * (sample.inputs.width() + sample.class_count()) + 1)});
  const Sample all = copies < 2 ? sample : with_made_up_rows(sample, copies, context.random());
  Distillation result{all, Objective(all), Objective(sample)};
  result.real.targets.resize(result.objective.targets.size());
  result.real.weights.resize(all.rows());

  const Model teacher =
      boost(sample, {.rate = rate, .most_rounds = static_cast<std::size_t>(teacher_steps / rate)}, context);
  std::vector<double> shares(all.rows(), 1);
  std::fill_n(shares.begin(), sample.rows(), share);
  const Predictions answers = predict(teacher, all.inputs, context);
  for (const Row row : rows_mistaught(sample, all, answers, context)) shares[row] = 0;
  result.objective.soften(answers, shares);
  return result;
}

}  // namespace assay::kit
