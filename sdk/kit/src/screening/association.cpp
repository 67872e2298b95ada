#include "screening/association.hpp"

#include <algorithm>
#include <assay/util/statistics.hpp>
#include <cmath>
#include <numbers>

namespace assay::kit::screening {
namespace {

/// A sum's variance is taken from its own rows' errors in this share, and else from those of the whole cell. Its tails
/// are then no heavier than the normal's, however skewed the errors are (Delyon, 2009).
constexpr double own_share = 1.0 / 3;
/// Of the whole, it stands for rounding.
constexpr double least_variance = 1e-6;

struct Sum {
  double error = 0;
  double variance = 0;

  void add(const Sum& other) {
    error += other.error;
    variance += other.variance;
  }
};

double normal_p(double chi_square) { return std::erfc(std::sqrt(chi_square / 2)); }

/// The tests of one cell's filled bins, whose errors add up to 0.
class BinTests {
 public:
  BinTests(std::vector<Sum> bins, bool has_missing) : bins_(std::move(bins)), values_(bins_.size() - has_missing) {
    for (const Sum& bin : bins_) variance_ += bin.variance;
  }

  /// Each test is the most powerful for another kind of effect.
  double least_p(bool is_ordered) const {
    if (bins_.size() == 2) return normal_p(against_rest(bins_[0]));
    if (!is_ordered) return 2 * std::min(all_bins(), best_bin());
    // The last two mostly pass by chance together.
    return 2 * std::min({all_bins(), best_cut(), trend()});
  }

 private:
  double against_rest(const Sum& part) const {
    const double variance = part.variance * (1 - part.variance / variance_);
    return variance > least_variance * variance_ ? part.error * part.error / variance : 0;
  }

  double all_bins() const {
    double statistic = 0;
    for (const Sum& bin : bins_) statistic += bin.error * bin.error / bin.variance;
    const auto freedom = static_cast<double>(bins_.size() - 1);
    return statistic > freedom ? chi_square_p(statistic, freedom) : 1;
  }

  double best_bin() const {
    double best = 0;
    for (const Sum& bin : bins_) best = std::max(best, against_rest(bin));
    return static_cast<double>(bins_.size()) * normal_p(best);
  }

  /// Any missing cells go with the highest values, and at the last cut stand alone. Neighbouring cuts are alike, so
  /// each counts only as far as it could pass where the last did not (Worsley, 1982).
  double best_cut() const {
    double best = 0;
    std::vector<double> odds;
    Sum below;
    for (const Sum& bin : std::span(bins_).first(bins_.size() - 1)) {
      below.add(bin);
      best = std::max(best, against_rest(below));
      odds.push_back(below.variance / (variance_ - below.variance));
    }
    double p = normal_p(best);
    for (std::size_t i = 1; i < odds.size(); ++i) {
      const double angle = std::acos(std::sqrt(std::clamp(odds[i - 1] / odds[i], 0.0, 1.0)));
      p += std::min(normal_p(best), angle / std::numbers::pi * std::exp(-best / 2));
    }
    return p;
  }

  /// Along the ranks, with missing cells in the middle.
  double trend() const {
    const std::span<const Sum> values = std::span(bins_).first(values_);
    double start = 0;
    for (const Sum& bin : values) start -= bin.variance / 2;
    Sum slope;
    for (const Sum& bin : values) {
      const double rank = start + bin.variance / 2;
      slope.add({rank * bin.error, rank * rank * bin.variance});
      start += bin.variance;
    }
    return normal_p(slope.error * slope.error / slope.variance);
  }

  std::vector<Sum> bins_;
  std::size_t values_;
  double variance_ = 0;
};

}  // namespace

std::vector<Score> scores_within(const Partition& partition, std::span<const float> errors, const Sample& sample) {
  std::array<Outcome, Partition::most_cells> cells;
  for (std::size_t row = 0; row < errors.size(); ++row)
    add(cells[partition.cells[row]], {.weight = sample.weight(row), .mean = errors[row]});
  std::vector<Score> scores(errors.size());
  for (std::size_t row = 0; row < errors.size(); ++row) {
    const Outcome& cell = cells[partition.cells[row]];
    const double weight = sample.weight(row);
    const double error = errors[row] - cell.mean;
    const double copies = sample.frequencies ? (*sample.frequencies)[row] : 1;
    const double variance = std::lerp(cell.squares / cell.weight, error * error, own_share) * weight * weight / copies;
    scores[row] = {static_cast<float>(weight * error), static_cast<float>(variance)};
  }
  return scores;
}

double design_effect(const ByteColumn& column, std::span<const Score> scores, const Column& groups) {
  const auto rows = static_cast<double>(scores.size());
  double middle = 0;
  for (const std::uint8_t code : column.codes) middle += code / rows;
  const auto product = [&](std::size_t row) { return scores[row].error * (column.codes[row] - middle); };
  double mean = 0;
  for (std::size_t row = 0; row < scores.size(); ++row) mean += product(row) / rows;
  std::vector<double> sums(groups.level_count() + 1);
  double apart = 0;
  for (std::size_t row = 0; row < scores.size(); ++row) {
    sums[groups.codes()[row]] += product(row) - mean;
    apart += std::pow(product(row) - mean, 2);
  }
  double together = 0;
  for (const double sum : sums) together += sum * sum;
  return together > apart ? together / apart : 1;
}

double association_p(const ByteColumn& column, const Partition& partition, std::span<const Score> scores,
                     double design_effect) {
  const std::size_t width = column.bins + 1;
  std::vector<Sum> sums(Partition::most_cells * width);
  for (std::size_t row = 0; row < scores.size(); ++row)
    sums[partition.cells[row] * width + column.codes[row]].add({scores[row].error, scores[row].variance});
  double least = 1;
  double tested = 0;
  for (std::size_t cell = 0; cell < Partition::most_cells; ++cell) {
    std::vector<Sum> filled;
    for (const Sum& bin : std::span(sums).subspan(cell * width, width)) {
      if (bin.variance > 0) filled.push_back({bin.error, bin.variance * design_effect});
    }
    if (filled.size() < 2) continue;
    const bool has_missing = sums[cell * width + column.bins].variance > 0;
    least = std::min(least, BinTests(std::move(filled), has_missing).least_p(column.is_ordered));
    ++tested;
  }
  return std::max(tested, 1.0) * least;
}

void Evidence::add(double p) {
  ++tests_;
  least_ = std::min(least_, p);
  logarithms_ += std::log(std::clamp(p, std::numeric_limits<double>::min(), 1.0));
}

double Evidence::p() const {
  if (tests_ == 1) return least_;
  // The classes' errors add up to 0, so the last test repeats the others.
  const double free = tests_ - 1;
  return 2 * std::min(tests_ * least_, chi_square_p(-2 * logarithms_ * free / tests_, 2 * free));
}

}  // namespace assay::kit::screening
