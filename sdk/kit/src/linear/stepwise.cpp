#include <algorithm>
#include <assay/kit/linear.hpp>
#include <assay/util/statistics.hpp>

namespace assay::kit {
namespace {

/// Gauss and Jordan's step, with which a column enters or, once in, leaves. The diagonal then has what the chosen
/// columns leave of each other column, and for a chosen one minus the inverse of what the rest leave of it.
void sweep(Matrix& matrix, Eigen::Index j) {
  const double pivot = matrix(j, j);
  const Vector column = matrix.col(j);
  matrix.noalias() -= (column / pivot) * column.transpose();
  matrix.col(j) = column / std::abs(pivot);
  matrix.row(j) = column / std::abs(pivot);
  matrix(j, j) = -1 / pivot;
}

class Selection {
 public:
  explicit Selection(Stepwise::Problem problem)
      : problem_(std::move(problem)),
        sizes_(problem_.total.diagonal()),
        within_sizes_(problem_.within.diagonal()),
        is_in_(sizes_.size()) {}

  /// The factor by which the column lowers Wilks' lambda.
  double ratio(std::size_t j) const {
    return is_in_[j] ? problem_.total(j, j) / problem_.within(j, j) : problem_.within(j, j) / problem_.total(j, j);
  }
  double degrees_of_freedom(std::size_t j) const { return problem_.degrees_of_freedom - count_ + (is_in_[j] ? 1 : 0); }
  double f(std::size_t j) const {
    return std::max(0.0, 1 / ratio(j) - 1) * degrees_of_freedom(j) / problem_.hypothesis;
  }
  double p(std::size_t j) const { return f_test_p(f(j), problem_.hypothesis, degrees_of_freedom(j)); }
  double lambda() const { return lambda_; }

  void toggle(std::size_t j) {
    lambda_ *= is_in_[j] ? 1 / ratio(j) : ratio(j);
    count_ += is_in_[j] ? -1 : 1;
    is_in_[j] = !is_in_[j];
    sweep(problem_.total, j);
    sweep(problem_.within, j);
  }

  /// The strongest that could enter, or the weakest that is in. The earlier wins ties.
  std::optional<std::size_t> next(bool entering) const {
    std::optional<std::size_t> best;
    for (std::size_t j = 0; j < is_in_.size(); ++j) {
      if (is_in_[j] == entering || (entering && !may_enter(j))) continue;
      if (!best || (entering ? ratio(j) < ratio(*best) * (1 - 1e-10) : ratio(j) >= ratio(*best) * (1 - 1e-10)))
        best = j;
    }
    return best;
  }

  Positions chosen() const {
    Positions positions;
    for (std::size_t j = 0; j < is_in_.size(); ++j) {
      if (is_in_[j]) positions.push_back(j);
    }
    return positions;
  }

 private:
  bool may_enter(std::size_t j) const {
    return degrees_of_freedom(j) >= 1 && problem_.total(j, j) > 1e-9 * sizes_[j] &&
           problem_.within(j, j) > 1e-12 * within_sizes_[j];
  }

  Stepwise::Problem problem_;
  Vector sizes_;
  Vector within_sizes_;
  std::vector<bool> is_in_;
  double count_ = 0;
  double lambda_ = 1;
};

}  // namespace

std::vector<Parameter> Stepwise::parameters(std::vector<Parameter> own) {
  own.push_back(choice("selection", {"none", "forward", "backward"}, "Choose the terms stepwise."));
  own.push_back(
      number("p-enter", 0.05, "Forward: a term enters while the p of its partial F is below this.").between(0, 1));
  own.push_back(number("f-remove", 4, "Backward: a term leaves while its partial F is below this.").at_least(0));
  return own;
}

Stepwise::Stepwise(const Parameters& parameters)
    : way_(parameters.text("selection")),
      p_enter_(parameters.number("p-enter")),
      f_remove_(parameters.number("f-remove")) {}

Positions Stepwise::select(Problem problem, Model& model, const Context& context) const {
  const Regressors& regressors = problem.regressors;
  const bool is_regression = model.task() == Task::regression;
  Selection selection(std::move(problem));
  for (std::size_t j = 0; !is_forward() && j < regressors.size(); ++j) selection.toggle(j);
  Summary steps{is_forward() ? "Steps of the forward selection" : "Steps of the backward selection",
                {is_forward() ? "entered" : "removed", "F", "p", is_regression ? "R²" : "Wilks' lambda"}};
  while (const auto j = selection.next(is_forward())) {
    context.check_cancelled();
    if (is_forward() ? !(selection.p(*j) < p_enter_) : !(selection.f(*j) < f_remove_)) break;
    steps.rows.push_back({regressors[*j].name(), selection.f(*j), selection.p(*j)});
    selection.toggle(*j);
    steps.rows.back().emplace_back(is_regression ? 1 - selection.lambda() : selection.lambda());
  }
  model.summaries.push_back(std::move(steps));
  model.notes.emplace_back("The selection looked at the target, so these p-values are optimistic.");
  return selection.chosen();
}

}  // namespace assay::kit
