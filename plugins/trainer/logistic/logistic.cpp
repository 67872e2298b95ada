#include <fmt/format.h>

#include <assay/kit/folds.hpp>
#include <assay/kit/tabulate.hpp>
#include <assay/plugin.hpp>
#include <assay/util/statistics.hpp>
#include <cmath>

#include "likelihood.hpp"

namespace {

using namespace assay;
using kit::Matrix;
using kit::Vector;

/// As a prior: a standardised coefficient has a standard deviation of 2.5.
constexpr double weak_ridge = 0.16;
constexpr Eigen::Index most_with_errors = 2500;

constexpr int most_turns = 60;

enum class Ending : std::uint8_t {
  converged,
  separated,  ///< The coefficients run off while the loss hardly falls.
  stalled,    ///< No step lowers the loss any more, or the turns ran out.
};

/// Newton's method with step halving.
Ending minimise(const Likelihood& likelihood, const Vector& scales, Likelihood::Point& point) {
  int running_off = 0;
  for (int turn = 0; turn < most_turns && running_off < 2; ++turn) {
    const Matrix step = likelihood.newton_step(point);
    const double expected = step.cwiseProduct(point.gradient).sum();
    const double reach = (scales.asDiagonal() * step).cwiseAbs().maxCoeff();
    running_off = expected < 1e-2 && reach > 0.1 && likelihood.penalties.isZero() ? running_off + 1 : 0;
    Likelihood::Point next = likelihood.at(point.coefficients - step);
    for (double share = 0.5; !(next.loss <= point.loss * (1 + 1e-12)); share /= 2) {
      if (share < 1e-9)
        return running_off > 0 ? Ending::separated : (expected < 1e-6 ? Ending::converged : Ending::stalled);
      next = likelihood.at(point.coefficients - share * step);
    }
    point = std::move(next);
    if (expected < 1e-10 && running_off == 0) return Ending::converged;
  }
  return running_off > 0 ? Ending::separated : Ending::stalled;
}

class LogisticFit {
 public:
  LogisticFit(const Sample& sample, double ridge, const Context& context)
      : sample_(sample), sizes_(outcome_of(sample).classes), design_(kit::design_of(sample, {.in_order = ridge == 0})) {
    model_.notes = design_.notes;
    moments_ = kit::cross_products(design_.regressors, kit::Rows::all(sample), context);
    if (ridge == 0) {
      const kit::Positions kept = kit::factor_in_order(moments_.scatter).kept;
      std::ranges::move(kit::note_dependent(design_.regressors, kept, sample), std::back_inserter(model_.notes));
      kit::keep_regressors(design_, kept);
      moments_ = kit::part_of(moments_, kept);
    }
    baseline_ = sizes_.size() == 2 && sizes_[1 - sample.positive] > 0
                    ? 1 - sample.positive
                    : std::ranges::find_if(sizes_, [](double size) { return size > 0; }) - sizes_.begin();
    for (Code c = 0; c < sizes_.size(); ++c) {
      if (c != baseline_ && sizes_[c] > 0) modelled_.push_back(c);
    }
    coefficients_ = Matrix::Zero(moments_.means.size() + 1, modelled_.size());
    if (!modelled_.empty()) estimate(ridge, context);
  }

  /// A class without rows is ruled out.
  Model finish() && {
    std::vector<Output> outputs;
    const std::vector<std::string>& names = sample_.target.variable().levels;
    for (const Code c : modelled_) outputs.push_back({names[c], c});
    for (Code c = 0; c < sizes_.size(); ++c) {
      if (sizes_[c] == 0) outputs.push_back({names[c], c});
    }
    Matrix all = Matrix::Zero(coefficients_.rows(), outputs.size());
    all.row(0).setConstant(-infinity);
    all.leftCols(modelled_.size()) = coefficients_;
    if (errors_.size() > 0) errors_.conservativeResizeLike(Matrix::Constant(all.rows(), all.cols(), missing_number));
    SumOfTerms sum = kit::sum_of(design_, moments_.means, all, errors_, std::move(outputs));
    sum.meaning = SumOfTerms::Meaning::log_odds;
    model_.form = std::move(sum);
    model_.notes.insert(model_.notes.begin(), fmt::format("The odds are those of a class against {} = {}.",
                                                          sample_.target.name(), names[baseline_]));
    return std::move(model_);
  }

 private:
  /// A rare category's indicator hardly varies, so all indicators count as if half the rows had them.
  Vector scales() const {
    Vector scales = Vector::Zero(coefficients_.rows());
    for (std::size_t j = 0; j < design_.regressors.size(); ++j)
      scales[j + 1] = design_.regressors[j].when ? 0.5 : std::sqrt(moments_.scatter(j, j) / moments_.weight);
    return scales;
  }

  void estimate(double ridge, const Context& context) {
    Likelihood likelihood(sample_, design_.regressors, moments_.means, modelled_, context);
    likelihood.penalties = ridge * scales().cwiseAbs2();
    for (std::size_t i = 0; i < modelled_.size(); ++i)
      coefficients_(0, i) = std::log(sizes_[modelled_[i]] / sizes_[baseline_]);
    Likelihood::Point point = likelihood.at(coefficients_);
    const double null_deviance = point.deviance;
    Ending ending = minimise(likelihood, scales(), point);
    if (ending != Ending::converged && ridge == 0) {
      model_.notes.emplace_back(ending == Ending::separated
                                    ? "Some rows are perfectly separated, so the best coefficients would be infinite. "
                                      "A weak ridge penalty keeps "
                                      "them finite, and the intervals are approximate."
                                    : "Without a penalty the fit did not converge, as happens with nearly dependent "
                                      "inputs or extreme values. It has a weak "
                                      "ridge penalty, and the intervals are approximate.");
      likelihood.penalties = weak_ridge * scales().cwiseAbs2();
      point = likelihood.at(coefficients_);
      ending = minimise(likelihood, scales(), point);
    }
    if (ending != Ending::converged) {
      context.notice("the fit did not converge, so the coefficients are not the best ones; raise \"ridge\"");
      model_.notes.emplace_back("The fit did not converge, so these coefficients are not the best ones.");
    }
    coefficients_ = point.coefficients;
    coefficients_.row(0) -= moments_.means.transpose() * coefficients_.bottomRows(moments_.means.size());
    if (ridge > 0 || coefficients_.size() > most_with_errors)
      model_.notes.emplace_back("With a ridge penalty or over 2,500 coefficients there are no standard errors.");
    else
      find_errors(likelihood, point);
    const auto terms = static_cast<double>(coefficients_.size());
    const double degrees_of_freedom = terms - static_cast<double>(modelled_.size());
    model_.summaries.push_back(
        {"Fit",
         {"deviance", "null deviance", "AIC", "McFadden's R²", "chi-square", "freedom", "p"},
         {{point.deviance, null_deviance, point.deviance + 2 * terms, 1 - point.deviance / null_deviance,
           null_deviance - point.deviance, degrees_of_freedom,
           kit::needs_sandwich(sample_) ? missing_number
                                        : chi_square_p(null_deviance - point.deviance, degrees_of_freedom)}}});
  }

  void find_errors(const Likelihood& likelihood, const Likelihood::Point& point) {
    const kit::Factored factored = kit::factor_in_order(likelihood.hessian(point), 0);
    if (std::ssize(factored.kept) < coefficients_.size()) return;
    Matrix covariance = factored.inverse();
    if (kit::needs_sandwich(sample_)) {
      const auto [units, note] = kit::sandwich_units(sample_);
      covariance = units / (units - 1) * covariance *
                   kit::group_score_products(design_.regressors, moments_.means, likelihood.residuals(point), sample_) *
                   covariance;
      model_.notes.push_back(note);
    }
    const Eigen::Index width = coefficients_.rows();
    errors_ = covariance.diagonal().cwiseSqrt().reshaped(width, coefficients_.cols());
    Vector at_zero(width);
    at_zero << 1, -moments_.means;
    for (Eigen::Index c = 0; c < errors_.cols(); ++c)
      errors_(0, c) = std::sqrt(at_zero.dot(covariance.block(c * width, c * width, width, width) * at_zero));
  }

  const Sample& sample_;
  std::vector<double> sizes_;
  kit::Design design_;
  kit::Moments moments_;
  std::size_t baseline_ = 0;
  std::vector<Code> modelled_;
  Matrix coefficients_;
  Matrix errors_;
  Model model_;
};

class Logistic final : public Trainer {
 public:
  static Description describe() {
    return {.name = "logistic",
            .summary = "Logistic regression for two or more classes, with odds ratios and their intervals.",
            .tasks = {Task::classification},
            .inputs = {.missing = false},
            .gives = Form::terms,
            .parameters =
                {number("ridge", 0, "The penalty on the squared coefficients of the standardised inputs.").at_least(0)},
            .roles = {Role::example},
            .aliases = {{"glm", "[logistic]"}, {"LogisticRegression", "[logistic]"}}};
  }
  explicit Logistic(const Parameters& parameters) : ridge_(parameters.number("ridge")) {}

  Model train(const Sample& sample, Context& context) const override {
    Model model = LogisticFit(sample, ridge_, context).finish();
    kit::count_rows(std::get<SumOfTerms>(model.form), sample, context);
    return model;
  }

 private:
  double ridge_;
};

}  // namespace

ASSAY_PLUGIN(Logistic)
