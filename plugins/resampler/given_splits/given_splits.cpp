#include <fmt/core.h>

#include <assay/files.hpp>
#include <assay/plugin.hpp>
#include <assay/text.hpp>
#include <charconv>
#include <map>
#include <numeric>

namespace {

using namespace assay;

class FoldFile final : public Resampler {
 public:
  static Description describe() {
    std::string example;
    for (int row = 0; row < 60; ++row) example += "1\n2\n";
    return {.name = "fold-file",
            .summary = "Cross-validates on the folds that a file gives.",
            .disjoint = true,
            .parameters = {parameter("file", Parameter::Type::file, "One fold number a line, for each row of the data.")
                               .required(example)}};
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
  static Description describe() {
    return {.name = "none", .summary = "Trains on all rows and tests on the same ones."};
  }

  std::vector<Split> split(const Sample& sample, std::span<const Row> /*file_rows*/, Context& context) const override {
    context.notice("the models are tested on their own training rows, so the scores are optimistic");
    std::vector<Row> rows(sample.rows());
    std::iota(rows.begin(), rows.end(), 0);
    return {{rows, rows}};
  }
};

class TestFile final : public Resampler {
 public:
  static Description describe() {
    return {.name = "test-file",
            .summary = "Trains on all rows, and tests on those of another file.",
            .disjoint = true,
            .parameters = {parameter("file", Parameter::Type::table,
                                     "A table with the same columns, which is read with the task's types.")
                               .required("")}};
  }

  std::vector<Split> split(const Sample& sample, std::span<const Row> file_rows, Context& /*context*/) const override {
    Split split;
    for (Row row = 0; row < sample.rows(); ++row) {
      if (file_rows[row] >= file_rows.back()) split.test.push_back(row);
    }
    return {split};
  }
};

}  // namespace

ASSAY_PLUGIN(FoldFile, None, TestFile)
