#pragma once

#include "cli/commands.hpp"
#include "config/experiment.hpp"

namespace assay::host {

/// `data` with the file and the flags of the command line set in it.
Yaml with_data_flags(Yaml data, const Options& options);

/// The command's one table. Throws an Error for a flag that makes no sense.
DataSpec data_spec(const Options& options, const Catalog& catalog);

}  // namespace assay::host
