#pragma once

#include <assay/print.hpp>

namespace assay {

std::string form_text(const Tree& tree, const Model& model);
std::string form_text(const RuleSet& set, const Model& model);
std::string form_text(const SumOfTerms& sum, const Model& model);

}  // namespace assay
