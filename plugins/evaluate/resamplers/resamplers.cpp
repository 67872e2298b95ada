#include <fmt/core.h>

#include <algorithm>
#include <assay/files.hpp>
#include <assay/kit/folds.hpp>
#include <assay/plugin.hpp>
#include <assay/text.hpp>
#include <charconv>
#include <cmath>
#include <map>
#include <numeric>

namespace {

using namespace assay;

void require_two_units(const Sample& sample) {
  if (kit::count_units(sample) < 2) throw Error("all rows are in one group, so none can be held out");
}

class CrossValidation final : public Resampler {
 public:
  static Description describe() {
    return {.name = "cross-validation",
            .summary = "Tests on each of several stratified folds in turn, and trains on the others.",
            .parameters = {integer("folds", 10, "How many folds.").between(2, 100000),
                           integer("repeats", 1, "How often to do so, with new folds.").between(1, 100000)}};
  }
  explicit CrossValidation(const Parameters& parameters)
      : folds_(parameters.count("folds")), repeats_(parameters.count("repeats")) {}

  std::vector<Split> split(const Sample& sample, std::span<const Row> /*file_rows*/, Context& context) const override {
    require_two_units(sample);
    if (repeats_ * sample.rows() > 2'000'000'000 || repeats_ * std::min(folds_, sample.rows()) > 10'000'000) {
      throw Error("so many repeats would not fit in memory; lower \"repeats\"");
    }
    std::vector<Split> splits;
    for (std::size_t repeat = 0; repeat < repeats_; ++repeat) {
      for (auto& fold : kit::make_folds(sample, folds_, context.random())) splits.push_back({std::move(fold)});
    }
    if (const std::size_t made = splits.size() / repeats_; made < folds_) {
      context.notice(fmt::format("cross-validation has {} folds, one for each {}", made, sample.groups ? "group" : "row"));
    }
    return splits;
  }

 private:
  std::size_t folds_;
  std::size_t repeats_;
};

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

class Holdout final : public Resampler {
 public:
  static Description describe() {
    return {.name = "holdout",
            .summary = "Tests once, on a share of the rows.",
            .parameters = {number("test", 0.3, "The share of the rows to test on.").strictly_between(0, 1),
                           flag("shuffle", true, "Draw a stratified sample. Otherwise the last rows are the test.")}};
  }
  explicit Holdout(const Parameters& parameters) : share_(parameters.number("test")), shuffle_(parameters.flag("shuffle")) {}

  std::vector<Split> split(const Sample& sample, std::span<const Row> /*file_rows*/, Context& context) const override {
    require_two_units(sample);
    if (shuffle_) return {{kit::hold_out(sample, share_, context.random())}};
    const double first = std::max(1.0, std::floor((1 - share_) * static_cast<double>(sample.rows()) + 1e-6));
    return {{whole_groups_where(sample, [first](Row row) { return row >= first; })}};
  }

 private:
  double share_;
  bool shuffle_;
};

class FoldFile final : public Resampler {
 public:
  static Description describe() {
    return {.name = "fold-file",
            .summary = "Cross-validates on the folds that a file gives.",
            .parameters = {parameter("file", Parameter::Type::file, "One fold number a line, for each row of the data.").required()}};
  }
  explicit FoldFile(const Parameters& parameters) : path_(parameters.text("file")) {}

  std::vector<Split> split(const Sample& sample, std::span<const Row> file_rows, Context& /*context*/) const override {
    const std::vector<std::int64_t> fold_of = read_folds();
    if (fold_of.size() != file_rows.back()) {
      throw Error(fmt::format("{} has {}, and the data has {}", path_, counted(fold_of.size(), "fold number"),
                              counted(file_rows.back(), "row")));
    }
    std::map<std::int64_t, Split> folds;
    for (Row row = 0; row < sample.rows(); ++row) folds[fold_of[file_rows[row]]].test.push_back(row);
    if (folds.size() < 2) throw Error(path_ + " puts all rows in one fold");
    std::vector<Split> splits;
    splits.reserve(folds.size());
    for (auto& [number, fold] : folds) splits.push_back(std::move(fold));
    return splits;
  }

 private:
  std::vector<std::int64_t> read_folds() const {
    const FileBytes file = read_text_file(path_);
    constexpr std::string_view spaces = " \t\r\n";
    std::vector<std::int64_t> folds;
    for (std::size_t at = file.bytes.find_first_not_of(spaces); at != std::string_view::npos;) {
      const std::size_t end = file.bytes.find_first_of(spaces, at);
      const std::string_view word = file.bytes.substr(at, end - at);
      const auto parsed = std::from_chars(word.begin(), word.end(), folds.emplace_back());
      if (parsed.ec != std::errc() || parsed.ptr != word.end()) {
        throw Error(fmt::format("{}:{}: \"{}\" is not a fold number", path_, line_at(file.bytes, at), word));
      }
      at = file.bytes.find_first_not_of(spaces, end);
    }
    return folds;
  }

  std::string path_;
};

class None final : public Resampler {
 public:
  static Description describe() { return {.name = "none", .summary = "Trains on all rows and tests on the same ones."}; }

  std::vector<Split> split(const Sample& sample, std::span<const Row> /*file_rows*/, Context& context) const override {
    context.notice("the models are tested on their own training rows, so the scores are optimistic");
    std::vector<Row> rows(sample.rows());
    std::iota(rows.begin(), rows.end(), 0);
    return {{rows, rows}};
  }
};

}  // namespace

ASSAY_PLUGIN(CrossValidation, Holdout, FoldFile, None)
