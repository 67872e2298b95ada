#pragma once

// A data file as it was read, with each column's role.

#include "base/threads.hpp"
#include "config/experiment.hpp"

namespace assay::host {

struct Dataset {
  DataSpec spec;
  Table table;                ///< The columns that have a role.
  std::size_t file_rows = 0;  ///< Any rows beyond these come from the resampler's own file.
  std::vector<std::size_t> inputs;
  std::vector<std::size_t> targets;
  std::vector<bool> holds_whole_numbers;  ///< By column: its few categories could as well be numbers.
  std::optional<std::size_t> group;
  std::optional<std::size_t> weight;
  std::optional<std::size_t> frequency;
  std::optional<std::size_t> time;
  std::vector<std::size_t> for_resampler;  ///< Columns that it names.
  std::optional<Column> where;             ///< 1 for the rows to use.
  std::map<std::string, int> monotone;
  std::vector<std::string> notices;
  std::string how_read;
  double load_seconds = 0;
};

/// `split` may name further columns or rows to read. Empty, with problems, when the file cannot be used.
std::optional<Dataset> load_dataset(const DataSpec& spec, const Step* split, const PoolServices& services,
                                    Problems& problems);

/// "numeric", "date", "nominal" and so on.
const char* type_name(const Variable& variable);

}  // namespace assay::host
