#include <algorithm>
#include <assay/kit/folds.hpp>
#include <assay/kit/pruning.hpp>
#include <assay/plugin.hpp>
#include <assay/text.hpp>
#include <cmath>

#include "weakest_links.hpp"

namespace {

using namespace assay;
constexpr double nearly = 1 + 1e-9;  // Prices that are equal may be computed in different ways.

std::vector<double> risks_per_row(const Model& model, const Sample& sample, const RowSet& rows,
                                  const Context& context) {
  std::vector<double> risks = kit::training_losses(model, sample, rows, context);
  for (double& loss : risks) loss /= model.outcome.weight;
  return risks;
}

/// The prices at which the best subtree changes, from 0 up.
std::vector<double> distinct_prices(std::vector<double> prices) {
  prices.push_back(0);
  std::ranges::sort(prices, std::greater());
  prices.erase(std::unique(prices.begin(), prices.end(), [](double a, double b) { return a <= b * nearly; }),
               prices.end());
  std::ranges::reverse(prices);
  return prices;
}

/// The loss per held-out row of trees that are grown without those rows and pruned as each subtree is.
std::vector<double> cross_validated(const std::vector<double>& prices, const std::vector<Split>& folds,
                                    const Sample& sample, const Refit& refit, const Context& context) {
  std::vector<double> typical(prices.size(), infinity);
  for (std::size_t i = 0; i + 1 < prices.size(); ++i) typical[i] = std::sqrt(prices[i] * prices[i + 1]);
  std::vector<std::vector<double>> losses(folds.size());
  context.parallel_for(folds.size(), [&](std::size_t fold) {
    const RowSet training = kit::training_rows(folds[fold], sample.rows());
    const Model model = refit(training);
    const Tree& tree = std::get<Tree>(model.form);
    const auto collapse = collapse_prices(tree, risks_per_row(model, sample, training, context));
    const auto held_out = kit::node_losses(model, sample.take(RowSet(folds[fold].test), context), context);
    losses[fold] = sums_over_leaves(tree, collapse, held_out, typical);
  });
  double weight = 0;
  for (const Split& fold : folds) weight += outcome_of(sample, fold.test).weight;
  std::vector<double> errors(prices.size());
  for (const auto& of_fold : losses) {
    for (std::size_t i = 0; i < errors.size(); ++i) errors[i] += of_fold[i] / weight;
  }
  return errors;
}

/// The last, and so the smallest, of the subtrees with the least error.
std::size_t least_error(const std::vector<double>& errors) {
  const double least = std::ranges::min(errors) + 1e-12 * errors.back();
  std::size_t chosen = errors.size() - 1;
  while (errors[chosen] > least) --chosen;
  return chosen;
}

class CostComplexity final : public Pruner {
 public:
  static Description describe() {
    return {.name = "cost-complexity",
            .summary = "Keeps the subtree with the least risk plus a price for each leaf (Breiman and others).",
            .takes = {Form::tree},
            .parameters = {number("alpha", {},
                                  "The price of a leaf, as risk per row. By default, the one with the least "
                                  "error in an inner cross-validation.")
                               .also_called({"ccp_alpha"})
                               .at_least(0),
                           integer("folds", 10, "The folds of that cross-validation.").between(2, 1000)}};
  }
  explicit CostComplexity(const Parameters& parameters)
      : alpha_(parameters.optional_number("alpha")), folds_(parameters.count("folds")) {}

  Model prune(Model model, const Sample& sample, const Refit& refit, Context& context) const override {
    Tree& tree = std::get<Tree>(model.form);
    const std::vector<double> risks = risks_per_row(model, sample, RowSet::all_but({}, sample.rows()), context);
    const std::vector<double> collapse = collapse_prices(tree, risks);
    const std::vector<double> prices = distinct_prices(collapse);
    std::vector<double> errors;
    if (!alpha_ && prices.size() > 1) {
      const std::vector<Split> folds = kit::cross_validation(sample, folds_, context.random());
      if (!folds.empty()) errors = cross_validated(prices, folds, sample, refit, context);
    }
    const double alpha = errors.empty() ? alpha_.value_or(0) : prices[least_error(errors)];

    const auto leaves = sums_over_leaves(tree, collapse, std::vector<double>(risks.size(), 1), prices);
    const auto path_risks = sums_over_leaves(tree, collapse, risks, prices);
    Summary path{"Cost-complexity path", {"leaves", "alpha", "training risk"}};
    path.chart = {.kind = Chart::Kind::lines, .y = "risk per row", .first_series = 2, .is_log_x = true};
    if (!errors.empty()) path.header.emplace_back("cross-validated risk");
    for (std::size_t i = prices.size(); i-- > 0;) {
      path.rows.push_back({leaves[i], prices[i], path_risks[i] > 1e-12 * risks[0] ? path_risks[i] : 0});
      if (!errors.empty()) path.rows.back().emplace_back(errors[i]);
    }
    model.summaries.push_back(std::move(path));
    if (!errors.empty()) model.notes.push_back("Cross-validation chose alpha = " + rounded_text(alpha) + ".");
    kit::cut_where(tree, [&](std::size_t node) { return collapse[node] <= alpha * nearly; });
    kit::smooth(tree, sample.costs);
    return model;
  }

 private:
  std::optional<double> alpha_;
  std::size_t folds_;
};

}  // namespace

ASSAY_PLUGIN(CostComplexity)
