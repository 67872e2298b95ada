#pragma once

#include <assay/model/model.hpp>

#include "evaluation/standings.hpp"

namespace assay::host {

/// The model as the page draws it, with at most so many nodes, rules or terms.
Value model_view(const Model& model, std::size_t most);

Value firmness_view(std::span<const Firmness> lines, std::size_t most);

}  // namespace assay::host
