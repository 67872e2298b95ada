// The saved model has seen every row, so a line is judged by its likes in the folds' models, each on its own test rows.
#include "evaluation/firmness.hpp"

#include <Eigen/Core>
#include <algorithm>
#include <assay/kit/stand_ins.hpp>
#include <assay/model_file.hpp>
#include <assay/predict.hpp>
#include <cmath>

#include "evaluation/lines.hpp"
#include "execution/trial.hpp"

namespace assay::host {
namespace {

/// Two lines are alike when their values correlate so much, on so many rows.
constexpr double least_likeness = 0.8;
constexpr std::size_t compared_rows = 2000;
constexpr std::size_t most_compared_cells = 20'000'000;
/// Of each fold.
constexpr std::size_t most_test_rows = 10'000;
/// Stand-ins are sought for so many of the models' columns.
constexpr std::size_t most_named_columns = 200;

/// Some of a split's test rows, with their places among all of them.
struct Fold {
  Sample test;
  RowSet places;
};

/// A model's lines, with their values on the compared rows.
struct Profile {
  Model model;
  std::vector<Line> lines;
  Eigen::MatrixXf shapes;  ///< A column for each line, of mean 0 and of length 1.
  Eigen::VectorXf spreads;
};

Profile profile_of(const std::string& outline, std::size_t levels, const Table& compared) {
  Profile profile{model_from_json(outline)};
  profile.lines = lines_of(profile.model, levels);
  const Table aligned = align(profile.model, compared);
  profile.shapes.resize(compared.rows, profile.lines.size());
  profile.spreads.resize(profile.lines.size());
  for (std::size_t i = 0; i < profile.lines.size(); ++i) {
    std::vector<double> values = values_of(profile.lines[i], aligned);
    Eigen::Map<Eigen::VectorXd> shape(values.data(), std::ssize(values));
    shape.array() -= shape.mean();
    profile.spreads[i] = static_cast<float>(shape.norm());
    profile.shapes.col(i) = shape.normalized().cast<float>();
  }
  return profile;
}

struct Like {
  const Line* line = nullptr;
  double scale = 1;  ///< Turns its coefficient into one of the line that it is like.
};

/// Rules and branches must hold on the same rows. A term may also be turned round, with its sign.
Like like_of(std::size_t i, const Profile& saved, const Profile& fold, const Eigen::MatrixXf& correlations) {
  const Line& line = saved.lines[i];
  const bool is_term = line.figure == Line::Figure::coefficient;
  Like best;
  double likeness = least_likeness;
  for (std::size_t j = 0; j < fold.lines.size(); ++j) {
    const Line& other = fold.lines[j];
    if (other.figure != line.figure || other.pulls.size() != line.pulls.size()) continue;
    if (!other.pulls.empty() && other.pulls[line.about] == 0) continue;
    const double correlation = correlations(i, j);
    // A name such as "pc2" may mean something else in each fold.
    if (other.text == line.text && (correlation > least_likeness || saved.spreads[i] == 0)) return {&other};
    if ((is_term ? std::abs(correlation) : correlation) <= likeness) continue;
    likeness = std::abs(correlation);
    best = {&other, std::copysign(fold.spreads[j] / saved.spreads[i], correlation)};
  }
  return best;
}

/// A weighted mean of figures.
struct Evidence {
  double sum = 0;
  double weight = 0;
  double rows = 0;
};

void add_rows(const Line& line, const std::vector<double>& values, const Sample& test, Evidence& evidence) {
  for (std::size_t row = 0; row < values.size(); ++row) {
    const double target = line.figure == Line::Figure::mean ? test.target[row] : test.target[row] == line.about;
    evidence.sum += values[row] * test.weight(row) * target;
    evidence.weight += values[row] * test.weight(row);
  }
}

/// One Newton's step from the like's coefficient, on the test rows, with the other terms as they are.
void add_coefficient(const Line& line, const Like& like, const std::vector<double>& values, const Fold& fold,
                     const Predictions& predictions, Link link, Evidence& evidence) {
  const Sample& test = fold.test;
  const bool is_number = test.task() == Task::regression;
  Outcome moments;
  double errors = 0;
  double products = 0;
  for (std::size_t row = 0; row < values.size(); ++row) {
    const Row place = fold.places.rows()[row];
    const double expected = is_number ? predictions.values[place] : predictions.probabilities_of(place)[line.about];
    const double error = (is_number ? test.target[row] : test.target[row] == line.about) - expected;
    const double variance =
        !is_number || link == Link::logit ? expected * (1 - expected) : (link == Link::log ? expected : 1);
    if (variance > 0) add(moments, {.weight = test.weight(row) * variance, .mean = values[row]});
    errors += test.weight(row) * error;
    products += test.weight(row) * error * values[row];
  }
  evidence.sum += (like.line->pulls[line.about] * moments.squares + products - moments.mean * errors) / like.scale;
  evidence.weight += moments.squares / (like.scale * like.scale);
}

class Examiner {
 public:
  Examiner(const PlannedTask& task, const Context& context) : task_(task) {
    const Sample whole = sample_of(task, context);
    const std::size_t rows = std::min(compared_rows, most_compared_cells / (whole.inputs.width() + 1));
    compared_ = whole.inputs.take(spaced_rows(whole.rows(), rows), context);
    for (const Split& split : std::span(*task.splits).first(std::min(task.splits->size(), examined_splits))) {
      const RowSet places = spaced_rows(split.test.size(), most_test_rows);
      std::vector<Row> chosen;
      for (const Row place : places.rows()) chosen.push_back(split.test[place]);
      folds_.push_back({whole.take(RowSet(std::move(chosen)), context), places});
    }
  }

  const Table& compared() const { return compared_; }

  std::vector<Firmness> firmness_of(const std::vector<TrialResult>& trials) const {
    const Profile saved = profile_of(trials.back().outline, upper_levels, compared_);
    std::vector<Evidence> evidence(saved.lines.size());
    std::vector<double> finds(saved.lines.size());
    double examined = 0;
    for (std::size_t fold = 0; fold < folds_.size() && !saved.lines.empty(); ++fold) {
      if (trials[fold].outline.empty()) continue;
      examine(saved, trials[fold], folds_[fold], finds, evidence);
      ++examined;
    }
    std::vector<Firmness> result;
    for (std::size_t i = 0; i < saved.lines.size(); ++i) {
      const Line& line = saved.lines[i];
      // Without a refit, the saved model is the only fold's own.
      result.push_back({line.text, figure_name(line, saved.model), task_.refit ? finds[i] / examined : missing_number,
                        line.trained, evidence[i].sum / evidence[i].weight, evidence[i].rows});
    }
    return result;
  }

 private:
  static std::string figure_name(const Line& line, const Model& model) {
    if (model.task() == Task::regression) return line.figure == Line::Figure::mean ? "mean" : "coefficient";
    return (line.figure == Line::Figure::precision ? "share of " : "coefficient for ") +
           model.target->levels[line.about];
  }

  void examine(const Profile& saved, const TrialResult& trial, const Fold& fold, std::vector<double>& finds,
               std::vector<Evidence>& evidence) const {
    const Profile own = profile_of(trial.outline, outlined_levels, compared_);
    const Eigen::MatrixXf correlations = saved.shapes.transpose() * own.shapes;
    const Table test = align(own.model, fold.test.inputs);
    for (std::size_t i = 0; i < saved.lines.size(); ++i) {
      const Line& line = saved.lines[i];
      const Like like = like_of(i, saved, own, correlations);
      if (like.line == nullptr) continue;
      if (line.pulls.empty() || line.pulls[line.about] * like.line->pulls[line.about] * like.scale > 0) ++finds[i];
      const std::vector<double> values = values_of(*like.line, test);
      evidence[i].rows += static_cast<double>(values.size() - std::ranges::count(values, 0.0));
      if (line.figure != Line::Figure::coefficient)
        add_rows(line, values, fold.test, evidence[i]);
      else if (trial.predictions.class_count == task_.frame.class_count())
        add_coefficient(line, like, values, fold, trial.predictions, std::get<SumOfTerms>(own.model.form).link,
                        evidence[i]);
    }
  }

  const PlannedTask& task_;
  Table compared_;
  std::vector<Fold> folds_;
};

std::vector<std::vector<std::string>> stand_ins_of(const TaskTrials& trials, const Table& compared,
                                                   const Context& context) {
  std::map<std::string, double> importance;
  for (const std::vector<TrialResult>& own : trials) {
    for (const auto& [name, share] : own.back().importance) importance[name] += share;
  }
  std::vector<std::size_t> used;
  for (std::size_t column = 0; column < compared.width(); ++column) {
    if (importance.contains(compared[column].name())) used.push_back(column);
  }
  std::ranges::stable_sort(used, std::greater(),
                           [&](std::size_t column) { return importance[compared[column].name()]; });
  used.resize(std::min(used.size(), most_named_columns));
  std::vector<std::vector<std::string>> names;
  for (const std::vector<std::size_t>& set : kit::stand_ins(compared, used, context)) {
    names.emplace_back();
    for (const std::size_t column : set) names.back().push_back(compared[column].name());
  }
  return names;
}

}  // namespace

void add_firmness(Standings& standings, const TaskTrials& trials, const Context& context) {
  if (std::ranges::all_of(trials, [](const auto& own) { return own.back().outline.empty(); })) return;
  const Examiner examiner(*standings.task, context);
  context.parallel_for(trials.size(), [&](std::size_t i) {
    if (standings.pipelines[i].is_ok() && !trials[i].back().outline.empty())
      standings.pipelines[i].lines = examiner.firmness_of(trials[i]);
  });
  standings.stand_ins = stand_ins_of(trials, examiner.compared(), context);
}

}  // namespace assay::host
