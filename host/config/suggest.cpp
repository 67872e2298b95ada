#include "config/suggest.hpp"

#include <assay/text.hpp>

namespace assay::host {

std::string algorithm_suggestion(const std::string& unknown, const Catalog& catalog, const std::vector<Kind>& kinds) {
  const std::vector<std::string> names = catalog.names(kinds);
  for (const std::string& name : names) {
    for (const auto& [alias, steps] : catalog.find(name)->description.aliases) {
      if (bare_name(alias) == bare_name(unknown)) return "; in assay that is " + steps;
    }
  }
  const std::string near = suggestion(unknown, names);
  return near.ends_with('?') ? near : near + ". For a plugin of your own, name its folder with --plugins";
}

std::string parameter_suggestion(const std::string& unknown, const std::vector<Parameter>& parameters) {
  std::vector<std::string> names;
  for (const Parameter& parameter : parameters) {
    for (const std::string& alias : parameter.aliases) {
      if (bare_name(alias) == bare_name(unknown)) return "; in assay that is \"" + parameter.name + "\"";
    }
    names.push_back(parameter.name);
  }
  return suggestion(unknown, names);
}

}  // namespace assay::host
