#pragma once

// An experiment file as checked, plain data. No table has been read yet.

#include <filesystem>

#include "config/yaml.hpp"
#include "loader/catalog.hpp"

namespace assay::host {

struct Step {
  const Entry* entry = nullptr;
  Parameters parameters;
  std::optional<std::int64_t> seed;
  std::size_t line = 0;

  const std::string& name() const { return entry->name(); }
  /// A map from its name to its parameters.
  Value to_value() const;
  /// With `{task}` replaced in its paths.
  Step for_task(const std::string& task) const;

  template <class Stage>
  std::shared_ptr<const Stage> create() const {
    return std::static_pointer_cast<const Stage>(std::shared_ptr<const Algorithm>(entry->create(parameters)));
  }
};

/// Transforms, one trainer, and pruners.
using Chain = std::vector<Step>;
const Step& trainer_of(const Chain& chain);

/// What one `each` or `best-of` came to.
struct Choice {
  std::string position;  ///< "step 2" or "cart.min-leaf".
  std::string value;
};

struct Variant {
  Chain chain;
  std::vector<Choice> choices;
};

struct Pipeline {
  std::string name;
  std::string family;  ///< Its name in the file, which all pipelines of one `each` grid share.
  std::vector<Choice> choices;
  std::vector<Variant> variants;  ///< Several when `best-of` chooses among them.
};

/// A column's name or a glob.
struct Pattern {
  std::string text;
  std::size_t line = 0;
};

/// One data file and how to read it.
struct DataSpec {
  Yaml source;  ///< As written.
  std::filesystem::path file;
  std::string name;
  std::vector<Pattern> targets;
  std::optional<Task> task;
  std::vector<std::pair<Pattern, ColumnRequest>> types;
  std::vector<Pattern> use;
  std::vector<Pattern> ignore;
  Notation notation;
  std::vector<std::pair<Pattern, std::vector<std::string>>> missing_by_column;
  std::optional<Pattern> group;
  std::optional<Pattern> weight;
  std::optional<Pattern> frequency;
  std::optional<Pattern> time;
  std::optional<Pattern> where;
  std::vector<std::pair<Pattern, std::string>> references;
  std::vector<std::pair<Pattern, int>> monotone;  ///< As `Sample::monotone` counts the directions.
  Step reader;

  bool targets_all() const { return targets.size() == 1 && targets[0].text == "*"; }
};

struct Experiment {
  std::vector<DataSpec> data;
  std::vector<Pipeline> pipelines;
  Value::Map written_pipelines;  ///< With their `each` and `best-of`, and all defaults.
  Step split;
  std::vector<Step> metrics;  ///< Empty leaves them to each task.
  std::optional<bool> refit;
  std::optional<double> timeout;
  std::int64_t seed = 1;
  bool report_points = true;  ///< Whether the report may plot a sample of single rows.
};

/// What reading any part of an experiment needs.
struct Reading {
  const Catalog& catalog;
  std::filesystem::path folder;  ///< Paths are relative to this.
  Problems& problems;
};

/// Leaves out the parts that have problems.
Experiment read_experiment(const Yaml& root, const Reading& reading);
/// A glob gives one for each match.
std::vector<DataSpec> read_data(const Yaml& node, const Reading& reading);
void read_pipelines(const Yaml& node, const Reading& reading, Experiment& experiment);

}  // namespace assay::host
