#pragma once

// The keys of an experiment file, declared once for reading it and for its JSON Schema.

#include <assay/parameters.hpp>

namespace assay::host {

struct Key {
  Parameter parameter;
  std::string schema;  ///< In JSON, where the parameter's type does not say it.
};

const std::vector<Key>& top_keys();
const std::vector<Key>& data_keys();
const std::vector<Key>& evaluate_keys();
const std::vector<Key>& report_keys();

std::vector<std::string> names_of(const std::vector<Key>& keys);
const Parameter& key_named(const std::vector<Key>& keys, const std::string& name);

}  // namespace assay::host
