#pragma once

// From YAML to typed values and steps.

#include "experiment/experiment.hpp"

namespace assay::host {

/// The node as the parameter's type. Null, with a problem, when it is not allowed.
Value read_value(const Yaml& node, const Parameter& parameter, const Reading& reading);
/// The value of a map's key that is named as the parameter is, or the parameter's default.
Value read_setting(const Yaml& map, const Parameter& parameter, const Reading& reading);

/// Records a problem unless the node is null or a map with only these keys.
void check_keys(const Yaml& node, const std::string& what, const std::vector<std::string>& keys, Problems& problems);

/// A name, or a name with parameters, of one of the kinds.
std::optional<Step> read_step(const Yaml& node, const std::vector<Kind>& kinds, const Reading& reading);

Step make_step(const Entry& entry, const Value::Map& given = {});

/// What every step takes besides its own parameters.
Parameter seed_parameter();

}  // namespace assay::host
