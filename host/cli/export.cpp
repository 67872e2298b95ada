#include <fmt/format.h>

#include <algorithm>
#include <assay/model_file.hpp>

#include "base/signals.hpp"
#include "base/whole_file.hpp"
#include "cli/commands.hpp"
#include "config/steps.hpp"

namespace assay::host {
namespace {

/// `--name value`, `--name=value`, and `--name` alone for true. A repeated name makes a list.
Yaml settings_from(const std::vector<std::string>& words) {
  Yaml settings;
  for (std::size_t i = 0; i < words.size(); ++i) {
    if (!words[i].starts_with("--"))
      throw Error(fmt::format("\"{}\" was not expected; the format goes after --as, and each value needs its own flag",
                              words[i]));
    const std::size_t equals = words[i].find('=');
    const std::string name = words[i].substr(2, equals - 2);
    std::string value = "true";
    if (equals != std::string::npos)
      value = words[i].substr(equals + 1);
    else if (i + 1 < words.size() && !words[i + 1].starts_with("--"))
      value = words[++i];
    if (name == "format") throw Error("the format goes after --as");
    std::vector<Yaml> values = settings[name].as_list();
    values.push_back(yaml_of(value));
    settings.set(name, values.size() == 1 ? values[0] : Yaml{.shape = Yaml::Shape::list, .items = values});
  }
  return settings;
}

/// Without --as, a file such as model.sql says it.
std::string format_for(const Options& options, const Catalog& catalog) {
  if (!options.format.empty()) return options.format;
  std::string extension = options.out.substr(options.out.rfind('.') + 1);
  const Entry* named = catalog.find(extension);
  return named != nullptr && named->kind == Kind::exporter ? extension
                                                           : catalog.in_role(Kind::exporter, Role::usual).name();
}

}  // namespace

int export_command(const Options& options, const Catalog& catalog) {
  const std::string format = format_for(options, catalog);
  Problems problems("");
  Yaml node;
  node.set(format, settings_from(options.exporter_flags));
  const std::optional<Step> step = read_step(node, {Kind::exporter}, {catalog, "", problems});
  problems.throw_if_any();
  const Model model = load_model(options.models[0]);
  const std::vector<Form>& takes = step.value().entry->description.takes;
  if (!takes.empty() && std::ranges::count(takes, form_of(model)) == 0) {
    throw Error(
        fmt::format("\"{}\" cannot express a {}, which {} is", format, name_of(form_of(model)), options.models[0]));
  }
  protect_inputs(options.out, options.models);
  const CrashReport report(step.value().entry->with_plugin());
  write_output(options.out, [&](std::ostream& out) { step.value().create<Exporter>()->write(model, out); });
  return 0;
}

}  // namespace assay::host
