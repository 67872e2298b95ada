#pragma once

#include <assay/data/column.hpp>
#include <string>

namespace assay::host {

/// Why the column only tells rows or subjects apart, as a key or free text does, so that a model must not learn from
/// it. Empty for any other column.
std::string why_an_identifier(const Column& column);

}  // namespace assay::host
