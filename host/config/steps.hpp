#pragma once

// From YAML to typed values and steps.

#include "config/experiment.hpp"

namespace assay::host {

/// The node as the parameter's type. Null, with a problem, when it is not allowed.
Value read_value(const Yaml& node, const Parameter& parameter, const Reading& reading);
/// The value of a map's key that is named as the parameter is, or the parameter's default.
Value read_setting(const Yaml& map, const Parameter& parameter, const Reading& reading);

/// Records a problem unless the node is null or a map with only these keys.
void check_keys(const Yaml& node, const std::string& what, const std::vector<std::string>& keys, Problems& problems);

/// A name, or a name with parameters, of one of the kinds.
std::optional<Step> read_step(const Yaml& node, const std::vector<Kind>& kinds, const Reading& reading);

/// A whole pipeline without choices, in a valid order. Empty, with problems, when it is not.
std::optional<Chain> read_chain(const Yaml& node, const std::string& what, const Reading& reading);
/// The pipeline that a `steps` parameter holds. Throws an Error for a bad one.
Chain chain_of(const Value& steps, const Catalog& catalog);
/// The step, and all those that its parameters hold.
Chain with_inner_steps(const Step& step, const Catalog& catalog);

Step make_step(const Entry& entry, const Value::Map& given = {});

/// What every step takes besides its own parameters.
Parameter seed_parameter();

/// The inputs that its parameters name, also by globs.
std::vector<std::string> columns_named_by(const Step& step);

}  // namespace assay::host
