#include <algorithm>
#include <assay/kit/pruning.hpp>
#include <assay/kit/regression.hpp>
#include <assay/plugin.hpp>

#include "line_splits.hpp"

namespace {

using namespace assay;

constexpr std::size_t most_terms = 400;

SumOfTerms formula_of(kit::Design design, const kit::Moments& moments, const std::string& target) {
  const kit::LeastSquares fit = kit::ridge_regression(moments, kit::node_ridge);
  kit::keep_regressors(design, fit.kept);
  return kit::sum_of(design, moments.means(fit.kept), fit.coefficients, {}, {{target}});
}

class ModelTree final : public Trainer {
 public:
  static Description describe() {
    return {.name = "model-tree",
            .summary =
                "Grows a tree with a linear formula in every node, split where one line stops fitting. Follow it with "
                "`m5`.",
            .tasks = {Task::regression},
            .inputs = {.missing = false},
            .gives = Form::tree,
            .parameters = kit::limit_parameters(
                {}, {number("extrapolation", 0.25,
                            "How far a leaf's answers may leave the range of its targets, as a share of that range.")
                         .at_least(0)}),
            .roles = {Role::example},
            .aliases = {{"M5P", "[model-tree, m5]"}, {"Cubist", "[model-tree, m5]"}}};
  }
  explicit ModelTree(const Parameters& parameters)
      : limits_(kit::limits_from(parameters)),
        has_min_leaf_(parameters.has("min-leaf")),
        extrapolation_(parameters.number("extrapolation")) {}

  Model train(const Sample& sample, Context& context) const override {
    Model line = kit::regress(sample, {}, context);
    const kit::Design design = kit::design_of(sample);
    kit::Regressors columns = design.regressors;
    columns.push_back({sample.target});
    kit::Limits limits = limits_;
    if (!has_min_leaf_) limits.min_leaf = 2 * static_cast<double>(columns.size()) + 2;
    if (columns.size() > most_terms && limits.max_depth > 0)
      throw Error("the formulas would have over 400 terms; put `select` or `merge-rare` before it");
    Tree tree = kit::grow(sample, LineSplits(columns, limits.min_leaf, context), limits, context);
    kit::visit_moments(tree, sample.inputs, sample, columns, context,
                       [&](std::size_t node, const kit::NodeMoments& found) {
                         const double margin = extrapolation_ * (found.most - found.least);
                         tree.nodes[node].formula = {formula_of(design, found.moments, sample.target.name()),
                                                     found.least - margin, found.most + margin};
                       });
    tree.nodes[0].formula = {std::get<SumOfTerms>(std::move(line.form))};
    if (tree.nodes.size() > 1) return {std::move(tree)};
    line.form = std::move(tree);
    return line;
  }

 private:
  kit::Limits limits_;
  bool has_min_leaf_;
  double extrapolation_;
};

}  // namespace

ASSAY_PLUGIN(ModelTree)
