#pragma once

#include <assay/data/variable.hpp>
#include <assay/parameters.hpp>

namespace assay {

enum class Kind : std::uint8_t { reader, transform, trainer, pruner, resampler, metric, exporter };
enum class Task : std::uint8_t { classification, regression };
/// In the order of the alternatives of `Model::form`.
enum class Form : std::uint8_t { tree, terms, rules, forest, opaque, ensemble };

std::string_view name_of(Kind kind);
std::string_view name_of(Task task);
std::string_view name_of(Form form);

/// What a trainer can take. The host puts the steps that make up for the rest in front of it.
struct Inputs {
  std::string discretizer;  ///< Names the transform that must first bin the numeric columns, if any.
  bool missing = true;      ///< Without this, `impute` fills the missing cells first.
  bool weights = true;      ///< Without this, an experiment with row weights is refused.
  bool constants = false;   ///< With this, columns that have one value are not dropped first.
  /// Adds two last inputs, `(row)` and `(split)`, counted from 1 as in the results. Such a model
  /// answers only for its own split's test rows, and is not saved.
  bool positions = false;
  bool monotone = false;  ///< Without this, an experiment with `data.monotone` is refused. Also for pruners.
};

inline Inputs nominal_by(std::string discretizer) { return {.discretizer = std::move(discretizer)}; }

/// What the host may use an algorithm for, without knowing its name.
enum class Role : std::uint8_t {
  baseline,   ///< A trainer that others must beat.
  imputer,    ///< The transform that fills missing cells for a trainer that cannot take them.
  describer,  ///< A tree trainer with `max-depth` and `min-leaf`, which describes where two models disagree.
  example,    ///< A quick trainer, with whose models `assay check` tries other algorithms.
  yardstick,  ///< A black box, against which the verdict says what readability costs.
  usual,      ///< The reader, resampler or exporter that is used when none is named.
};

/// Everything that the host knows of an algorithm.
struct Description {
  std::string name;  ///< Lower-case words joined by hyphens.
  std::string summary;
  std::vector<Task> tasks = {Task::classification, Task::regression};
  Inputs inputs;                 ///< Trainers.
  std::vector<Form> takes;       ///< Pruners and exporters; empty means any.
  std::optional<Form> gives;     ///< Trainers, and pruners that change the form.
  bool learns = true;            ///< Trainers: it beats the baseline on an easy table.
  bool disjoint = false;         ///< Resamplers: by default no row is tested twice, nor trained on where it is tested.
  bool lower_is_better = false;  ///< Metrics.
  bool of_model = false;         ///< Metrics that do not depend on the test rows.
  std::vector<std::string> extensions;  ///< Readers: the files that it opens by default, such as ".csv".
  std::vector<Parameter> parameters;
  double least = -infinity;  ///< Metrics: the range of their values, which bounds their intervals.
  double most = infinity;
  /// Metrics that only compare rows with each other. They are best taken within each split, where one model scored all.
  bool of_ranks = false;
  bool adds_columns = false;  ///< Transforms that make columns which later steps may name.
  std::vector<Role> roles;
  /// What other tools call it, each with the steps to write instead: `{"J48", "[c45, error-based]"}`.
  std::vector<std::pair<std::string, std::string>> aliases;
};

}  // namespace assay
