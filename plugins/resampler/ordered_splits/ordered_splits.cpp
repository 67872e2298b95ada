#include <fmt/core.h>

#include <algorithm>
#include <assay/data/cells.hpp>
#include <assay/kit/folds.hpp>
#include <assay/plugin.hpp>
#include <assay/text.hpp>
#include <cmath>
#include <numeric>

namespace {

using namespace assay;

/// The rows for which `is_test` holds, and the rest of their groups.
std::vector<Row> whole_groups_where(const Sample& sample, const std::function<bool(Row)>& is_test) {
  const std::optional<Column>& units = sample.units();
  std::vector<bool> tested(units ? units->level_count() + 1 : 0);
  for (Row row = 0; units && row < sample.rows(); ++row) {
    if (is_test(row)) tested[units->codes()[row]] = true;
  }
  std::vector<Row> rows;
  for (Row row = 0; row < sample.rows(); ++row) {
    if (units ? tested[units->codes()[row]] : is_test(row)) rows.push_back(row);
  }
  return rows;
}

/// The host gives the sample its times. Without any, the rows are in the order of time.
Sample with_times(Sample sample) {
  if (sample.times) return sample;
  std::vector<double> positions(sample.rows());
  std::iota(positions.begin(), positions.end(), 0);
  sample.times = Column::of_numbers("row", positions);
  return sample;
}

class TimeSeries final : public Resampler {
 public:
  static Description describe() {
    return {
        .name = "time-series",
        .summary = "Tests on each of several later stretches, and trains on all the rows before it.",
        .disjoint = true,
        .parameters = {integer("folds", 5, "How many stretches to test on.").also_called({"n_splits"}).between(1, 1000),
                       parameter("column", Parameter::Type::time,
                                 "The date or number to order by. By default `data.time`, or else the file's order.")}};
  }

  explicit TimeSeries(const Parameters& parameters) : folds_(parameters.count("folds")) {}

  std::vector<Split> split(const Sample& sample, std::span<const Row> /*file_rows*/, Context& context) const override {
    return kit::cross_validation(with_times(sample), folds_, context.random());
  }
  bool follows_file_order() const override { return true; }

 private:
  std::size_t folds_;
};

class Holdout final : public Resampler {
 public:
  static Description describe() {
    return {
        .name = "holdout",
        .summary = "Tests once, on a share of the rows.",
        .disjoint = true,
        .parameters = {
            number("test", 0.3, "The share of the rows to test on.").also_called({"test_size"}).strictly_between(0, 1),
            flag("shuffle", true, "Draw a stratified sample. Otherwise the last rows are the test."),
            parameter("column", Parameter::Type::time,
                      "A date or numeric column: test on its later values instead. By default `data.time`."),
            text("from", {}, "The first date or number of that column to test on.")}};
  }
  explicit Holdout(const Parameters& parameters)
      : share_(parameters.number("test")), shuffle_(parameters.flag("shuffle")), from_(parameters["from"]) {}

  std::vector<Split> split(const Sample& sample, std::span<const Row> /*file_rows*/, Context& context) const override {
    kit::require_two_units(sample);
    if (!from_.is_null()) return {later_rows(sample)};
    if (sample.times) return {kit::split_in_time(sample, first_of_latest(sample), infinity)};
    if (shuffle_) return {{kit::hold_out(sample, share_, context.random())}};
    const double first = std::max(1.0, std::floor((1 - share_) * static_cast<double>(sample.rows()) + 1e-6));
    return {{whole_groups_where(sample, [first](Row row) { return row >= first; })}};
  }

  bool follows_file_order() const override { return !shuffle_; }

 private:
  /// The time at which the latest share of the rows begins, but never the very first.
  double first_of_latest(const Sample& sample) const {
    const Column& times = sample.times.value();
    const std::span<const Row> order = times.order();
    auto first = static_cast<std::size_t>((1 - share_) * static_cast<double>(order.size()) + 1e-6);
    while (first < order.size() && times[order[first]] == times[order[0]]) ++first;
    return first < order.size() ? times[order[first]] : infinity;
  }

  Split later_rows(const Sample& sample) const {
    if (!sample.times) throw Error("\"from\" needs a \"column\", or `data.time`");
    const Column& times = *sample.times;
    const auto first =
        times.variable().is_date ? parse_moment(from_.text()) : parse_number(from_.text(), DecimalMark::point);
    if (!first)
      throw Error(
          fmt::format("\"from\" must be a {}", times.variable().is_date ? "date such as 2024-03-01" : "number"));
    return kit::split_in_time(sample, *first, infinity);
  }

  double share_;
  bool shuffle_;
  Value from_;
};

}  // namespace

ASSAY_PLUGIN(Holdout, TimeSeries)
