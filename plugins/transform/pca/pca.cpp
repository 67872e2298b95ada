#include <Eigen/Eigenvalues>
#include <algorithm>
#include <assay/kit/scaling.hpp>
#include <assay/plugin.hpp>

namespace {

using namespace assay;

constexpr std::size_t most_columns = 3000;
constexpr double usual_variance = 0.95;
constexpr int loading_digits = 6;

struct Input {
  std::size_t position;
  kit::Scaling scaling;
};

/// Its lower half, up to a factor.
Eigen::MatrixXd correlations(const std::vector<Input>& inputs, const Sample& sample, const Context& context) {
  constexpr std::size_t block_rows = 1024;
  Eigen::MatrixXd sums = Eigen::MatrixXd::Zero(std::ssize(inputs), std::ssize(inputs));
  for (std::size_t first = 0; first < sample.rows(); first += block_rows) {
    context.check_cancelled();
    Eigen::MatrixXd block(std::min(block_rows, sample.rows() - first), inputs.size());
    for (Eigen::Index j = 0; j < block.cols(); ++j) {
      for (Eigen::Index i = 0; i < block.rows(); ++i)
        block(i, j) =
            std::sqrt(sample.weight(first + i)) * inputs[j].scaling(sample.inputs[inputs[j].position][first + i]);
    }
    sums.selfadjointView<Eigen::Lower>().rankUpdate(block.transpose());
  }
  return sums;
}

/// The largest loading is positive, and a missing cell counts as the mean.
Expression component(const Eigen::VectorXd& loadings, const std::vector<Input>& inputs) {
  const double sign = loadings.maxCoeff() >= -loadings.minCoeff() ? 1 : -1;
  Expression sum = call(Operation::add, {});
  for (Eigen::Index j = 0; j < loadings.size(); ++j) {
    const auto& [position, scaling] = inputs[j];
    const Expression centred = call(Operation::coalesce, {column_at(position) - constant(scaling.mean), constant(0)});
    sum.arguments.push_back(constant(rounded(sign * loadings[j] / scaling.deviation, loading_digits)) * centred);
  }
  return sum;
}

class Pca final : public Transform {
 public:
  static Description describe() {
    return {
        .name = "pca",
        .summary = "Replaces numeric columns by the principal components of their correlations, PC1, PC2 and so on.",
        .parameters = {integer("components", {}, "How many. By default, enough for 95% of the variance.")
                           .at_least(1)
                           .also_called({"n_components"}),
                       parameter("columns", Parameter::Type::columns,
                                 "The columns to replace. By default, every numeric one.")},
        .adds_columns = true};
  }
  explicit Pca(const Parameters& parameters)
      : components_(parameters.optional_number("components")), columns_(parameters["columns"]) {}

  Recipe fit(const Sample& sample, Context& context) const override {
    const std::vector<std::size_t> chosen = chosen_inputs(sample, columns_, Type::numeric);
    if (chosen.size() > most_columns) throw Error("it takes at most 3,000 columns; put `select` before it");
    Recipe recipe;
    std::vector<Input> inputs;
    for (std::size_t input = 0; input < sample.inputs.width(); ++input) {
      if (!std::ranges::binary_search(chosen, input))
        recipe.columns.emplace_back(Keep{input});
      else if (const kit::Scaling scaling(sample.inputs[input], sample); scaling.deviation > 0)
        inputs.push_back({input, scaling});
    }
    if (inputs.empty()) return recipe;
    const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> solver(correlations(inputs, sample, context));
    double explained = 0;
    for (std::size_t made = 0; made < inputs.size() && (components_ ? made < *components_ : explained < usual_variance);
         ++made) {
      const auto next = static_cast<Eigen::Index>(inputs.size() - 1 - made);
      put(recipe, sample, {"PC" + std::to_string(made + 1), component(solver.eigenvectors().col(next), inputs)});
      explained += solver.eigenvalues()[next] / solver.eigenvalues().sum();
    }
    return recipe;
  }

 private:
  std::optional<double> components_;
  Value columns_;
};

}  // namespace

ASSAY_PLUGIN(Pca)
