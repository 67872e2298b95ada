#pragma once

#include "loader/catalog.hpp"

namespace assay::host {

/// A JSON Schema (draft 7) of the experiment files that these algorithms allow.
Value experiment_schema(const Catalog& catalog);

}  // namespace assay::host
