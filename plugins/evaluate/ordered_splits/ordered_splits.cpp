#include <fmt/core.h>

#include <algorithm>
#include <assay/cells.hpp>
#include <assay/kit/folds.hpp>
#include <assay/plugin.hpp>
#include <assay/text.hpp>
#include <cmath>

namespace {

using namespace assay;

/// The rows for which `is_test` holds, and the rest of their groups.
std::vector<Row> whole_groups_where(const Sample& sample, const std::function<bool(Row)>& is_test) {
  std::vector<bool> tested(sample.groups ? sample.groups->level_count() + 1 : 0);
  for (Row row = 0; sample.groups && row < sample.rows(); ++row) {
    if (is_test(row)) tested[sample.groups->codes()[row]] = true;
  }
  std::vector<Row> rows;
  for (Row row = 0; row < sample.rows(); ++row) {
    if (sample.groups ? tested[sample.groups->codes()[row]] : is_test(row)) rows.push_back(row);
  }
  return rows;
}

/// The host passes the column that a resampler names as its one input.
const Column& time_column(const Sample& sample) {
  const Column& times = sample.inputs[0];
  if (!times.is_numeric() || times.has_missing())
    throw Error(fmt::format("\"{}\" must have a date or a number in every row", times.name()));
  return times;
}

/// A group that has a test row is not trained on, and its earlier rows are not tested.
Split in_time(const Sample& sample, const std::function<bool(Row)>& is_test,
              const std::function<bool(Row)>& is_earlier) {
  Split split;
  std::vector<Row>& train = split.train.emplace();
  const std::vector<Row> touched = whole_groups_where(sample, is_test);
  std::ranges::copy_if(touched, std::back_inserter(split.test), is_test);
  const RowSet others = RowSet::all_but(touched, sample.rows());
  std::ranges::copy_if(others.rows(), std::back_inserter(train), is_earlier);
  return split;
}

class TimeSeries final : public Resampler {
 public:
  static Description describe() {
    return {.name = "time-series",
            .summary = "Tests on each of several later stretches, and trains on all the rows before it.",
            .disjoint = true,
            .parameters = {integer("folds", 5, "How many stretches to test on.").between(1, 1000),
                           parameter("column", Parameter::Type::column,
                                     "The date or number to order by. By default, the file's order.")}};
  }

  explicit TimeSeries(const Parameters& parameters)
      : folds_(parameters.count("folds")), by_column_(parameters.has("column")) {}

  std::vector<Split> split(const Sample& sample, std::span<const Row> /*file_rows*/,
                           Context& /*context*/) const override {
    const auto time_of = [&](Row row) { return by_column_ ? sample.inputs[0][row] : row; };
    // Rows of one moment stay on one side.
    const auto start_of = [&](std::size_t stretch) {
      const auto position = static_cast<Row>(stretch * sample.rows() / (folds_ + 1));
      return stretch > folds_ ? infinity : time_of(by_column_ ? time_column(sample).order()[position] : position);
    };
    std::vector<Split> splits;
    for (std::size_t stretch = 1; stretch <= folds_; ++stretch) {
      const double start = start_of(stretch);
      const double end = start_of(stretch + 1);
      if (start == start_of(0) || start == end) continue;
      splits.push_back(in_time(
          sample, [&](Row row) { return time_of(row) >= start && time_of(row) < end; },
          [&](Row row) { return time_of(row) < start; }));
    }
    return splits;
  }

 private:
  std::size_t folds_;
  bool by_column_;
};

class Holdout final : public Resampler {
 public:
  static Description describe() {
    return {.name = "holdout",
            .summary = "Tests once, on a share of the rows.",
            .disjoint = true,
            .parameters = {number("test", 0.3, "The share of the rows to test on.").strictly_between(0, 1),
                           flag("shuffle", true, "Draw a stratified sample. Otherwise the last rows are the test."),
                           parameter("column", Parameter::Type::column,
                                     "A date or numeric column: test on its later values instead."),
                           text("from", {}, "The first date or number of that column to test on.")}};
  }
  explicit Holdout(const Parameters& parameters)
      : share_(parameters.number("test")), shuffle_(parameters.flag("shuffle")), from_(parameters["from"]) {
    if (parameters.has("column") != parameters.has("from")) throw Error("\"column\" and \"from\" go together");
  }

  std::vector<Split> split(const Sample& sample, std::span<const Row> /*file_rows*/, Context& context) const override {
    kit::require_two_units(sample);
    if (!from_.is_null()) return {later_rows(sample)};
    if (shuffle_) return {{kit::hold_out(sample, share_, context.random())}};
    const double first = std::max(1.0, std::floor((1 - share_) * static_cast<double>(sample.rows()) + 1e-6));
    return {{whole_groups_where(sample, [first](Row row) { return row >= first; })}};
  }

 private:
  Split later_rows(const Sample& sample) const {
    const Column& times = time_column(sample);
    const auto first = times.variable().is_date ? parse_date(from_.text(), DateOrder::unknown)
                                                : parse_number(from_.text(), DecimalMark::point);
    if (!first)
      throw Error(
          fmt::format("\"from\" must be a {}", times.variable().is_date ? "date such as 2024-03-01" : "number"));
    return in_time(sample, [&](Row row) { return times[row] >= *first; }, [&](Row row) { return times[row] < *first; });
  }

  double share_;
  bool shuffle_;
  Value from_;
};

}  // namespace

ASSAY_PLUGIN(Holdout, TimeSeries)
