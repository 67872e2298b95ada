#include <assay/kit/pruning.hpp>
#include <assay/plugin.hpp>

using namespace assay;

class MyPlugin final : public Pruner {
 public:
  static Description describe() {
    return {.name = "my-plugin",
            .summary = "Makes a leaf of every small node.",
            .takes = {Form::tree},
            .parameters = {integer("min-rows", 20, "The fewest rows in a node that is split.").at_least(1)}};
  }
  explicit MyPlugin(const Parameters& parameters) : min_rows_(parameters.number("min-rows")) {}

  Model prune(Model model, const Sample& /*sample*/, const Refit& /*refit*/, Context& /*context*/) const override {
    Tree& tree = std::get<Tree>(model.form);
    kit::cut_where(tree, [&](std::size_t node) { return tree.nodes[node].outcome.weight < min_rows_; });
    return model;
  }

 private:
  double min_rows_;
};

ASSAY_PLUGIN(MyPlugin)
