#include <fmt/format.h>

#include <assay/text.hpp>

#include "base/whole_file.hpp"
#include "cli/commands.hpp"
#include "config/schema.hpp"
#include "config/suggest.hpp"
#include "config/yaml.hpp"

namespace assay::host {
namespace {

template <class Enum>
std::vector<std::string> names_of(const std::vector<Enum>& values) {
  std::vector<std::string> names;
  names.reserve(values.size());
  for (const Enum value : values) names.emplace_back(name_of(value));
  return names;
}

std::string default_text(const Parameter& parameter) {
  return parameter.is_required
             ? "(required)"
             : (parameter.type == Parameter::Type::steps ? "[" + join(parameter.default_value.texts(), ", ") + "]"
                                                         : yaml_of(parameter.default_value).text);
}

/// What it takes and gives, in sentences.
std::string abilities(const Entry& entry) {
  const Description& about = entry.description;
  std::vector<std::string> parts;
  if (entry.kind != Kind::reader && entry.kind != Kind::exporter)
    parts.push_back("For " + join(names_of(about.tasks), " and ") + ".");
  if (!about.extensions.empty()) parts.push_back("Opens " + join(about.extensions, ", ") + ".");
  if (!about.takes.empty()) parts.push_back("Takes: " + join(names_of(about.takes), ", ") + ".");
  if (about.gives) parts.push_back(fmt::format("Gives: {}.", name_of(*about.gives)));
  if (!about.inputs.discretizer.empty())
    parts.push_back("Numeric columns are first cut by " + about.inputs.discretizer + ".");
  if (!about.inputs.missing) parts.emplace_back("Missing cells are first filled by impute.");
  if (!about.inputs.weights) parts.emplace_back("Takes no row weights.");
  if (about.inputs.monotone) parts.emplace_back("Obeys `data.monotone`.");
  if (entry.kind == Kind::metric) parts.emplace_back(about.lower_is_better ? "Lower is better." : "Higher is better.");
  return join(parts, " ");
}

Value entry_json(const Entry& entry) {
  const Description& about = entry.description;
  Value::List parameters;
  for (const Parameter& parameter : about.parameters) {
    parameters.emplace_back(Value::Map{{"name", parameter.name},
                                       {"takes", expectation(parameter)},
                                       {"default", parameter.default_value},
                                       {"required", parameter.is_required},
                                       {"help", parameter.help}});
  }
  return Value::Map{{"name", about.name},
                    {"kind", std::string(name_of(entry.kind))},
                    {"summary", about.summary},
                    {"tasks", names_of(about.tasks)},
                    {"takes", names_of(about.takes)},
                    {"gives", about.gives ? Value(std::string(name_of(*about.gives))) : Value()},
                    {"parameters", parameters},
                    {"library", entry.library.string()}};
}

std::string entry_text(const Entry& entry) {
  std::string text = fmt::format("{} ({}, from {})\n\n{}\n{}\n", entry.name(), name_of(entry.kind),
                                 entry.library.string(), entry.description.summary, abilities(entry));
  for (const Parameter& parameter : entry.description.parameters) {
    const std::string default_value =
        parameter.default_value.is_null() ? default_text(parameter) : "(default " + default_text(parameter) + ")";
    text +=
        fmt::format("\n  {}: {} {}\n      {}\n", parameter.name, expectation(parameter), default_value, parameter.help);
  }
  return text;
}

std::string entry_markdown(const Entry& entry) {
  std::string text =
      fmt::format("\n### {}\n\n{}\n", entry.name(), trimmed(entry.description.summary + " " + abilities(entry)));
  if (!entry.description.parameters.empty())
    text += "\n| parameter | takes | default | meaning |\n| --- | --- | --- | --- |\n";
  for (const Parameter& parameter : entry.description.parameters) {
    text += fmt::format("| `{}` | {} | {} | {} |\n", parameter.name, expectation(parameter), default_text(parameter),
                        parameter.help);
  }
  return text;
}

std::string listing(const Catalog& catalog, const Options& options) {
  Value::List json;
  std::string text = options.markdown ? "# Algorithm reference\n\n`assay plugins --markdown` makes this page from the "
                                        "plugins' own descriptions. Every step also takes a `seed`.\n"
                                      : "";
  for (const Kind kind : all_kinds()) {
    text += fmt::format(fmt::runtime(options.markdown ? "\n## The {}s\n" : "{}s\n"), name_of(kind));
    for (const Entry* entry : catalog.of_kind(kind)) {
      json.push_back(entry_json(*entry));
      text += options.markdown ? entry_markdown(*entry)
                               : fmt::format("  {:<18} {}\n", entry->name(), entry->description.summary);
    }
  }
  return options.json ? to_json(json, 1) + "\n" : text;
}

std::string detail(const Catalog& catalog, const Options& options) {
  const Entry* entry = catalog.find(options.name);
  if (entry == nullptr)
    throw Error(fmt::format("there is no algorithm \"{}\"{}", options.name,
                            algorithm_suggestion(options.name, catalog, all_kinds())));
  if (options.json) return to_json(entry_json(*entry), 1) + "\n";
  return options.markdown ? entry_markdown(*entry) : entry_text(*entry);
}

}  // namespace

int plugins_command(const Options& options, const Catalog& catalog) {
  write_output("", [&](std::ostream& out) {
    out << (options.name.empty() ? listing(catalog, options) : detail(catalog, options));
  });
  return 0;
}

int schema_command(const Options& /*options*/, const Catalog& catalog) {
  write_output("", [&](std::ostream& out) { out << to_json(experiment_schema(catalog), 1) << '\n'; });
  return 0;
}

}  // namespace assay::host
