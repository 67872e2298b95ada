#include <fmt/format.h>
#include <glob.h>

#include <algorithm>
#include <assay/files.hpp>
#include <assay/text.hpp>

#include "config/keys.hpp"
#include "config/steps.hpp"

namespace assay::host {
namespace {

namespace fs = std::filesystem;

std::vector<std::string> read_texts(const Yaml& node, const Reading& reading) {
  const Value texts = read_value(node, parameter(node.key, Parameter::Type::texts, ""), reading);
  return texts.is_null() ? std::vector<std::string>() : texts.texts();
}

std::vector<Pattern> read_patterns(const Yaml& node, const Reading& reading) {
  std::vector<Pattern> patterns;
  for (std::string& text : read_texts(node, reading)) patterns.push_back({std::move(text), node.line});
  return patterns;
}

ColumnRequest read_type(const Yaml& node, const Reading& reading) {
  if (node.is_list()) {
    std::vector<std::string> levels = read_texts(node, reading);
    if (levels.empty() || std::set(levels.begin(), levels.end()).size() < levels.size())
      reading.problems.add(node.line, fmt::format("the values of \"{}\" must be distinct", node.key));
    return {.type = Type::ordered, .levels = std::move(levels)};
  }
  if (node.text != "numeric" && node.text != "nominal" && node.text != "date") {
    reading.problems.add(
        node.line,
        fmt::format("the type of \"{}\" must be numeric, nominal, date, or a list of its values in order", node.key));
  }
  return {.type = node.text == "nominal" ? Type::nominal : Type::numeric, .is_date = node.text == "date"};
}

void read_columns(const Yaml& node, const Reading& reading, DataSpec& spec) {
  spec.targets = read_patterns(node["target"], reading);
  spec.use = read_patterns(node["use"], reading);
  spec.ignore = read_patterns(node["ignore"], reading);
  const Yaml& types = node["types"];
  if (!types.is_null() && !types.is_map())
    reading.problems.add(types.line, "`types` must map columns to types, as in `{zip: nominal}`");
  for (const Yaml& type : types.items) {
    if (types.is_map()) spec.types.emplace_back(Pattern{type.key, type.line}, read_type(type, reading));
  }
  if (!node["missing"].is_map()) {
    spec.notation.missing = read_texts(node["missing"], reading);
    return;
  }
  for (const Yaml& column : node["missing"].items)
    spec.missing_by_column.emplace_back(Pattern{column.key, column.line}, read_texts(column, reading));
}

/// A map from columns to single words.
std::vector<std::pair<Pattern, std::string>> read_by_column(const Yaml& node, const std::string& example,
                                                            const Reading& reading) {
  std::vector<std::pair<Pattern, std::string>> entries;
  if (node.is_null()) return entries;
  if (!node.is_map() || !std::ranges::all_of(node.items, &Yaml::is_scalar)) {
    reading.problems.add(node.line,
                         fmt::format("`{}` must give a value for each column, as in `{}`", node.key, example));
    return entries;
  }
  for (const Yaml& item : node.items) entries.emplace_back(Pattern{item.key, item.line}, item.text);
  return entries;
}

void read_constraints(const Yaml& node, const Reading& reading, DataSpec& spec) {
  spec.references = read_by_column(node["reference"], "{race: white}", reading);
  for (const auto& [column, way] : read_by_column(node["monotone"], "{debt: increasing}", reading)) {
    if (way != "increasing" && way != "decreasing")
      reading.problems.add(column.line,
                           fmt::format("\"{}\" must be increasing or decreasing, not \"{}\"", column.text, way));
    spec.monotone.emplace_back(column, way == "increasing" ? 1 : -1);
  }
}

/// The file itself if there is one of that name, and else the matches of a glob.
std::vector<fs::path> find_files(const std::string& pattern, const fs::path& folder) {
  if (pattern == "-") return {pattern};
  const fs::path plain = folder / pattern;
  std::error_code unreadable;
  if (fs::exists(plain, unreadable) || pattern.find_first_of("*?[") == std::string::npos) return {plain};
  std::string escaped;
  for (const char byte : folder.string())
    escaped.append(std::string_view("*?[\\").find(byte) == std::string_view::npos ? "" : "\\").push_back(byte);
  glob_t matches{};
  glob((fs::path(escaped) / pattern).c_str(), 0, nullptr, &matches);
  std::vector<fs::path> files(matches.gl_pathv, matches.gl_pathv + matches.gl_pathc);
  globfree(&matches);
  return files;
}

fs::path without_gz(const fs::path& file) { return has_extension(file, ".gz") ? file.stem() : file.filename(); }

std::optional<Step> reader_for(const Yaml& node, const fs::path& file, const Reading& reading) {
  Yaml step = node["reader"];
  if (step.is_null()) {
    step = {Yaml::Shape::scalar, node.line, reading.catalog.in_role(Kind::reader, Role::usual).name()};
    const std::string extension = normalized(printable(without_gz(file).extension().string()), true);
    for (const Entry* entry : reading.catalog.of_kind(Kind::reader)) {
      if (std::ranges::count(entry->description.extensions, extension) > 0) step.text = entry->name();
    }
  }
  if (step.is_scalar()) step.set(step.text, {.line = step.line});
  for (const char* shorthand : {"encoding", "sheet", "header"}) {
    if (!node[shorthand].is_null() && step.is_map() && !step.items.empty())
      step.items[0].set(shorthand, node[shorthand]);
  }
  return read_step(step, {Kind::reader}, reading);
}

}  // namespace

std::vector<DataSpec> read_data(const Yaml& node, const Reading& reading) {
  check_keys(node, "`data`", names_of(data_keys()), reading.problems);
  const auto setting = [&](const std::string& name) {
    const Value value = read_setting(node, key_named(data_keys(), name), reading);
    return value.is_null() ? "" : value.text();
  };
  const auto column = [&](const std::string& name) {
    return setting(name).empty() ? std::nullopt : std::optional(Pattern{setting(name), node[name].line});
  };
  DataSpec spec{.source = node,
                .group = column("group"),
                .weight = column("weight"),
                .frequency = column("frequency"),
                .time = column("time"),
                .where = column("where")};
  read_constraints(node, reading, spec);
  read_columns(node, reading, spec);
  setting("positive");
  if (!setting("task").empty()) spec.task = setting("task") == "regression" ? Task::regression : Task::classification;
  if (!setting("decimal").empty())
    spec.notation.decimal = setting("decimal") == "comma" ? DecimalMark::comma : DecimalMark::point;
  if (!setting("dates").empty())
    spec.notation.dates = setting("dates") == "day-first" ? DateOrder::day_first : DateOrder::month_first;
  if (!setting("percent").empty())
    spec.notation.bare = setting("percent") == "points" ? BarePercent::points : BarePercent::fraction;
  if (setting("file").empty()) {
    reading.problems.add(node.line, "`data` needs a `file` and a `target`");
    return {};
  }
  const std::vector<fs::path> files = find_files(setting("file"), reading.folder);
  if (files.empty()) reading.problems.add(node["file"].line, fmt::format("no file matches \"{}\"", setting("file")));
  std::vector<DataSpec> specs;
  for (const fs::path& file : files) {
    const std::string stem = file == "-" ? "stdin" : printable(without_gz(file).stem().string());
    spec.file = file;
    spec.name = setting("name").empty() ? stem : setting("name") + (files.size() > 1 ? "." + stem : "");
    if (const auto reader = reader_for(node, file, reading)) {
      spec.reader = *reader;
      specs.push_back(spec);
    }
  }
  return specs;
}

}  // namespace assay::host
