#pragma once

#include <assay/data/sample.hpp>
#include <assay/model/rules.hpp>

/// Reads "If ... then ..." as assay prints it; the figures in brackets and the target's name may be left out.
/// "Otherwise ..." gives a rule without conditions. Throws an Error that quotes the rule.
assay::Rule parse_rule(const std::string& text, const assay::Sample& sample);
