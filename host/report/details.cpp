#include <algorithm>
#include <assay/model_file.hpp>
#include <assay/predict.hpp>
#include <set>

#include "evaluation/disagreement.hpp"
#include "execution/trial.hpp"
#include "report/brief.hpp"
#include "report/model_view.hpp"
#include "report/quality.hpp"
#include "report/report.hpp"

namespace assay::host {
namespace {

using Map = Value::Map;
using List = Value::List;

// These keep the page under about ten megabytes, and its cost small beside the run's.
constexpr std::size_t most_tasks = 24;
constexpr std::size_t most_views = 120;
constexpr std::size_t most_items = 16'000;
constexpr std::size_t most_classes = 30;
constexpr std::size_t curve_rows = 20'000;
constexpr std::size_t compared_rows = 2000;
constexpr std::size_t most_points = 400;

using Shares = std::map<std::string, std::vector<double>>;

/// Each column's share in each examined split's model.
Shares importance_by_split(const std::vector<TrialResult>& trials, std::size_t splits) {
  Shares shares;
  splits = std::min(splits, examined_splits);
  for (std::size_t split = 0; split < splits; ++split) {
    for (const auto& [column, share] : trials[split].importance)
      shares.try_emplace(column, splits).first->second[split] = share;
  }
  return shares;
}

std::vector<std::string> leading_columns(const std::vector<const Shares*>& all, std::size_t most) {
  std::map<std::string, double> totals;
  for (const Shares* shares : all) {
    for (const auto& [column, by_split] : *shares) {
      for (const double share : by_split) totals[column] += share;
    }
  }
  std::vector<std::string> names;
  for (const auto& entry : totals) names.push_back(entry.first);
  std::ranges::stable_sort(names, std::greater(), [&](const std::string& name) { return totals[name]; });
  names.resize(std::min(names.size(), most));
  return names;
}

/// The first cuts that the model makes in each of the columns.
Map cuts_of(Model& model, const std::vector<std::string>& columns) {
  std::map<std::string, std::set<double>> cuts;
  const auto note = [&](const Condition& condition) {
    std::set<double>& found = cuts[model.columns[condition.column]->name];
    for (const double cut : {condition.low, condition.high}) {
      if (std::isfinite(cut) && !condition.is_equality() && found.size() < 40) found.insert(cut);
    }
  };
  if (form_of(model) != Form::forest) visit_parts(model, note, [](Effect&) {});
  Map map;
  for (const std::string& column : columns) map.emplace_back(column, List(cuts[column].begin(), cuts[column].end()));
  return map;
}

class Detailer {
 public:
  Detailer(const Plan& plan, const Standings& standings, const TaskTrials& trials, const Context& context)
      : plan_(plan), task_(*standings.task), trials_(trials), context_(context), shown_(standings.ranking()) {
    const std::size_t tasks = std::min(plan.tasks.size(), most_tasks);
    std::erase_if(shown_, [&](std::size_t pipeline) { return !standings.pipelines[pipeline].is_ok(); });
    shown_.resize(std::min(shown_.size(), most_views / std::max<std::size_t>(tasks, 2)));
    for (const std::size_t pipeline : shown_) {
      names_.push_back(standings.pipelines[pipeline].pipeline->name);
      lines_.emplace_back(standings.pipelines[pipeline].lines);
      importance_.push_back(importance_by_split(trials[pipeline], task_.splits->size()));
    }
    answers_.resize(shown_.size());
    item_budget_ = std::clamp<std::size_t>(
        most_items * 8 / (tasks * std::max<std::size_t>(shown_.size(), 1) * (7 + task_.frame.class_count())), 30, 2000);
  }

  Value details() {
    if (shown_.empty()) return {};
    const std::vector<Row> tested = pool(task_, trials_[shown_[0]]).rows;
    const RowSet positions = spaced_rows(tested.size(), compared_rows);
    std::vector<Row> rows;
    for (const Row position : positions.rows()) rows.push_back(tested[position]);
    const Sample some = sample_of(task_, context_).take(RowSet(rows), context_);
    Map histograms = column_histograms(some);
    List views(shown_.size());
    context_.parallel_for(views.size(), [&](std::size_t i) { views[i] = pipeline_view(i, some, positions); });
    Map all{{"tested", tested.size()},
            {"curveRows", std::min(tested.size(), curve_rows)},
            {"comparedRows", rows.size()},
            {"points", plan_.experiment.report_points},
            {"read", task_.data->spec.reader.name() + task_.data->how_read}};
    all.insert(all.end(), {{"columns", columns_view()},
                           {"inputs", task_.inputs.width()},
                           {"histograms", std::move(histograms)},
                           {"pairs", pairs(some)}});
    all.emplace_back("pipelines", std::move(views));
    return all;
  }

 private:
  List columns_view() const {
    List columns;
    for (const Column& column :
         std::span(task_.inputs.columns).first(std::min<std::size_t>(task_.inputs.width(), 200))) {
      columns.emplace_back(List{column.name(), type_name(column.variable()),
                                column.is_numeric() ? Value() : column.level_count(),
                                column.has_missing() ? "some" : "none"});
    }
    return columns;
  }

  Map column_histograms(const Sample& some) {
    std::vector<const Shares*> all;
    for (const Shares& shares : importance_) all.push_back(&shares);
    Map histograms;
    for (const std::string& name : leading_columns(all, 40)) {
      const Column& column = some.inputs[some.inputs.find(name).value()];
      if (cut_columns_.size() == 8 || !column.is_numeric() || column.variable().is_date ||
          !column.few_values(2).empty() || column.is_constant())
        continue;
      histograms.emplace_back(cut_columns_.emplace_back(name), histogram(column, some));
    }
    return histograms;
  }

  void add_class_quality(const Pooled& tested, Map& view) const {
    std::vector<Code> classes{task_.frame.positive};
    for (Code c = 0; c < std::min(task_.frame.class_count(), most_classes) && task_.frame.class_count() > 2; ++c) {
      if (c != classes[0]) classes.push_back(c);
    }
    if (task_.frame.class_count() <= most_classes) view.emplace_back("confusion", confusion_table(tested));
    view.emplace_back("curves", class_curves(tested.take(spaced_rows(tested.rows.size(), curve_rows)), classes));
  }

  void add_number_quality(const Pooled& tested, Map& view) const {
    const Pooled many = tested.take(spaced_rows(tested.rows.size(), curve_rows));
    std::vector<double> residuals(many.rows.size());
    for (std::size_t row = 0; row < residuals.size(); ++row)
      residuals[row] = many.test.target[row] - many.predictions.values[row];
    view.emplace_back("residuals", histogram(Column::of_numbers("", residuals), many.test));
    if (!plan_.experiment.report_points) return;
    List points;
    for (const RowSet few = spaced_rows(many.rows.size(), most_points); const Row row : few.rows())
      points.push_back(brief({many.test.target[row], many.predictions.values[row]}));
    view.emplace_back("points", std::move(points));
  }

  /// For a model of a number from one number: its answers along that input, and some of the rows.
  void add_line(const Model& model, const Sample& some, Map& view) const {
    const Variables inputs = inputs_of(model);
    if (model.task() != Task::regression || needs_plugin(model) || inputs.size() != 1 ||
        inputs[0]->type != Type::numeric)
      return;
    const Column& input = some.inputs[some.inputs.find(inputs[0]->name).value()];
    if (input.order().empty()) return;
    std::vector<double> steps(201);
    for (std::size_t i = 0; i < steps.size(); ++i)
      steps[i] = std::lerp(input[input.order().front()], input[input.order().back()], static_cast<double>(i) / 200);
    const Predictions answers = predict(model, {{Column::of_numbers(input.name(), steps)}, steps.size()});
    List fitted;
    List points;
    for (std::size_t i = 0; i < steps.size(); ++i) fitted.push_back(brief({steps[i], answers.values[i]}));
    for (const RowSet few = spaced_rows(some.rows(), plan_.experiment.report_points ? most_points : 0);
         const Row row : few.rows()) {
      if (!std::isnan(input[row])) points.push_back(brief({input[row], some.target[row]}));
    }
    view.emplace_back("line",
                      Map{{"input", input.name()}, {"fitted", std::move(fitted)}, {"points", std::move(points)}});
  }

  Value pipeline_view(std::size_t i, const Sample& some, const RowSet& positions) {
    const std::vector<TrialResult>& trials = trials_[shown_[i]];
    const Pooled tested = pool(task_, trials);
    for (const Row position : positions.rows()) answers_[i].push_back(tested.predictions.values[position]);
    Map importance;
    for (const std::string& column : leading_columns({&importance_[i]}, 20))
      importance.emplace_back(column, brief(importance_[i].at(column)));
    Map view{{"name", names_[i]}, {"importance", std::move(importance)}};
    if (task_.kind() == Task::classification)
      add_class_quality(tested, view);
    else
      add_number_quality(tested, view);
    if (trials.back().model.empty()) return view;
    if (!trials.back().unreadable.empty()) {
      view.emplace_back(
          "model",
          Map{{"form", "forest"}, {"text", trials.back().unreadable}, {"notes", List()}, {"summaries", List()}});
      return view;
    }
    Model model = model_from_json(trials.back().model);
    view.emplace_back("model", model_view(model, item_budget_));
    view.emplace_back("firmness", firmness_view(lines_[i], item_budget_));
    view.emplace_back("cuts", cuts_of(model, cut_columns_));
    add_line(model, some, view);
    return view;
  }

  static Value disagreement_view(const Disagreement& disagreement) {
    return Map{{"where", disagreement.where},
               {"rows", brief(disagreement.rows)},
               {"differing", brief(disagreement.differing)},
               {"right", brief({disagreement.first_right, disagreement.second_right})}};
  }

  /// The pairs of the best pipelines come first, and only so many get rules as the run's size repays.
  List pairs(const Sample& some) const {
    std::vector<std::pair<std::size_t, std::size_t>> order;
    for (std::size_t b = 1; b < shown_.size(); ++b) {
      for (std::size_t a = 0; a < b; ++a) order.emplace_back(a, b);
    }
    const Outcome all = outcome_of(some);
    List views(order.size());
    context_.parallel_for(order.size(), [&](std::size_t i) {
      const auto [a, b] = order[i];
      Sample sample = some;
      sample.inputs.columns.clear();
      const AnswerPair pair{sample, answers_[a], answers_[b], std::sqrt(all.squares / all.weight)};
      Map view{{"a", names_[a]}, {"b", names_[b]}, {"all", disagreement_view(overall(pair))}};
      if (i < std::max<std::size_t>(66, task_.frame.rows() / 500)) {
        for (const std::string& name : leading_columns({&importance_[a], &importance_[b]}, 12))
          sample.inputs.columns.push_back(some.inputs[some.inputs.find(name).value()]);
        List spots;
        for (const Disagreement& spot : hot_spots(pair, *plan_.catalog)) spots.push_back(disagreement_view(spot));
        view.emplace_back("spots", std::move(spots));
      }
      views[i] = std::move(view);
    });
    return views;
  }

  const Plan& plan_;
  const PlannedTask& task_;
  const TaskTrials& trials_;
  const Context& context_;
  std::vector<std::size_t> shown_;

  std::size_t item_budget_ = 0;
  std::vector<std::string> names_;
  std::vector<std::span<const Firmness>> lines_;
  std::vector<Shares> importance_;
  std::vector<std::vector<double>> answers_;
  std::vector<std::string> cut_columns_;
};

}  // namespace

Value report_details(const Plan& plan, const Standings& standings, const TaskTrials& trials, const Context& context) {
  if (static_cast<std::size_t>(standings.task - plan.tasks.data()) >= most_tasks) return {};
  return Detailer(plan, standings, trials, context).details();
}

}  // namespace assay::host
