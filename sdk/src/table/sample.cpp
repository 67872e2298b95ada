#include <algorithm>
#include <assay/data/sample.hpp>
#include <assay/error.hpp>
#include <assay/model/model.hpp>
#include <assay/text.hpp>
#include <cmath>
#include <numeric>
#include <ranges>

namespace assay {
namespace {

template <class Rows>
void count_classes(const Sample& sample, const Rows& rows, Outcome& outcome) {
  outcome.classes.resize(sample.class_count());
  sample.target.codes().visit([&](auto classes) {
    if (sample.weights) {
      for (const auto row : rows) outcome.classes[classes[row]] += sample.weight(row);
    } else if (rows.size() == sample.rows() && sample.class_count() <= 8) {
      // A vectorised pass for each class is quicker than one that waits on a few counters.
      for (std::size_t c = 0; c < outcome.classes.size(); ++c) {
        Row count = 0;
        for (const auto code : classes) count += code == static_cast<std::uint8_t>(c) ? 1 : 0;
        outcome.classes[c] = count;
      }
    } else if (sample.class_count() == 2) {
      std::size_t second = 0;
      for (const auto row : rows) second += classes[row];
      outcome.classes = {static_cast<double>(rows.size() - second), static_cast<double>(second)};
    } else {
      std::vector<Row> counts(sample.class_count());
      for (const auto row : rows) ++counts[classes[row]];
      std::ranges::copy(counts, outcome.classes.begin());
    }
  });
  outcome.weight = std::accumulate(outcome.classes.begin(), outcome.classes.end(), 0.0);
}

template <class Rows>
void measure_numbers(const Sample& sample, const Rows& rows, Outcome& outcome) {
  if (rows.empty()) return;
  const std::span<const double> numbers = sample.target.numbers();
  // Summing about one of the values makes the mean of equal values exact.
  const double origin = numbers[rows.front()];
  double sum = 0;
  double weight = 0;
  for (const auto row : rows) {
    weight += sample.weight(row);
    sum += sample.weight(row) * (numbers[row] - origin);
  }
  const double mean = origin + sum / weight;
  double squares = 0;
  for (const auto row : rows) squares += sample.weight(row) * (numbers[row] - mean) * (numbers[row] - mean);
  outcome = {.rows = rows.size(), .weight = weight, .mean = mean, .squares = squares};
}

template <class Rows>
Outcome summarize(const Sample& sample, const Rows& rows) {
  Outcome outcome{.rows = rows.size()};
  if (sample.task() == Task::classification)
    count_classes(sample, rows, outcome);
  else
    measure_numbers(sample, rows, outcome);
  return outcome;
}

}  // namespace

namespace {

template <class Pick>
Sample with_rows(const Sample& sample, Table&& inputs, const Pick& pick) {
  const auto part = [&](const std::optional<Column>& column) {
    return column ? std::optional(pick(*column)) : std::nullopt;
  };
  return {.inputs = std::move(inputs),
          .target = pick(sample.target),
          .weights = part(sample.weights),
          .groups = part(sample.groups),
          .positive = sample.positive,
          .costs = sample.costs,
          .times = part(sample.times),
          .duplicates = part(sample.duplicates),
          .has_relative_weights = sample.has_relative_weights,
          .frequencies = part(sample.frequencies),
          .monotone = sample.monotone};
}

}  // namespace

int Sample::direction(std::size_t input) const {
  const auto found = monotone.find(inputs[input].name());
  return found == monotone.end() ? 0 : found->second;
}

Sample Sample::take(const RowSet& chosen, const Context& context) const {
  return with_rows(*this, inputs.take(chosen, context), [&](const Column& column) { return column.take(chosen); });
}

Sample Sample::gather(std::span<const Row> chosen) const {
  Table some{.rows = chosen.size()};
  for (const Column& column : inputs.columns) some.columns.push_back(column.gather(chosen));
  return with_rows(*this, std::move(some), [&](const Column& column) { return column.gather(chosen); });
}

Sample Sample::reweighted(std::span<const double> factors) const {
  std::vector<Row> kept;
  std::vector<double> products;
  for (Row row = 0; row < rows(); ++row) {
    if (factors[row] <= 0) continue;
    kept.push_back(row);
    products.push_back(weight(row) * factors[row]);
  }
  Sample sample = take(RowSet(std::move(kept)), Context());
  sample.weights = Column::of_numbers("weight", products);
  sample.has_relative_weights = true;
  return sample;
}

Outcome outcome_of(const Sample& sample) {
  return summarize(sample, std::views::iota(Row{0}, static_cast<Row>(sample.rows())));
}

Outcome outcome_of(const Sample& sample, std::span<const Row> rows) { return summarize(sample, rows); }

void frame(Model& model, const Sample& sample) {
  if (model.columns.empty()) model.columns = sample.inputs.variables();
  model.target = sample.target.shared_variable();
  model.outcome = outcome_of(sample);
  model.positive = sample.positive;
  model.costs = sample.costs;
}

double mean_of(const Column& column, const Sample& sample) {
  const std::span<const double> cells = column.numbers();
  double sum = 0;
  double weight = 0;
  for (std::size_t row = 0; row < cells.size(); ++row) {
    if (std::isnan(cells[row])) continue;
    sum += sample.weight(row) * cells[row];
    weight += sample.weight(row);
  }
  return weight > 0 ? sum / weight : 0;
}

double count_events(const Sample& sample) {
  double events = 0;
  for (const Column& column : (sample.unselected ? *sample.unselected : sample.inputs).columns) {
    double values = column.level_count();
    if (column.is_numeric()) values = static_cast<double>(column.few_values(16).size());
    if (values == 0) values = static_cast<double>(sample.rows());
    events += values == 2 ? 2 : 2 * (column.variable().type == Type::nominal ? values : values - 1);
  }
  return std::max(events, 1.0);
}

std::vector<std::size_t> chosen_inputs(const Sample& sample, const Value& patterns) {
  std::vector<std::size_t> chosen;
  if (patterns.is_null()) {
    chosen.resize(sample.inputs.width());
    std::iota(chosen.begin(), chosen.end(), 0);
    return chosen;
  }
  std::vector<std::string> names;
  for (const Column& column : sample.inputs.columns) names.push_back(column.name());
  for (const std::string& pattern : patterns.texts()) {
    std::ranges::copy(find_names(pattern, names), std::back_inserter(chosen));
  }
  std::ranges::sort(chosen);
  chosen.erase(std::unique(chosen.begin(), chosen.end()), chosen.end());
  return chosen;
}

std::vector<std::size_t> chosen_inputs(const Sample& sample, const Value& patterns, Type type) {
  const auto is_other = [&](std::size_t column) { return sample.inputs[column].variable().type != type; };
  for (const Value& pattern : patterns.is_null() ? Value::List() : patterns.list()) {
    const std::vector<std::size_t> named = chosen_inputs(sample, Value::List{pattern});
    if (named.empty() || !std::ranges::all_of(named, is_other)) continue;
    const Column& column = sample.inputs[named[0]];
    const char* content = column.variable().type == Type::ordered ? "ordered values" : "categories";
    throw Error("it is for " + std::string(type == Type::numeric ? "numbers" : "categories without an order") +
                ", and \"" + column.name() + "\" holds " + (column.is_numeric() ? "numbers" : content));
  }
  std::vector<std::size_t> chosen = chosen_inputs(sample, patterns);
  std::erase_if(chosen, is_other);
  return chosen;
}

}  // namespace assay
