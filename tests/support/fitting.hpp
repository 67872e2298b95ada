// Fitting with the bundled plugins in the test's own process.
#pragma once

#include <assay/plugin.hpp>
#include <assay/predict.hpp>
#include <assay/print.hpp>
#include <functional>
#include <string>

#include "loader/catalog.hpp"
#include "support/program.hpp"

namespace assay::test {

const host::Catalog& catalog();

/// A file whose last column is the target. `settings` are further keys of `data`, as in "weight: w".
Sample load(const std::string& file, const std::string& settings = "");
/// The same from CSV text.
Sample sample_from(const std::string& csv, const std::string& settings = "");
/// CSV text with a row for each call.
std::string table(const std::string& header, std::size_t rows, const std::function<std::string(std::size_t)>& row);

struct Shape {
  std::size_t rows = 100;
  std::size_t numeric = 3;
  std::size_t nominal = 2;
  std::size_t classes = 2;    ///< 0 for a numeric target.
  std::size_t values = 1000;  ///< That a numeric column can take.
  std::size_t levels = 4;
  double missing = 0;
  bool weighted = false;
};
/// Columns x0, x1, ... and a noisy target that depends on the first and the last.
Sample random_sample(const Shape& shape, std::uint64_t seed);

/// `steps` is a pipeline in YAML, such as "[mdl, naive-bayes]".
Model fit(const std::string& steps, const Sample& sample, std::uint64_t seed = 1);
std::string exported(const Model& model, const std::string& exporter);
std::size_t count_right(const Model& model, const Sample& sample);
const Summary& summary_of(const Model& model, const std::string& title);
/// The mean score on the given folds of each of the sets, by default the 15 with classes.
std::vector<double> scores_on_folds(const std::string& steps, const std::string& metric = "accuracy",
                                    std::vector<std::string> sets = {});
double mean(const std::vector<double>& numbers);

/// Matches a number that agrees to so many significant digits.
inline auto Agrees(double expected, int digits = 8) {
  return testing::DoubleNear(expected, std::abs(expected) * std::pow(10, -digits) + 1e-300);
}

}  // namespace assay::test
