// Using an algorithm of any kind once, as the host would.
#pragma once

#include "execution/fit.hpp"

namespace assay::host {

/// A broken rule. Its message says what was expected.
class Fault : public std::logic_error {
 public:
  using std::logic_error::logic_error;
};

inline void expect(bool holds, const std::string& expectation) {
  if (!holds) throw Fault("expected " + expectation);
}

/// An Error that the algorithm meant, and not a malformed result or another exception.
bool is_refusal(const Error& error);
/// Returns false for a refusal, and lets any other failure through.
bool unless_refused(const std::function<void()>& attempt);

struct Subject {
  const Catalog& catalog;
  const Entry& entry;
  std::filesystem::path scratch;
  std::string data;  ///< A file for a reader.

  /// With the examples for the required parameters that are not given.
  Step step(Value::Map given = {}) const;
  std::string write(const std::string& name, std::string_view content) const;
};

struct Use {
  const Subject& subject;
  Step step;
  const TrialServices& services;
  std::uint64_t seed = 1;
};

/// For a transform, a trainer or a pruner: a model for each bundled trainer that it is tried with.
std::vector<Model> models_from(const Use& use, const Sample& sample);
std::vector<Split> splits_from(const Use& use, const Sample& sample);
std::string cells_from(const Use& use, const std::string& file);

/// With the columns of its rows' positions, for a trainer that asks for those.
Table inputs_for(const Subject& subject, Table inputs);
/// Throws a Fault unless the predictions are finite and their probabilities sum to one.
Predictions sound_predictions(const Model& model, const Table& inputs);

/// Uses the algorithm on the sample, checks that what it gives is well formed, and returns that as bytes to compare.
std::string exercise(const Use& use, const Sample& sample);

}  // namespace assay::host
