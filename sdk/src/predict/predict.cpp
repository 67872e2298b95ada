#include <algorithm>
#include <assay/predict.hpp>
#include <cmath>

#include "scores.hpp"

namespace assay {
namespace {

constexpr std::size_t block_rows = 4096;

/// Sets the probabilities from a row's outputs. Returns false when they rule out every class.
bool to_probabilities(const std::vector<Output>& outputs, const double* scores, std::span<double> probabilities) {
  std::ranges::fill(probabilities, 0);
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    if (const auto scored = outputs[i].scores) probabilities[*scored] = std::min(scores[i], 1e300);
  }
  const double highest = *std::ranges::max_element(probabilities);
  double total = 0;
  for (double& probability : probabilities) total += probability = std::exp(probability - highest);
  for (double& probability : probabilities) probability /= total;
  return !std::isnan(total);
}

struct FormPredictor {
  const Model& model;
  const Table& table;
  const Context& context;
  const Predictions& out;

  void operator()(const Tree& tree) const {
    const std::size_t classes = out.class_count;
    std::vector<double> values(tree.nodes.size());
    std::vector<double> probabilities(tree.nodes.size() * classes);
    for (std::size_t node = 0; node < tree.nodes.size(); ++node) {
      if (!tree.nodes[node].is_leaf()) continue;
      const std::vector<double> estimate = estimate_of(tree.nodes[node]);
      values[node] = classes == 0 ? estimate[0] : cheapest_class(estimate, model.costs);
      std::copy_n(estimate.begin(), classes, probabilities.data() + node * classes);
    }
    const Buffer<std::uint32_t> leaves = leaves_of(tree, table, context);
    context.parallel_blocks(table.rows, block_rows, [&](std::size_t begin, std::size_t end) {
      for (std::size_t row = begin; row < end; ++row) {
        const std::size_t leaf = leaves[row];
        out.values[row] = values[leaf];
        for (std::size_t i = 0; i < classes; ++i) out.probabilities[row * classes + i] = probabilities[leaf * classes + i];
        if (classes == 0 && tree.nodes[leaf].formula) out.values[row] = number_for(tree.nodes[leaf], table, row);
      }
    });
  }

  void operator()(const SumOfTerms& sum) const {
    const Scorer scorer(sum, table);
    context.parallel_blocks(table.rows, block_rows, [&](std::size_t begin, std::size_t end) {
      const std::vector<double> scores = scorer.scores(begin, end);
      if (out.class_count == 0) {
        std::ranges::copy(scores, &out.values[begin]);
        return;
      }
      for (std::size_t row = begin; row < end; ++row) {
        const std::span<double> probabilities = out.probabilities_of(row);
        if (!to_probabilities(sum.outputs, &scores[(row - begin) * sum.outputs.size()], probabilities)) {
          std::ranges::copy(estimate_of({.outcome = model.outcome}), probabilities.begin());
        }
        out.values[row] = cheapest_class(probabilities, model.costs);
      }
    });
  }
};

}  // namespace

Predictions predict(const Model& model, const Table& table, const Context& context) {
  const std::size_t classes = model.target->levels.size();
  Predictions predictions{Buffer<double>(table.rows), Buffer<double>(table.rows * classes), classes};
  std::visit(FormPredictor{model, align(model, table), context, predictions}, model.form);
  return predictions;
}

}  // namespace assay
