#pragma once

#include "data/dataset.hpp"

namespace assay::host {

/// One target of a data set, with the rows that can be learnt from.
struct TaskData {
  std::string name;
  std::shared_ptr<const Dataset> data;  ///< Without its table.
  Table inputs;                         ///< With all of the file's rows where many targets share it; see `sample_of`.
  Table for_resampler;
  Sample frame;                                       ///< The usable rows, without inputs.
  std::shared_ptr<const std::vector<Row>> file_rows;  ///< As a resampler gets them.
  std::vector<std::string> notices;

  bool has_balanced_costs() const { return data->spec.source["costs"].is_scalar(); }
  Task kind() const { return frame.task(); }
  /// As the results count it: from 1, in the file that it came from.
  std::size_t row_number(Row row) const;
};

/// `trainers` settle what a target of a few whole numbers is.
std::vector<TaskData> make_tasks(Dataset dataset, const std::vector<const Entry*>& trainers, const Context& context,
                                 Problems& problems);

Sample sample_of(const TaskData& task, const Context& context);

}  // namespace assay::host
