#pragma once

// The way out for a model that fits none of the plain forms. It is evaluated, saved and used by
// `assay predict`, but cannot be drawn or exported, and needs its plugin to be installed.

#include <assay/model/predictions.hpp>
#include <assay/model/recipe.hpp>
#include <assay/util/value.hpp>
#include <memory>
#include <optional>
#include <string>

namespace assay {

class Predictor {
 public:
  virtual ~Predictor() = default;
  /// Sets each row's number, or its probabilities. A class that it leaves NaN becomes the one of least
  /// expected cost. The table has the columns that the trainer saw; a new category is a missing cell.
  virtual void predict(const Table& table, const Predictions& out) const = 0;
  /// What `ModelMaker::restore` needs to make this again.
  virtual Value save() const = 0;
};

struct Opaque {
  std::shared_ptr<const Predictor> predictor;  ///< Empty in a loaded model, until its trainer restores it.
  std::string text;                            ///< Shown in place of the model.
  std::optional<std::size_t> size;

  Value state;                  ///< In a loaded model: a list of one item, which the predictor saved.
  std::vector<Recipe> recipes;  ///< Set by the host: they turn the model's columns into the trainer's.
  std::string maker;            ///< Set by the host: the pruner that restores it, where the trainer does not.
};

}  // namespace assay
