// The pruners that only choose a subtree or change its answers.
#include <assay/kit/folds.hpp>
#include <assay/kit/pruning.hpp>
#include <assay/plugin.hpp>

namespace {

using namespace assay;

class ReducedError final : public Pruner {
 public:
  static Description describe() {
    return {.name = "reduced-error",
            .summary = "Grows the tree again without some rows, and keeps the subtree that does best on those.",
            .takes = {Form::tree},
            .parameters = {number("holdout", 0.3, "The share of the rows to prune on.").strictly_between(0, 1)}};
  }
  explicit ReducedError(const Parameters& parameters) : share_(parameters.number("holdout")) {}

  Model prune(Model model, const Sample& sample, const Refit& refit, Context& context) const override {
    if (size_of(model) == 1 || kit::count_units(sample) < 2) return model;
    const RowSet held(kit::hold_out(sample, share_, context.random()));
    const Sample test = sample.take(held, context);
    Model pruned = refit(RowSet::all_but(held.rows(), sample.rows()));
    Tree& tree = std::get<Tree>(pruned.form);
    kit::cut_to_least_loss(tree, kit::node_losses(pruned, test, context));
    if (size_of(pruned) > size_of(model))
      kit::cut_to_leaves(tree, kit::node_losses(pruned, test, context), size_of(model));
    kit::recount(pruned, sample, context);
    kit::smooth(std::get<Tree>(pruned.form), sample.costs);
    return pruned;
  }

 private:
  double share_;
};

class MaxLeaves final : public Pruner {
 public:
  static Description describe() {
    return {
        .name = "max-leaves",
        .summary = "Keeps the subtree that does best on the training rows among those with so many leaves or fewer.",
        .takes = {Form::tree},
        .parameters = {integer("leaves", 10, "The most leaves.").at_least(1)}};
  }
  explicit MaxLeaves(const Parameters& parameters) : leaves_(parameters.count("leaves")) {}

  Model prune(Model model, const Sample& sample, const Refit& /*refit*/, Context& context) const override {
    if (size_of(model) > leaves_)
      kit::cut_to_leaves(std::get<Tree>(model.form),
                         kit::training_losses(model, sample, RowSet::all_but({}, sample.rows()), context), leaves_);
    kit::smooth(std::get<Tree>(model.form), model.costs);
    return model;
  }

 private:
  std::size_t leaves_;
};

class Shrink final : public Pruner {
 public:
  static Description describe() {
    return {.name = "shrink",
            .summary = "Keeps the tree, and pulls each node's answer towards its ancestors' (hierarchical shrinkage).",
            .takes = {Form::tree},
            .parameters = {
                number("strength", 10, "A split of a node with so many rows keeps half of its effect.").at_least(0)}};
  }
  explicit Shrink(const Parameters& parameters) : strength_(parameters.number("strength")) {}

  Model prune(Model model, const Sample& /*sample*/, const Refit& /*refit*/, Context& /*context*/) const override {
    Tree& tree = std::get<Tree>(model.form);
    if (tree.nodes[0].formula) throw Error("it cannot shrink formulas; `m5` smooths those");
    kit::shrink(tree, strength_);
    return model;
  }

 private:
  double strength_;
};

}  // namespace

ASSAY_PLUGIN(ReducedError, MaxLeaves, Shrink)
