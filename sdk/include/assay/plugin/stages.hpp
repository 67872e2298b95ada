#pragma once

#include <assay/data/source.hpp>
#include <assay/error.hpp>
#include <assay/model/recipe.hpp>
#include <assay/predict.hpp>
#include <iosfwd>

// The seven kinds of algorithm. An algorithm is made from its parameters and then never changes:
// one object serves many trials at once. It reports a failure by throwing, best an assay::Error.
namespace assay {

class Algorithm {
 public:
  virtual ~Algorithm() = default;
};

class Reader : public Algorithm {
 public:
  static constexpr Kind kind = Kind::reader;
  virtual std::unique_ptr<Source> open(const std::string& path, Context& context) const = 0;
};

class Transform : public Algorithm {
 public:
  static constexpr Kind kind = Kind::transform;
  virtual Recipe fit(const Sample& sample, Context& context) const = 0;
  /// Only for a transform whose expressions have opaque functions: the one that saved this state.
  virtual std::shared_ptr<const OpaqueFunction> restore(const Value& /*state*/) const {
    throw Error("it does not implement restore()");
  }
};

/// A trainer or a pruner.
class ModelMaker : public Algorithm {
 public:
  /// Only for a maker of opaque models: the predictor that saved this state.
  virtual std::shared_ptr<const Predictor> restore(const Value& /*state*/) const {
    throw Error("it does not implement restore()");
  }
};

class Trainer : public ModelMaker {
 public:
  static constexpr Kind kind = Kind::trainer;
  /// The model's column numbers are those of `sample.inputs`.
  virtual Model train(const Sample& sample, Context& context) const = 0;
};

/// Fits all the steps before a pruner again, on some rows of its sample. Thread-safe.
using Refit = std::function<Model(const RowSet& rows)>;

class Pruner : public ModelMaker {
 public:
  static constexpr Kind kind = Kind::pruner;
  /// The sample holds the untransformed training rows, and the model reads them as `align` presents them.
  virtual Model prune(Model model, const Sample& sample, const Refit& refit, Context& context) const = 0;
};

struct Split {
  std::vector<Row> test;  ///< Ascending.
  /// Ascending; a repeated row weighs more. When absent, all the rows outside `test`.
  std::optional<std::vector<Row>> train;

  bool operator==(const Split&) const = default;
};

class Resampler : public Algorithm {
 public:
  static constexpr Kind kind = Kind::resampler;
  /// `file_rows` has each row's place in the data file, counted from 0, and then the file's number of
  /// rows. They differ from the sample's own where rows had no target. Appended rows are numbered on from there.
  virtual std::vector<Split> split(const Sample& sample, std::span<const Row> file_rows, Context& context) const = 0;
  /// Whether it takes the file's order for that of time. Inner splits then do so too.
  virtual bool follows_file_order() const { return false; }
};

/// Scores one model. Over several splits, the result is the mean of their scores, weighted by their test rows. That is
/// exact for any mean over rows; for other figures see `PooledMetric`.
class Metric : public Algorithm {
 public:
  static constexpr Kind kind = Kind::metric;
  /// `predictions` are this model's, for rows of `test`, which has all the task's inputs. Empty when the metric is
  /// undefined on them.
  virtual std::optional<double> score(const Model& model, const Sample& test, const Predictions& predictions) const = 0;
};

/// A metric that needs no model and no inputs, and so can score the test rows of all splits together, as R² must.
class PooledMetric : public Metric {
 public:
  /// `test` has the targets and weights.
  virtual std::optional<double> score_rows(const Sample& test, const Predictions& predictions) const = 0;

  std::optional<double> score(const Model& /*model*/, const Sample& test, const Predictions& predictions) const final {
    Sample rows = test;
    rows.inputs.columns.clear();
    return score_rows(rows, predictions);
  }
};

class Exporter : public Algorithm {
 public:
  static constexpr Kind kind = Kind::exporter;
  virtual void write(const Model& model, std::ostream& out) const = 0;
};

}  // namespace assay
