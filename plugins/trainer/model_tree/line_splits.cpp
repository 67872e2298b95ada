#include "line_splits.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

using namespace assay;
using kit::Matrix;
using kit::Moments;
using kit::Vector;

namespace {

constexpr std::size_t shortlisted = 4;
constexpr std::size_t screened_rows = 3000;
constexpr std::size_t stretches = 10;

/// A node's rows in the order of one column, or for categories in the order of their mean targets.
struct Ordering {
  std::size_t column = 0;
  std::vector<Row> rows;
  std::vector<std::size_t> gaps;  ///< The positions before which it may be cut.
};

Ordering ordering_of(const kit::NodeView& node, std::size_t column, double min_leaf) {
  const Column& input = node.sample.inputs[column];
  Ordering order{column, {node.rows.begin(), node.rows.end()}};
  if (node.is_sorted(column)) {
    std::ranges::copy(node.sorted(column).entries, order.rows.begin());
  } else if (input.variable().type == Type::nominal) {
    const kit::Histogram bins = node.histogram(column);
    std::ranges::stable_sort(order.rows, {}, [&, codes = input.codes()](Row row) {
      return std::pair(bins.totals(codes[row])[1] / bins.totals(codes[row])[0], codes[row]);
    });
  } else {
    std::ranges::stable_sort(order.rows, {}, [&](Row row) { return input[row]; });
  }
  double left = 0;
  for (std::size_t i = 1; i < order.rows.size(); ++i) {
    left += node.sample.weight(order.rows[i - 1]);
    if (left >= min_leaf && node.outcome.weight - left >= min_leaf && input[order.rows[i - 1]] != input[order.rows[i]])
      order.gaps.push_back(i);
  }
  return order;
}

/// Where one line fits, the residuals' products with the regressors sum to about 0 on any part of the rows. The columns
/// along which they drift most are the likely splits (the score test of Zeileis, Hothorn and Hornik, 2008).
std::vector<std::size_t> shortlist(const kit::NodeView& node, const kit::Regressors& columns, const Moments& moments,
                                   const kit::LeastSquares& fit) {
  std::vector<std::size_t> chosen(node.sample.inputs.width());
  std::iota(chosen.begin(), chosen.end(), 0);
  if (chosen.size() <= 2 * shortlisted) return chosen;
  std::vector<Row> rows(std::min(node.rows.size(), screened_rows));
  for (std::size_t i = 0; i < rows.size(); ++i) rows[i] = node.rows[i * node.rows.size() / rows.size()];
  const Matrix block = kit::block_of(columns, moments.means, kit::Rows::some(node.sample, rows), 0, rows.size());
  const Eigen::Index rank = fit.kept.size();
  Matrix scores = Matrix::Ones(rank + 1, rows.size());
  scores.bottomRows(rank) = block(Eigen::all, fit.kept).transpose();
  const Vector residuals = block.rightCols(1) - scores.bottomRows(rank).transpose() * fit.coefficients.tail(rank);
  for (std::size_t i = 0; i < rows.size(); ++i) scores.col(i) *= residuals[i] * node.sample.weight(rows[i]);
  scores.colwise() -= Vector(scores.rowwise().mean());
  std::vector<double> drifts(chosen.size());
  for (const std::size_t column : chosen) {
    std::vector<std::pair<double, std::size_t>> order;
    for (const Row row : rows) order.emplace_back(node.sample.inputs[column][row], order.size());
    std::ranges::sort(order);
    Vector sum = Vector::Zero(rank + 1);
    for (std::size_t i = 1, last = 0; i < order.size(); ++i) {
      sum += scores.col(order[i - 1].second);
      if (order[i - 1].first == order[i].first || (i - last) * stretches < order.size()) continue;
      const double share = static_cast<double>(last = i) / static_cast<double>(order.size());
      const double size = sum[0] * sum[0] / moments.weight +
                          sum.tail(rank).dot(fit.inverse.bottomRightCorner(rank, rank) * sum.tail(rank));
      drifts[column] = std::max(drifts[column], size / std::max(share * (1 - share), 0.05));
    }
  }
  std::ranges::stable_sort(chosen, std::greater(), [&](std::size_t column) { return drifts[column]; });
  chosen.resize(shortlisted);
  std::ranges::sort(chosen);
  return chosen;
}

/// Tries a few evenly spaced gaps, and can then look again between the neighbours of the best.
class CutSearch {
 public:
  CutSearch(Ordering order, const kit::Regressors& columns, const Sample& sample)
      : order_(std::move(order)), columns_(&columns), sample_(&sample), end_gap_(order_.gaps.size()) {}

  double error() const { return error_; }
  bool is_exact() const { return first_gap_ == end_gap_; }

  void narrow(const Context& context) {
    const std::size_t count = std::min(stretches, end_gap_ - first_gap_);
    std::vector<std::size_t> tried;
    for (std::size_t i = 0; i < count; ++i)
      tried.push_back(first_gap_ + (2 * i + 1) * (end_gap_ - first_gap_) / (2 * count));
    std::vector<std::size_t> bounds{first_gap_ == 0 ? 0 : order_.gaps[first_gap_ - 1]};
    for (const std::size_t gap : tried) bounds.push_back(order_.gaps[gap]);
    bounds.push_back(end_gap_ == order_.gaps.size() ? order_.rows.size() : order_.gaps[end_gap_]);
    std::vector<Moments> lefts{before_};
    std::vector<Moments> rights(count + 2, after_);
    for (std::size_t i = 0; i <= count; ++i) {
      std::vector<Row> rows(&order_.rows[bounds[i]], order_.rows.data() + bounds[i + 1]);
      std::ranges::sort(rows);
      rights[i] = kit::cross_products(*columns_, kit::Rows::some(*sample_, rows), context);
      lefts.push_back(lefts.back());
      kit::add(lefts.back(), rights[i]);
    }
    for (std::size_t i = count + 1; i-- > 0;) {
      if (rights[i + 1].weight > 0) kit::add(rights[i], rights[i + 1]);
    }
    std::vector<double> errors;
    for (std::size_t i = 1; i <= count; ++i)
      errors.push_back(kit::unexplained(lefts[i], kit::node_ridge) + kit::unexplained(rights[i], kit::node_ridge));
    const std::size_t best = std::ranges::min_element(errors) - errors.begin();
    if (errors[best] < error_) std::tie(error_, cut_) = std::pair(errors[best], bounds[best + 1]);
    before_ = std::move(lefts[best]);
    after_ = std::move(rights[best + 2]);
    if (count == end_gap_ - first_gap_)
      first_gap_ = end_gap_;
    else
      std::tie(first_gap_, end_gap_) =
          std::pair(best == 0 ? first_gap_ : tried[best - 1] + 1, best + 1 == count ? end_gap_ : tried[best + 1]);
  }

  kit::Candidate candidate(double gain) const {
    const Column& input = sample_->inputs[order_.column];
    kit::Candidate split{.column = order_.column,
                         .gain = gain,
                         .merit = gain,
                         .below = input[order_.rows[cut_ - 1]],
                         .above = input[order_.rows[cut_]]};
    for (std::size_t i = 0; input.variable().type == Type::nominal && i < order_.rows.size(); ++i) {
      const Code code = input.codes()[order_.rows[i]];
      if (i == 0 || split.branch_of.back().first != code) split.branch_of.emplace_back(code, i < cut_ ? 0 : 1);
    }
    return split;
  }

 private:
  Ordering order_;
  const kit::Regressors* columns_;
  const Sample* sample_;
  std::size_t first_gap_ = 0;
  std::size_t end_gap_;
  Moments before_;  ///< Of the rows outside the gaps that are still in question.
  Moments after_;
  std::size_t cut_ = 0;
  double error_ = infinity;
};

}  // namespace

std::optional<kit::Candidate> LineSplits::choose(const kit::NodeView& node,
                                                 std::vector<kit::Candidate> /*proposals*/) const {
  const Moments moments = kit::cross_products(columns_, kit::Rows::some(node.sample, node.rows), context_);
  const kit::LeastSquares fit = kit::ridge_regression(moments, 0);
  if (fit.residual_squares <= 1e-10 * node.outcome.squares) return std::nullopt;
  std::vector<CutSearch> searches;
  for (const std::size_t column : shortlist(node, columns_, moments, fit))
    searches.emplace_back(ordering_of(node, column, min_leaf_), columns_, node.sample);
  std::erase_if(searches, [](const CutSearch& search) { return search.is_exact(); });
  if (searches.empty()) return std::nullopt;
  context_.sized_for(node.rows.size() * columns_.size()).parallel_for(searches.size(), [&](std::size_t i) {
    searches[i].narrow(context_);
  });
  CutSearch* best = searches.data();
  for (CutSearch& search : searches) best = search.error() < best->error() - node.tolerance() ? &search : best;
  while (!best->is_exact()) best->narrow(context_);
  // By Akaike's criterion, a second line must save twice the noise that it could fit.
  const double gain = kit::unexplained(moments, kit::node_ridge) - best->error();
  const auto terms = static_cast<double>(fit.kept.size() + 1);
  if (gain * (node.outcome.weight - 2 * terms) <= 2 * terms * best->error()) return std::nullopt;
  return best->candidate(gain);
}
