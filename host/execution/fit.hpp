#pragma once

#include <assay/error.hpp>

#include "base/hash.hpp"
#include "base/threads.hpp"
#include "config/experiment.hpp"

namespace assay::host {

/// The services of a trial, which also learn what is running, so that a crash can be blamed on it.
class TrialServices : public PoolServices {
 public:
  virtual void entering(const std::string& /*algorithm*/) const {}
};

/// An error that names its step.
class StepError : public Error {
 public:
  StepError(const std::string& message, bool meant) : Error(message), is_meant(meant) {}
  bool is_meant;  ///< The step threw an Error, and gave nothing malformed.
};

struct Fitting {
  const Catalog& catalog;
  const TrialServices& services;
  Hash seed;  ///< Each step's draws come from this and the steps up to it.
};

/// The whole chain as one model that reads the sample's own columns. Adds the steps that the trainer needs.
/// An Error names the step that failed.
Model fit(const Chain& chain, const Sample& sample, const Fitting& fitting);

/// Runs plugin code, and names the algorithm in whatever it throws.
void in_step(const std::string& name, const TrialServices& services, const std::function<void()>& run);

/// Gives a loaded model's opaque parts their code.
void restore(Model& model, const Catalog& catalog);

}  // namespace assay::host
