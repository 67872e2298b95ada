#include <fmt/format.h>

#include <assay/kit/folds.hpp>
#include <assay/kit/regression.hpp>
#include <assay/util/statistics.hpp>
#include <cmath>
#include <numeric>

namespace assay::kit {
namespace {

class Regressing {
 public:
  Regressing(const Sample& sample, const Regression& options)
      : sample_(sample),
        options_(options),
        design_(design_of(
            sample, {options.intercept, options.ridge == 0 && !(options.stepwise && options.stepwise->is_forward())})) {
    model_.target = sample.target.shared_variable();
    model_.notes = design_.notes;
  }

  Model run(const Context& context) && {
    moments_ = cross_products(with_response(), Rows::all(sample_), context);
    if (options_.stepwise) select(context);
    const LeastSquares fit = options_.ridge > 0
                                 ? ridge_regression(moments_, options_.ridge, options_.intercept)
                                 : least_squares(with_response(), moments_, Rows::all(sample_), options_.intercept);
    keep_independent(fit.kept);
    const double degrees_of_freedom = observations() - static_cast<double>(fit.kept.size()) - constants();
    const bool has_tests = options_.ridge == 0 && degrees_of_freedom > 0;
    const bool robust = has_tests && needs_sandwich(sample_);
    const Matrix covariance =
        robust ? robust_covariance(fit, degrees_of_freedom) : fit.inverse * (fit.residual_squares / degrees_of_freedom);
    SumOfTerms sum =
        sum_of(design_, moments_.means, fit.coefficients,
               has_tests ? Matrix(covariance.diagonal().cwiseSqrt()) : Matrix(), {{sample_.target.name()}});
    sum.intercept.is_baseline = !options_.intercept;
    if (has_tests)
      sum.degrees_of_freedom =
          robust && sample_.groups ? static_cast<double>(count_units(sample_) - 1) : degrees_of_freedom;
    if (options_.ridge > 0)
      model_.notes.emplace_back("A ridge penalty biases the coefficients, so they have no standard errors.");
    if (degrees_of_freedom <= 0 && options_.ridge == 0)
      model_.notes.emplace_back("There are as many terms as rows, so the fit is exact and nothing can be tested.");
    model_.summaries.insert(
        model_.summaries.begin(),
        goodness(fit, covariance, has_tests ? degrees_of_freedom : missing_number, sum.degrees_of_freedom));
    model_.form = std::move(sum);
    return std::move(model_);
  }

 private:
  double constants() const { return options_.intercept ? 1 : 0; }

  double observations() const {
    if (!sample_.has_relative_weights) return moments_.weight;
    Sample rows = sample_;
    rows.groups.reset();
    return sandwich_units(rows).first;
  }

  Regressors with_response() const {
    Regressors columns = design_.regressors;
    columns.push_back({sample_.target});
    return columns;
  }

  Matrix products() const {
    return moments_.scatter + (1 - constants()) * moments_.weight * moments_.means * moments_.means.transpose();
  }

  void keep(Positions positions) {
    const std::size_t response = design_.regressors.size();
    keep_regressors(design_, positions);
    positions.push_back(response);
    moments_ = part_of(moments_, positions);
  }

  void keep_independent(const Positions& positions) {
    std::ranges::move(note_dependent(design_.regressors, positions, sample_), std::back_inserter(model_.notes));
    keep(positions);
  }

  void select(const Context& context) {
    const double degrees_of_freedom = moments_.weight - constants() - 1;
    Eigen::Index width = moments_.means.size() - 1;
    if (!options_.stepwise->is_forward())
      keep_independent(factor_in_order(products().topLeftCorner(width, width), 1e-9,
                                       static_cast<std::size_t>(std::max(degrees_of_freedom, 0.0)))
                           .kept);
    width = moments_.means.size() - 1;
    const Matrix all = products();
    const Vector with_target = all.col(width).head(width);
    // The trace of noise keeps an exact fit from making the matrix singular.
    const Matrix within = all.topLeftCorner(width, width) -
                          with_target * with_target.transpose() / (all(width, width) * (1 + 1e-10) + 1e-300);
    keep(options_.stepwise->select({design_.regressors, all.topLeftCorner(width, width), within, degrees_of_freedom},
                                   model_, context));
  }

  /// Liang and Zeger's sandwich, with the small-sample factor that Stata uses for groups, and R's survey package for
  /// weights.
  Matrix robust_covariance(const LeastSquares& fit, double degrees_of_freedom) {
    const Vector zeros = Vector::Zero(design_.regressors.size());
    Vector residuals =
        Eigen::Map<const Vector>(sample_.target.numbers().data(), sample_.rows()).array() - fit.coefficients[0];
    for (std::size_t j = 0; j < design_.regressors.size(); ++j)
      residuals -=
          fit.coefficients[j + 1] * block_of({design_.regressors[j]}, zeros, Rows::all(sample_), 0, sample_.rows());
    const auto [units, note] = sandwich_units(sample_);
    model_.notes.push_back(note);
    const double for_terms = sample_.has_relative_weights ? 1 : (observations() - 1) / degrees_of_freedom;
    return units / (units - 1) * for_terms * fit.inverse *
           group_score_products(design_.regressors, zeros, residuals, sample_) * fit.inverse;
  }

  /// F is Wald's, which without groups is the usual one.
  Summary goodness(const LeastSquares& fit, const Matrix& covariance, double degrees_of_freedom,
                   double test_freedom) const {
    const Eigen::Index terms = fit.kept.size();
    const double total = products()(terms, terms);
    const double unexplained = fit.residual_squares / total;
    double f = (total - fit.residual_squares) / terms / (fit.residual_squares / degrees_of_freedom);
    if (terms == 0) {
      f = missing_number;
    } else if (needs_sandwich(sample_) && degrees_of_freedom > 0) {
      const Factored factored = factor_in_order(covariance.bottomRightCorner(terms, terms));
      const Vector slopes = fit.coefficients.tail(terms);
      f = factored.kept.size() == fit.kept.size() ? slopes.dot(factored.solve(slopes).col(0)) / terms : missing_number;
    }
    return {"Fit",
            {"R²", "adjusted R²", "residual sd", "F", "terms", "freedom", "p"},
            {{1 - unexplained, 1 - unexplained * (observations() - constants()) / degrees_of_freedom,
              std::sqrt(fit.residual_squares * (observations() / moments_.weight) / degrees_of_freedom), f, terms,
              degrees_of_freedom > 0 ? test_freedom : degrees_of_freedom, f_test_p(f, terms, test_freedom)}}};
  }

  const Sample& sample_;
  const Regression& options_;
  Design design_;
  Moments moments_;
  Model model_;
};

}  // namespace

Model regress(const Sample& sample, const Regression& options, const Context& context) {
  return Regressing(sample, options).run(context);
}

}  // namespace assay::kit
