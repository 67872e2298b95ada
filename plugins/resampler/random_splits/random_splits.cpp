#include <fmt/core.h>

#include <algorithm>
#include <assay/kit/folds.hpp>
#include <assay/plugin.hpp>
#include <assay/text.hpp>

namespace {

using namespace assay;

class CrossValidation final : public Resampler {
 public:
  static Description describe() {
    return {.name = "cross-validation",
            .summary = "Tests on each of several stratified folds in turn, and trains on the others.",
            .disjoint = true,
            .parameters = {integer("folds", 10, "How many folds.").also_called({"n_splits"}).between(2, 100000),
                           integer("repeats", 1, "How often to do so, with new folds.").between(1, 100000)},
            .roles = {Role::usual}};
  }
  explicit CrossValidation(const Parameters& parameters)
      : folds_(parameters.count("folds")), repeats_(parameters.count("repeats")) {}

  std::vector<Split> split(const Sample& sample, std::span<const Row> /*file_rows*/, Context& context) const override {
    kit::require_two_units(sample);
    if (repeats_ * sample.rows() > 2'000'000'000 || repeats_ * std::min(folds_, sample.rows()) > 10'000'000) {
      throw Error("so many repeats would not fit in memory; lower \"repeats\"");
    }
    if (sample.times && repeats_ > 1)
      throw Error("rows in time order have only one set of folds; leave out \"repeats\"");
    std::vector<Split> splits;
    for (std::size_t repeat = 0; repeat < repeats_; ++repeat) {
      std::ranges::move(kit::cross_validation(sample, folds_, context.random()), std::back_inserter(splits));
    }
    if (sample.times) {
      context.notice(
          fmt::format("each of the {} folds is a stretch of {}, and is tested by a model of the rows before it",
                      splits.size(), sample.times->name()));
    } else if (const std::size_t made = splits.size() / repeats_; made < folds_) {
      context.notice(
          fmt::format("cross-validation has {} folds, one for each {}", made, sample.groups ? "group" : "row"));
    }
    return splits;
  }

 private:
  std::size_t folds_;
  std::size_t repeats_;
};

std::vector<std::vector<Row>> units_in_any_order(const Sample& sample) {
  if (sample.times)
    throw Error("it would train on later rows than it tests on; with `time`, use time-series or holdout");
  kit::require_two_units(sample);
  return kit::units_of(sample);
}

class LeaveOneOut final : public Resampler {
 public:
  static Description describe() {
    return {.name = "leave-one-out",
            .summary = "Tests on each row or group in turn, and trains on all the others.",
            .disjoint = true};
  }

  std::vector<Split> split(const Sample& sample, std::span<const Row> /*file_rows*/,
                           Context& /*context*/) const override {
    std::vector<Split> splits;
    for (std::vector<Row>& unit : units_in_any_order(sample)) splits.push_back({std::move(unit)});
    return splits;
  }
};

class Bootstrap final : public Resampler {
 public:
  static Description describe() {
    return {.name = "bootstrap",
            .summary = "Trains on rows or groups drawn with replacement, and tests on those that were not drawn.",
            .parameters = {integer("repeats", 25, "How many draws.").between(1, 10000)}};
  }

  explicit Bootstrap(const Parameters& parameters) : repeats_(parameters.count("repeats")) {}

  std::vector<Split> split(const Sample& sample, std::span<const Row> /*file_rows*/, Context& context) const override {
    if (repeats_ * sample.rows() > 1'000'000'000)
      throw Error("so many repeats would not fit in memory; lower \"repeats\"");
    const std::vector<std::vector<Row>> units = units_in_any_order(sample);
    std::vector<Split> splits;
    while (splits.size() < repeats_) {
      std::vector<Row> copies(sample.rows());
      for (std::size_t draw = 0; draw < units.size(); ++draw) {
        for (const Row row : units[context.random().below(units.size())]) ++copies[row];
      }
      Split split;
      std::vector<Row>& train = split.train.emplace();
      for (Row row = 0; row < sample.rows(); ++row) {
        train.insert(train.end(), copies[row], row);
        if (copies[row] == 0) split.test.push_back(row);
      }
      if (!split.test.empty()) splits.push_back(std::move(split));
    }
    return splits;
  }

 private:
  std::size_t repeats_;
};

}  // namespace

ASSAY_PLUGIN(CrossValidation, LeaveOneOut, Bootstrap)
