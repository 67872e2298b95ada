#include <algorithm>
#include <assay/error.hpp>
#include <assay/predict.hpp>
#include <cmath>
#include <numeric>

#include "predict/route.hpp"
#include "predict/rule_rows.hpp"
#include "predict/scores.hpp"

namespace assay {
namespace {

constexpr std::size_t block_rows = 4096;

/// Turns scores into probabilities. Returns false when they rule out every class.
bool softmax(std::span<double> scores) {
  const double highest = *std::ranges::max_element(scores);
  double total = 0;
  for (double& score : scores) total += score = std::exp(score - highest);
  for (double& score : scores) score /= total;
  return !std::isnan(total);
}

/// Each row's answer is its probabilities or its one number.
class FormPredictor {
 public:
  FormPredictor(const Model& model, const Table& table, const Context& context, const Predictions& out)
      : model_(model),
        table_(form_of(model) == Form::ensemble ? table : align(model, table)),
        context_(context),
        out_(out),
        width_(std::max<std::size_t>(1, out.class_count)),
        answers_(out.class_count == 0 ? out.values.data() : out.probabilities.data()) {}

  void operator()(const Tree& tree) const {
    const std::vector<double> estimates = leaf_estimates(tree);
    std::vector<double> values(tree.nodes.size());
    for (std::size_t node = 0; node < values.size(); ++node)
      values[node] = value_of({&estimates[node * width_], width_});
    const bool has_formulas =
        std::ranges::any_of(tree.nodes, [](const Node& node) { return node.formula.has_value(); });
    route_rows(tree, table_, context_, [&](std::size_t first, std::span<const std::uint32_t> leaves) {
      for (std::size_t row = first; const std::size_t leaf : leaves) {
        for (std::size_t i = 0; i < out_.class_count; ++i) answers_[row * width_ + i] = estimates[leaf * width_ + i];
        out_.values[row] = has_formulas ? number_for(tree.nodes[leaf], table_, row) : values[leaf];
        ++row;
      }
    });
  }

  void operator()(const SumOfTerms& sum) const {
    const Scorer scorer(sum, table_);
    const std::size_t outputs = sum.outputs.size();
    const std::vector<double> shares = estimate_of({.outcome = model_.outcome});
    in_blocks([&](std::size_t begin, std::size_t end) {
      const std::vector<double> scores = scorer.scores(begin, end);
      if (out_.class_count == 0)
        std::ranges::transform(scores, &answers_[begin], [&](double score) { return inverse_link(sum.link, score); });
      for (std::size_t row = begin; row < end && out_.class_count > 0; ++row) {
        std::ranges::fill(answer(row), 0);
        for (std::size_t i = 0; i < outputs; ++i) {
          if (const auto scored = sum.outputs[i].scores)
            answer(row)[*scored] = std::min(scores[(row - begin) * outputs + i], 1e300);
        }
        if (!softmax(answer(row))) std::ranges::copy(shares, answer(row).begin());
      }
      decide(begin, end);
    });
  }

  void operator()(const RuleSet& set) const {
    const RuleRows rows(set);
    in_blocks([&](std::size_t begin, std::size_t end) {
      for (std::size_t row = begin; row < end; ++row) std::ranges::copy(set.fallback, answer(row).begin());
      if (set.way == RuleSet::Way::ordered) {
        // The first rule that holds has the last word.
        rows.for_each(table_, begin, end, [&](std::size_t rule, std::size_t row) {
          std::ranges::copy(set.rules[rule].estimate, answer(row).begin());
        });
      } else {
        vote(set, rows, begin, end);
      }
      decide(begin, end);
    });
  }

  void operator()(const Ensemble& ensemble) const {
    using Way = Ensemble::Way;
    for (std::size_t i = 0; i < table_.rows * width_; ++i)
      answers_[i] = ensemble.offsets.empty() ? 0 : ensemble.offsets[i % width_];
    const double total = std::reduce(ensemble.weights.begin(), ensemble.weights.end());
    for (std::size_t member = 0; member < ensemble.members.size(); ++member) {
      const Predictions own = predict(ensemble.members[member], table_, context_);
      const double weight = ensemble.weights[member] / (ensemble.way == Way::average ? total : 1);
      const Buffer<double>& numbers = own.class_count == 0 ? own.values : own.probabilities;
      const bool takes_logs = ensemble.way == Way::sum && own.class_count > 0;
      if (ensemble.way == Way::votes) {
        for (std::size_t row = 0; row < table_.rows; ++row) answer(row)[static_cast<Code>(own.values[row])] += weight;
        continue;
      }
      for (std::size_t i = 0; i < numbers.size(); ++i)
        answers_[i] += weight * (takes_logs ? std::log(std::max(numbers[i], least_probability)) : numbers[i]);
    }
    if (ensemble.way == Way::average)
      decide(0, table_.rows);
    else
      decide_by_scores();
  }

  void operator()(const Forest& forest) const {
    if (!forest.starts.empty()) return add_boosted(forest);
    std::fill_n(answers_, table_.rows * width_, 0);
    const double share = 1 / static_cast<double>(forest.trees.size());
    for (const Tree& tree : forest.trees) {
      if (is_packed(tree)) {
        add_packed(tree, share);
        continue;
      }
      const std::vector<double> estimates = leaf_estimates(tree);
      route_rows(tree, table_, context_, [&](std::size_t first, std::span<const std::uint32_t> leaves) {
        for (double* sum = answer(first).data(); const std::size_t leaf : leaves) {
          for (std::size_t i = 0; i < width_; ++i) *sum++ += share * estimates[leaf * width_ + i];
        }
      });
    }
    decide(0, table_.rows);
  }

  void operator()(const Opaque& opaque) const {
    if (!opaque.predictor) throw Error("an opaque model predicts only with the plugin that trained it");
    Table table = table_;
    for (const Recipe& recipe : opaque.recipes) table = apply(recipe, table, context_);
    std::ranges::fill(out_.values, missing_number);
    std::ranges::fill(out_.probabilities, missing_number);
    opaque.predictor->predict(table, out_);
    for (std::size_t row = 0; row < table_.rows; ++row) {
      if (std::isnan(out_.values[row])) decide(row, row + 1);
      if (!is_sound(row))
        throw Error("the model gave no finite number, or no class with probabilities that sum to one");
    }
  }

 private:
  void in_blocks(const std::function<void(std::size_t, std::size_t)>& body) const {
    context_.parallel_blocks(table_.rows, block_rows, body);
  }
  std::span<double> answer(std::size_t row) const { return {answers_ + row * width_, width_}; }
  double value_of(std::span<const double> answer) const {
    return out_.class_count == 0 ? answer[0] : cheapest_class(answer, model_.costs);
  }

  void decide(std::size_t begin, std::size_t end) const {
    for (std::size_t row = begin; row < end; ++row) out_.values[row] = value_of(answer(row));
  }

  void decide_by_scores() const {
    in_blocks([&](std::size_t begin, std::size_t end) {
      for (std::size_t row = begin; row < end && out_.class_count > 0; ++row) softmax(answer(row));
      decide(begin, end);
    });
  }

  void add_boosted(const Forest& forest) const {
    const std::size_t first_output = width_ - forest.starts.size();
    for (std::size_t row = 0; row < table_.rows; ++row) {
      answer(row)[0] = 0;
      std::ranges::copy(forest.starts, &answer(row)[first_output]);
    }
    for (std::size_t i = 0; i < forest.trees.size(); ++i) {
      const Tree& tree = forest.trees[i];
      double* sums = answers_ + first_output + i % forest.starts.size();
      route_rows(tree, table_, context_, [&](std::size_t first, std::span<const std::uint32_t> leaves) {
        for (std::size_t at = 0; at < leaves.size(); ++at)
          sums[(first + at) * width_] += tree.nodes[leaves[at]].outcome.mean;
      });
    }
    decide_by_scores();
  }

  bool is_sound(std::size_t row) const {
    const double value = out_.values[row];
    if (out_.class_count == 0) return std::isfinite(value);
    const double total = std::accumulate(answer(row).begin(), answer(row).end(), 0.0);
    return std::abs(total - 1) < 1e-6 && std::ranges::min(answer(row)) >= 0 && value >= 0 &&
           value < static_cast<double>(width_);
  }

  void add_packed(const Tree& tree, double share) const {
    route_rows(tree, table_, context_, [&](std::size_t first, std::span<const std::uint32_t> leaves) {
      for (std::size_t i = 0; i < leaves.size(); ++i) {
        const Node& leaf = tree.nodes[leaves[i]];
        for (const auto& [c, weight] : leaf.packed) answer(first + i)[c] += share * (weight / leaf.outcome.weight);
      }
    });
  }

  std::vector<double> leaf_estimates(const Tree& tree) const {
    std::vector<double> estimates(tree.nodes.size() * width_);
    for (std::size_t node = 0; node < tree.nodes.size(); ++node) {
      if (tree.nodes[node].is_leaf()) std::ranges::copy(estimate_of(tree.nodes[node]), &estimates[node * width_]);
    }
    return estimates;
  }

  void vote(const RuleSet& set, const RuleRows& rows, std::size_t begin, std::size_t end) const {
    const bool scores = set.way == RuleSet::Way::scores && out_.class_count > 0;
    for (std::size_t i = begin * width_; scores && i < end * width_; ++i) answers_[i] = std::log(answers_[i]);
    rows.for_each(table_, begin, end, [&](std::size_t rule, std::size_t row) {
      answer(row)[set.rules[rule].then] += set.rules[rule].weight;
    });
    for (std::size_t row = begin; row < end && out_.class_count > 0; ++row) {
      if (scores && softmax(answer(row))) continue;
      const double total = std::accumulate(answer(row).begin(), answer(row).end(), 0.0);
      for (double& share : answer(row)) share /= total;
    }
  }

  const Model& model_;
  Table table_;
  const Context& context_;
  const Predictions& out_;
  std::size_t width_;
  double* answers_;
};

}  // namespace

std::vector<double> outputs_of(const SumOfTerms& sum, const Table& table) {
  return Scorer(sum, table).scores(0, table.rows);
}

Predictions predict(const Model& model, const Table& table, const Context& context) {
  Predictions predictions(table.rows, model.target->levels.size());
  std::visit(FormPredictor(model, table, context, predictions), model.form);
  return predictions;
}

}  // namespace assay
