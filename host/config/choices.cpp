#include "config/choices.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <assay/text.hpp>

namespace assay::host {
namespace {

bool is_default(const Yaml& setting, const Entry* entry) {
  if (entry == nullptr) return false;
  const auto& declared = entry->description.parameters;
  const auto parameter = std::ranges::find(declared, setting.key, &Parameter::name);
  return parameter != declared.end() && setting.is_scalar() && yaml_of(parameter->default_value).text == setting.text;
}

std::string value_label(const Yaml& node) {
  if (node.items.empty()) return node.is_null() ? "default" : node.text;
  std::vector<std::string> parts;
  for (const Yaml& item : node.items) parts.push_back((node.is_map() ? item.key + " " : "") + value_label(item));
  return join(parts, " ");
}

/// A step's name with the parameters that are fixed and not at their defaults.
std::string step_label(const Yaml& node, const Catalog& catalog) {
  std::vector<std::string> parts;
  if (node.is_list()) {
    for (const Yaml& step : node.items) parts.push_back(step_label(step, catalog));
    return join(parts, "+");
  }
  if (node.items.empty()) return node.text;
  const Yaml& settings = node.items[0];
  for (const Yaml& setting : settings.items) {
    if (settings.is_map() && alternatives_of(setting) == nullptr && !is_default(setting, catalog.find(settings.key))) {
      parts.push_back(setting.key + "=" + value_label(setting));
    }
  }
  return parts.empty() ? settings.key : fmt::format("{}({})", settings.key, join(parts, " "));
}

struct Found {
  Yaml* node = nullptr;
  std::string position;
  bool is_step = true;
};

/// The first choice with the keyword. `place` names where `node` stands.
Found first_choice(Yaml& node, const std::string& keyword, const Found& place) {
  if (const Yaml* options = alternatives_of(node); options != nullptr && options->key == keyword)
    return {&node, place.position, place.is_step};
  for (std::size_t i = 0; i < node.items.size(); ++i) {
    Found inner = place;
    if (place.position.empty()) {
      inner.position = fmt::format("step {}", i + 1);
    } else if (node.is_map() && alternatives_of(node) == nullptr) {
      inner = {nullptr, place.is_step ? node.items[i].key : place.position + "." + node.items[i].key, false};
    }
    if (Found found = first_choice(node.items[i], keyword, inner); found.node != nullptr) return found;
  }
  return {};
}

void expand_into(Expansion current, const std::string& keyword, const Catalog& catalog, std::vector<Expansion>& all) {
  const Found found = first_choice(current.steps, keyword, {});
  if (found.node == nullptr) return all.push_back(std::move(current));
  const Yaml options = *alternatives_of(*found.node);
  current.choices.push_back({found.position});
  for (Yaml option : options.items) {
    option.key = found.node->key;
    current.choices.back().value = found.is_step ? step_label(option, catalog) : value_label(option);
    *found.node = std::move(option);
    expand_into(current, keyword, catalog, all);
  }
}

}  // namespace

const Yaml* alternatives_of(const Yaml& node) {
  const bool is_choice =
      node.is_map() && node.items.size() == 1 && (node.items[0].key == "each" || node.items[0].key == "best-of");
  return is_choice ? node.items.data() : nullptr;
}

double count_combinations(const Yaml& steps) {
  const Yaml* options = alternatives_of(steps);
  double count = options == nullptr ? 1 : 0;
  for (const Yaml& item : (options == nullptr ? steps : *options).items) {
    count = options == nullptr ? count * count_combinations(item) : count + count_combinations(item);
  }
  return count;
}

std::vector<Expansion> expand(const Yaml& steps, const std::string& keyword, const Catalog& catalog) {
  std::vector<Expansion> all;
  expand_into({steps}, keyword, catalog, all);
  return all;
}

std::string label_of(const std::vector<Choice>& choices) {
  std::vector<std::string> parts;
  for (const Choice& choice : choices) {
    const std::size_t dot = choice.position.find('.');
    parts.push_back(dot == std::string::npos ? choice.value : choice.position.substr(dot + 1) + "=" + choice.value);
  }
  return join(parts, ", ");
}

}  // namespace assay::host
