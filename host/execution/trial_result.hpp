#pragma once

#include <assay/data/variable.hpp>
#include <assay/model/predictions.hpp>
#include <map>
#include <string>
#include <vector>

namespace assay::host {

enum class Status : std::uint8_t { ok, failed, timeout };

/// What a worker sends back and the journal keeps.
struct TrialResult {
  Status status = Status::ok;
  std::string error;
  std::vector<double> scores;                   ///< By metric; NaN where one is undefined.
  std::vector<std::vector<double>> replicates;  ///< By metric, where there is only one split; see `jackknife`.
  double size = missing_number;                 ///< The model's length.
  std::vector<double> prior;                    ///< The shares of the classes in the training rows.
  double fit_seconds = 0;
  double predict_seconds = 0;
  Predictions predictions;                 ///< For the test rows.
  double training_error = missing_number;  ///< As `error_share` gives it, on a sample of the training rows.
  double explained = missing_number;       ///< The share of the target's impurity that the model removes.
  std::map<std::string, double> importance;
  std::vector<std::string> notices;
  std::string steps;       ///< In JSON.
  std::string chosen;      ///< What `best-of` chose.
  std::string model;       ///< The model's file, if it is to be saved.
  std::string outline;     ///< The file of its `outline_of`, where lines are to be compared between the folds.
  std::string unreadable;  ///< What the report shows of a saved forest, which spares it reading the file.
};

std::string to_bytes(const TrialResult& result);
TrialResult from_bytes(std::string_view bytes);
inline bool succeeded(std::string_view bytes) { return bytes.starts_with(static_cast<char>(Status::ok)); }

}  // namespace assay::host
