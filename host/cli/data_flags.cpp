#include "cli/data_flags.hpp"

#include <sstream>

namespace assay::host {
namespace {

/// A value in brackets or braces is YAML, and any other is text.
Yaml flag_value(const std::string& key, const std::vector<std::string>& values) {
  if (values.size() > 1) return yaml_of(values);
  if (values[0].starts_with('{') || (values[0].starts_with('[') && values[0].ends_with(']'))) {
    Problems problems("--" + key);
    const Yaml parsed = parse_yaml(values[0], problems);
    problems.throw_if_any();
    return yaml_of(value_of(parsed));
  }
  return yaml_of(values[0]);
}

}  // namespace

Yaml with_data_flags(Yaml data, const Options& options) {
  if (!options.data.empty()) data.set("file", yaml_of(options.data));
  for (const auto& [key, values] : options.data_flags) data.set(key, flag_value(key, values));
  return data;
}

DataSpec data_spec(const Options& options, const Catalog& catalog) {
  Problems problems("");
  const std::vector<DataSpec> specs = read_data(with_data_flags({}, options), {catalog, "", problems});
  problems.throw_if_any();
  if (specs.size() != 1) throw Error(options.data + " matches several files; name one");
  return specs[0];
}

}  // namespace assay::host
