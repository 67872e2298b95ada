#include <Eigen/Eigenvalues>
#include <assay/kit/linear.hpp>
#include <assay/plugin.hpp>
#include <assay/util/statistics.hpp>
#include <cmath>
#include <numeric>

#include "training_tables.hpp"

namespace {

using namespace assay;
using kit::Matrix;
using kit::Vector;

/// A column that is constant within the classes is given this share of its total variance there.
constexpr double variance_floor = 1e-8;

class Analysis {
 public:
  Analysis(const Sample& sample, const kit::Stepwise& stepwise, const Context& context)
      : sample_(sample),
        sizes_(outcome_of(sample).classes),
        design_(kit::design_of(sample, {.in_order = !stepwise.is_forward()})) {
    model_.target = sample.target.shared_variable();
    model_.notes = design_.notes;
    measure(context);
    if (!stepwise.is_forward()) drop_dependent();
    if (stepwise.selects() && classes_ > 1)
      keep(stepwise.select({design_.regressors, total_, within_, weight_ - classes_, classes_ - 1}, model_, context));
    note_floors();
  }

  Model finish() && {
    const kit::Factored covariance = kit::factor_in_order(within_ / std::max(weight_ - classes_, 1.0), 0);
    keep(covariance.kept);
    const Matrix canonical = canonical_functions(covariance);
    Matrix coefficients(means_.size() + 1, canonical.cols() + sizes_.size());
    coefficients << canonical, classification_functions(covariance);
    std::vector<Output> outputs;
    for (Eigen::Index i = 0; i < canonical.cols(); ++i) outputs.push_back({"LD" + std::to_string(i + 1)});
    for (Code c = 0; c < sizes_.size(); ++c) outputs.push_back({sample_.target.variable().levels[c], c});
    model_.form = kit::sum_of(design_, means_, coefficients, {}, std::move(outputs));
    add_training_tables(model_, sample_);
    return std::move(model_);
  }

 private:
  void measure(const Context& context) {
    const Eigen::Index width = design_.regressors.size();
    kit::Regressors columns = design_.regressors;
    for (Code c = 1; c < sizes_.size(); ++c) columns.push_back({sample_.target, 0, Condition::is(0, c)});
    const kit::Moments moments = kit::cross_products(columns, kit::Rows::all(sample_), context, sizes_.size() - 1);
    weight_ = moments.weight;
    means_ = moments.means.head(width);
    within_ = total_ = moments.scatter.topLeftCorner(width, width);
    const Matrix sums = moments.scatter.topRightCorner(width, sizes_.size() - 1);
    offsets_ = Matrix::Zero(width, sizes_.size());
    for (std::size_t c = 0; c < sizes_.size(); ++c) {
      if (sizes_[c] == 0) continue;
      classes_ += 1;
      offsets_.col(c) = (c == 0 ? Vector(-sums.rowwise().sum()) : Vector(sums.col(c - 1))) / sizes_[c];
      within_.noalias() -= (sizes_[c] * offsets_.col(c)) * offsets_.col(c).transpose();
    }
    within_.diagonal() = within_.diagonal().cwiseMax(variance_floor * total_.diagonal());
  }

  void keep(const kit::Positions& positions) {
    kit::keep_regressors(design_, positions);
    means_ = means_(positions).eval();
    offsets_ = offsets_(positions, Eigen::all).eval();
    total_ = total_(positions, positions).eval();
    within_ = within_(positions, positions).eval();
  }

  /// The floor would hide that one separating column repeats another, so the totals are looked at first.
  void drop_dependent() {
    const kit::Positions overall = kit::factor_in_order(total_).kept;
    kit::Positions kept = kit::factor_in_order(within_(overall, overall)).kept;
    for (std::size_t& position : kept) position = overall[position];
    std::ranges::move(kit::note_dependent(design_.regressors, kept, sample_, " within the classes"),
                      std::back_inserter(model_.notes));
    keep(kept);
  }

  void note_floors() {
    std::vector<std::string> names;
    for (Eigen::Index j = 0; j < means_.size(); ++j) {
      if (within_(j, j) <= variance_floor * total_(j, j)) names.push_back(design_.regressors[j].name());
    }
    if (!names.empty())
      model_.notes.push_back("Constant within each class, and kept by a floor on the variance: " + short_list(names) +
                             ".");
  }

  /// With unit pooled variance and mean 0, and signed so that the positive class, or else the last, lies above 0.
  Matrix canonical_functions(const kit::Factored& covariance) {
    const Eigen::Index most = std::min<Eigen::Index>(means_.size(), static_cast<Eigen::Index>(classes_) - 1);
    Matrix spread = covariance.lower.triangularView<Eigen::Lower>().solve(offsets_);
    for (std::size_t c = 0; c < sizes_.size(); ++c)
      spread.col(c) *= std::sqrt(sizes_[c] / std::max(weight_ - classes_, 1.0));
    const Eigen::SelfAdjointEigenSolver<Matrix> solver(spread.transpose() * spread);
    const Vector roots = solver.eigenvalues().reverse();
    const Eigen::Index count = (roots.head(most).array() > 1e-14 * roots[0] + 1e-24).count();
    Matrix functions(means_.size() + 1, count);
    for (Eigen::Index i = 0; i < count; ++i) {
      const Matrix direction = (spread * solver.eigenvectors().col(roots.size() - 1 - i)).normalized();
      Vector slopes = covariance.lower.transpose().triangularView<Eigen::Upper>().solve(direction);
      if (slopes.dot(offsets_.col(sizes_.size() == 2 ? sample_.positive : sizes_.size() - 1)) < 0) slopes *= -1;
      functions.col(i) << -slopes.dot(means_), slopes;
    }
    add_tests(roots.head(count), functions.bottomRows(means_.size()));
    return functions;
  }

  /// Each line tests, by Bartlett's chi-square, its function and all the later ones.
  void add_tests(const Vector& roots, const Matrix& slopes) {
    Summary tests{
        "Discriminant functions",
        {"function", "eigenvalue", "share", "canonical correlation", "Wilks' lambda", "chi-square", "freedom", "p"}};
    Summary centroids{"Class centroids", {"class", "rows"}};
    const auto width = static_cast<double>(means_.size());
    for (Eigen::Index i = 0; i < roots.size(); ++i) {
      const double log_lambda = -roots.tail(roots.size() - i).array().log1p().sum();
      const double statistic = -(weight_ - 1 - (width + classes_) / 2) * log_lambda;
      const double degrees_of_freedom = (width - i) * (classes_ - 1 - i);
      centroids.header.push_back("LD" + std::to_string(i + 1));
      tests.rows.push_back({centroids.header.back(), roots[i], roots[i] / roots.sum(),
                            std::sqrt(roots[i] / (1 + roots[i])), std::exp(log_lambda), statistic, degrees_of_freedom,
                            chi_square_p(statistic, degrees_of_freedom)});
    }
    for (std::size_t c = 0; c < sizes_.size(); ++c) {
      centroids.rows.push_back({sample_.target.variable().levels[c], sizes_[c]});
      for (Eigen::Index i = 0; i < roots.size() && sizes_[c] > 0; ++i)
        centroids.rows.back().emplace_back(slopes.col(i).dot(offsets_.col(c)));
    }
    model_.summaries.insert(model_.summaries.end(), {tests, centroids});
  }

  /// Fisher's functions. Far from 0 they would differ only in their last digits, so what they share is then left out.
  Matrix classification_functions(const kit::Factored& covariance) const {
    const bool far = means_.dot(covariance.solve(means_).col(0)) > 1e6;
    const Vector origin = means_ * (far ? 1 : 0);
    const Matrix centres = offsets_.colwise() + (means_ - origin);
    Matrix functions(means_.size() + 1, sizes_.size());
    functions.bottomRows(means_.size()) = covariance.solve(centres);
    for (std::size_t c = 0; c < sizes_.size(); ++c)
      functions(0, c) =
          std::log(sizes_[c] / weight_) - functions.col(c).tail(means_.size()).dot(centres.col(c) / 2 + origin);
    return functions;
  }

  const Sample& sample_;
  std::vector<double> sizes_;
  kit::Design design_;
  double weight_ = 0;
  double classes_ = 0;  ///< Those that have rows.
  Vector means_;
  Matrix offsets_;  ///< Each class's means less the overall ones.
  Matrix total_;
  Matrix within_;
  Model model_;
};

class Lda final : public Trainer {
 public:
  static Description describe() {
    return {.name = "lda",
            .summary = "Linear discriminant analysis: the weighted sums of the inputs that best separate the classes.",
            .tasks = {Task::classification},
            .inputs = {.missing = false},
            .gives = Form::terms,
            .parameters = kit::Stepwise::parameters(),
            .aliases = {{"LinearDiscriminantAnalysis", "[lda]"}}};
  }
  explicit Lda(const Parameters& parameters) : stepwise_(parameters) {}

  Model train(const Sample& sample, Context& context) const override {
    return Analysis(sample, stepwise_, context).finish();
  }

 private:
  kit::Stepwise stepwise_;
};

}  // namespace

ASSAY_PLUGIN(Lda)
