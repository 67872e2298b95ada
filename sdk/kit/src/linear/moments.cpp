#include <fmt/core.h>

#include <algorithm>
#include <assay/error.hpp>
#include <assay/kit/folds.hpp>
#include <assay/kit/linear.hpp>
#include <cmath>
#include <numeric>

#include "linear/products.hpp"

namespace assay::kit {
namespace {

constexpr std::size_t block_rows = 512;

/// Products about a point near the means lose no digits, and need no pass to find the means first.
Vector near_means(const Regressors& regressors, const Rows& rows) {
  std::vector<Row> some(std::min<std::size_t>(rows.count, 16));
  for (std::size_t i = 0; i < some.size(); ++i) some[i] = rows[(2 * i + 1) * rows.count / (2 * some.size())];
  const Matrix values =
      block_of(regressors, Vector::Zero(regressors.size()), {some.size(), some.data()}, 0, some.size());
  return values.row(0) + (values.rowwise() - values.row(0)).colwise().mean();  // Exact for a constant column.
}

/// Column 0 is the constant. The products are in the lower triangle.
Matrix raw_products(const Regressors& regressors, const Vector& origins, const Rows& rows, std::size_t leading,
                    const Context& context) {
  const std::size_t columns = regressors.size() + 1;
  const auto padded = [](std::size_t count) { return (count + vector_rows - 1) / vector_rows * vector_rows; };
  // Columns that lie a power of two apart would fight for the same lines of the cache.
  const std::size_t stride = padded(std::min(block_rows, rows.count)) + 8;
  std::vector<double> memory(stride * (columns + tile_columns) + 8);
  const std::size_t to_line = (-reinterpret_cast<std::uintptr_t>(memory.data()) % 64) / sizeof(double);
  double* cells = memory.data() + to_line;
  std::vector<const double*> upcoming;
  Matrix sums = Matrix::Zero(columns + tile_columns, leading + tile_columns);
  for (std::size_t first = 0; first < rows.count; first += block_rows) {
    context.check_cancelled();
    const std::size_t count = std::min(block_rows, rows.count - first);
    for (std::size_t i = 0; i < count; ++i) cells[i] = rows.weights.empty() ? 1 : std::sqrt(rows.weight(first + i));
    for (std::size_t j = 1; j < columns; ++j) {
      double* column = cells + j * stride;
      read_values(regressors[j - 1], rows, first, origins[j - 1], {column, count});
      if (!rows.weights.empty()) std::transform(column, column + count, cells, column, std::multiplies());
    }
    for (std::size_t j = 0; count < block_rows && j < columns; ++j)
      std::fill(cells + j * stride + count, cells + j * stride + padded(count), 0);
    upcoming.clear();
    for (std::size_t j = 0; rows.listed == nullptr && first + 2 * block_rows <= rows.count && j < regressors.size();
         ++j) {
      if (!regressors[j].when) upcoming.push_back(&regressors[j].column.numbers()[rows[first + block_rows]]);
    }
    add_products({cells, stride, padded(count), columns, upcoming}, leading, sums.data(), sums.rows());
  }
  return sums.topLeftCorner(columns, leading);
}

}  // namespace

Matrix block_of(const Regressors& regressors, const Vector& origins, const Rows& rows, std::size_t first,
                std::size_t count) {
  Matrix block(count, regressors.size());
  for (std::size_t j = 0; j < regressors.size(); ++j)
    read_values(regressors[j], rows, first, origins[j], {block.col(j).data(), count});
  return block;
}

Moments cross_products(const Regressors& regressors, const Rows& rows, const Context& context, std::size_t trailing) {
  const std::size_t width = regressors.size();
  const std::size_t leading = width - trailing + 1;
  const Vector origins = near_means(regressors, rows);
  // The parts do not depend on the threads, so neither does the rounding.
  std::vector<Matrix> parts(
      std::clamp<std::size_t>(std::min(rows.count / (8 * block_rows), 20'000'000 / (leading * (width + 1))), 1, 32));
  context.parallel_for(parts.size(), [&](std::size_t part) {
    const std::size_t first = part * rows.count / parts.size();

    Rows some = rows;
    some.count = (part + 1) * rows.count / parts.size() - first;
    if (rows.listed != nullptr)
      some.listed += first;
    else
      some.offset += first;
    parts[part] = raw_products(regressors, origins, some, leading, context);
  });
  Matrix raw = Matrix::Zero(width + 1, width + 1);
  for (const Matrix& part : parts) raw.leftCols(leading) += part;
  if (!raw.allFinite()) throw Error("a column's numbers are too large to square; rescale it");
  const Vector shifts = raw.col(0).tail(width) / std::max(raw(0, 0), 1e-300);
  Moments moments{raw(0, 0), origins + shifts, raw.bottomRightCorner(width, width).selfadjointView<Eigen::Lower>()};
  moments.scatter.noalias() -= (moments.weight * shifts) * shifts.transpose();
  return moments;
}

void add(Moments& moments, const Moments& other) {
  if (moments.weight == 0) moments = {0, other.means, Matrix::Zero(other.means.size(), other.means.size())};
  const Vector shift = other.means - moments.means;
  const double share = other.weight / (moments.weight + other.weight);
  moments.scatter += other.scatter;
  moments.scatter.noalias() += (moments.weight * share * shift) * shift.transpose();
  moments.means += share * shift;
  moments.weight += other.weight;
}

Moments part_of(const Moments& moments, const Positions& positions) {
  return {moments.weight, moments.means(positions), moments.scatter(positions, positions)};
}

bool needs_sandwich(const Sample& sample) {
  return (sample.groups || sample.has_relative_weights) && sandwich_units(sample).first > 1;
}

std::pair<double, std::string> sandwich_units(const Sample& sample) {
  if (sample.groups) {
    const auto groups = static_cast<double>(count_units(sample));
    return {groups, fmt::format("The standard errors allow for the {} groups of {}.", groups, sample.groups->name())};
  }
  const std::span<const double> copies = sample.frequencies ? sample.frequencies->numbers() : std::span<const double>();
  return {copies.empty() ? static_cast<double>(sample.rows()) : std::reduce(copies.begin(), copies.end()),
          "The standard errors are design-based, for the weights."};
}

Matrix group_score_products(const Regressors& regressors, const Vector& origins, const Matrix& residuals,
                            const Sample& sample) {
  const Eigen::Index width = origins.size() + 1;
  Matrix by_group = Matrix::Zero(width * residuals.cols(), sample.groups ? sample.groups->level_count() + 1 : 0);
  Matrix products = Matrix::Zero(by_group.rows(), by_group.rows());
  Vector values = Vector::Ones(width);
  for (std::size_t first = 0; first < sample.rows(); first += block_rows) {
    const Matrix block =
        block_of(regressors, origins, Rows::all(sample), first, std::min(block_rows, sample.rows() - first));
    Matrix scores(by_group.rows(), block.rows());
    for (Eigen::Index i = 0; i < block.rows(); ++i) {
      const std::size_t row = first + i;
      values.tail(width - 1) = block.row(i);
      for (Eigen::Index output = 0; output < residuals.cols(); ++output)
        scores.col(i).segment(output * width, width) = sample.weight(row) * residuals(row, output) * values;
      if (sample.groups) by_group.col(sample.groups->codes()[row]) += scores.col(i);
      // Each of a row's copies has its share of the score.
      if (sample.frequencies) scores.col(i) /= std::sqrt((*sample.frequencies)[row]);
    }
    if (!sample.groups) products.noalias() += scores * scores.transpose();
  }
  return sample.groups ? Matrix(by_group * by_group.transpose()) : products;
}

}  // namespace assay::kit
