#include "config/yaml.hpp"

#include <fmt/format.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <assay/text.hpp>
#include <map>
#include <regex>
#include <sstream>

namespace assay::host {
namespace {

constexpr std::size_t most_bytes = 16'000'000;
constexpr std::size_t most_nodes = 500'000;
constexpr std::size_t deepest = 40;

/// yaml-cpp's own tree accepts repeated keys and alias cycles, and has no `<<`.
class Builder final : public YAML::EventHandler {
 public:
  explicit Builder(Problems& problems) : problems_(problems) {}
  Yaml root;

  void OnDocumentStart(const YAML::Mark& /*mark*/) override {}
  void OnDocumentEnd() override {}
  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override { finish({{.line = line_of(mark)}, anchor}); }
  void OnScalar(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                const std::string& text) override {
    finish({{Yaml::Shape::scalar, line_of(mark), text}, anchor, 1 + text.size() / 64});
  }
  void OnSequenceStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value /*style*/) override {
    open(Yaml::Shape::list, mark, anchor);
  }
  void OnMapStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value /*style*/) override {
    open(Yaml::Shape::map, mark, anchor);
  }
  void OnSequenceEnd() override { close(); }
  void OnMapEnd() override { close(); }

  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    const auto found = anchors_.find(anchor);
    if (found == anchors_.end())
      throw YAML::Exception(mark, "an alias refers to the node that holds it, which makes a cycle");
    spend(found->second.size, open_.size() + found->second.height, mark);
    finish({found->second.node, YAML::NullAnchor, found->second.size, found->second.height});
  }

 private:
  struct Built {
    Yaml node;
    YAML::anchor_t anchor = YAML::NullAnchor;
    std::size_t size = 1;
    std::size_t height = 0;
  };

  std::size_t line_of(const YAML::Mark& mark) {
    spend(1, open_.size(), mark);
    mark_ = mark;
    return static_cast<std::size_t>(mark.line) + 1;
  }

  void spend(std::size_t nodes, std::size_t depth, const YAML::Mark& mark) {
    spent_ += nodes;
    if (spent_ > most_nodes)
      throw YAML::Exception(
          mark, fmt::format("with its aliases written out, the file is past the limit of {} values", most_nodes));
    if (depth > deepest)
      throw YAML::Exception(mark, fmt::format("the nesting is past the limit of {} levels", deepest));
  }

  void open(Yaml::Shape shape, const YAML::Mark& mark, YAML::anchor_t anchor) {
    open_.push_back({{shape, line_of(mark)}, anchor});
  }

  void close() {
    Built built = std::move(open_.back());
    open_.pop_back();
    if (built.node.is_map()) pair_up(built.node);
    finish(std::move(built));
  }

  void finish(Built built) {
    if (built.anchor != YAML::NullAnchor) {
      spend(built.size, 0, mark_);
      anchors_[built.anchor] = built;
    }
    if (open_.empty()) {
      root = std::move(built.node);
      return;
    }
    open_.back().size += built.size;
    open_.back().height = std::max(open_.back().height, built.height + 1);
    open_.back().node.items.push_back(std::move(built.node));
  }

  /// Turns alternating keys and values into keyed values. A map's own keys win over merged ones.
  void pair_up(Yaml& map) {
    std::vector<Yaml> flat = std::exchange(map.items, {});
    std::vector<Yaml> merged;
    std::set<std::string> keys;
    for (std::size_t i = 0; i + 1 < flat.size(); i += 2) {
      Yaml& value = flat[i + 1];
      value.key = flat[i].is_null() ? "null" : flat[i].text;
      value.line = flat[i].line;
      if (flat[i].is_list() || flat[i].is_map()) {
        problems_.add(value.line, "a key must be plain text; put quotes around a value that starts with { or [");
      } else if (value.key == "<<") {
        std::ranges::move(value.as_list(), std::back_inserter(merged));
      } else if (keys.insert(value.key).second) {
        map.items.push_back(std::move(value));
      } else {
        problems_.add(value.line, fmt::format("the key \"{}\" is repeated", value.key));
      }
    }
    for (const Yaml& source : merged) {
      if (!source.is_map()) problems_.add(source.line, "`<<` takes a map or a list of maps");
      std::ranges::copy_if(source.items, std::back_inserter(map.items),
                           [&](const Yaml& value) { return source.is_map() && keys.insert(value.key).second; });
    }
  }

  Problems& problems_;
  std::vector<Built> open_;
  std::map<YAML::anchor_t, Built> anchors_;
  std::size_t spent_ = 0;
  YAML::Mark mark_;
};

/// Its start, which is enough for a hint.
std::string text_of_line(const std::string& text, std::size_t number) {
  constexpr std::size_t longest = 1000;
  std::istringstream lines(text);
  std::string line;
  for (std::size_t i = 0; i < number; ++i) std::getline(lines, line);
  return line.substr(0, longest);
}

std::string scalar_text(const Value& value) {
  if (value.type() == Value::Type::number) return exact_text(value.number());
  return value.type() == Value::Type::text ? value.text() : to_json(value);
}

bool is_flat(const Value& value) {
  const auto is_scalar = [](const Value& item) { return item.type() < Value::Type::list; };
  if (value.type() == Value::Type::list) return std::ranges::all_of(value.list(), is_scalar);
  return std::ranges::all_of(value.map(), is_scalar, &Value::Map::value_type::second);
}

void emit(YAML::Emitter& out, const Value& value, int depth) {
  if (value.type() < Value::Type::list) {
    if (value.is_null())
      out << YAML::Null;
    else
      out << scalar_text(value);
    return;
  }
  if (depth > 3 || (depth > 1 && is_flat(value))) out << YAML::Flow;
  if (value.type() == Value::Type::list) {
    out << YAML::BeginSeq;
    for (const Value& item : value.list()) emit(out, item, depth + 1);
    out << YAML::EndSeq;
    return;
  }
  out << YAML::BeginMap;
  for (const auto& [key, item] : value.map()) emit(out << YAML::Key << key << YAML::Value, item, depth + 1);
  out << YAML::EndMap;
}

}  // namespace

const Yaml& Yaml::operator[](std::string_view name) const {
  static const Yaml null;
  const auto found = std::ranges::find(items, name, &Yaml::key);
  return is_map() && found != items.end() ? *found : null;
}

std::vector<Yaml> Yaml::as_list() const { return is_list() || is_null() ? items : std::vector{*this}; }

void Yaml::set(const std::string& name, Yaml value) {
  shape = Shape::map;
  value.key = name;
  const auto found = std::ranges::find(items, name, &Yaml::key);
  (found == items.end() ? items.emplace_back() : *found) = std::move(value);
}

Yaml parse_yaml(std::string_view written, Problems& problems) {
  // YAML lets a lone CR end a line, and yaml-cpp does not.
  std::string text(written.substr(0, most_bytes + 1));
  if (text.find('\n') == std::string::npos) std::ranges::replace(text, '\r', '\n');
  Builder builder(problems);
  try {
    if (text.size() > most_bytes)
      throw YAML::Exception({}, fmt::format("the file is past the limit of {} bytes", most_bytes));
    // yaml-cpp takes the end of the file for a closing quote, but not the end of a document.
    std::istringstream stream(text + "\n...\n");
    YAML::Parser parser(stream);
    parser.HandleNextDocument(builder);
    Builder second(problems);
    if (parser.HandleNextDocument(second) && !second.root.is_null())
      problems.add(second.root.line, "an experiment is one YAML document, and a second starts here");
    return std::move(builder.root);
  } catch (const YAML::Exception& error) {
    const auto last_line = static_cast<std::size_t>(std::ranges::count(text, '\n')) + (text.ends_with('\n') ? 0 : 1);
    const std::size_t line = std::clamp<std::size_t>(error.mark.line + 1, 1, last_line);
    std::string cause = error.msg == YAML::ErrorMsg::DOC_IN_SCALAR ? "a quote is not closed" : error.msg;
    if (error.msg == YAML::ErrorMsg::ALIAS_NOT_FOUND || error.msg.starts_with(YAML::ErrorMsg::UNKNOWN_ANCHOR))
      cause += "; put quotes around a value that starts with *";
    if (std::regex_search(text_of_line(text, line), std::regex(R"([\[{,][^"'\[{,]*\?)")))
      cause += "; inside [] and {}, put quotes around a name that has a ?";
    if (text.starts_with('\t') || text.find("\n\t") != std::string_view::npos)
      cause += "; indent with spaces, not tabs";
    if (text.find("\u00A0") != std::string::npos)
      cause += "; the file has no-break spaces, which YAML takes for letters";
    if (text.starts_with("```")) cause += "; leave out the lines of ```";
    problems.add(line, cause);
    problems.throw_if_any();
  }
  return {};
}

Yaml yaml_of(const Value& value) {
  if (value.is_null()) return {};
  if (value.type() < Value::Type::list) return {Yaml::Shape::scalar, 0, scalar_text(value)};
  Yaml node{value.type() == Value::Type::list ? Yaml::Shape::list : Yaml::Shape::map};
  if (node.is_list()) {
    std::ranges::transform(value.list(), std::back_inserter(node.items), yaml_of);
  } else {
    for (const auto& [key, item] : value.map()) node.set(key, yaml_of(item));
  }
  return node;
}

Value value_of(const Yaml& node) {
  if (node.is_null()) return {};
  if (node.is_scalar()) return node.text;
  Value::List list;
  Value::Map map;
  for (const Yaml& item : node.items) {
    if (node.is_list())
      list.push_back(value_of(item));
    else
      map.emplace_back(item.key, value_of(item));
  }
  return node.is_list() ? Value(std::move(list)) : Value(std::move(map));
}

std::string to_yaml(const Value& value) {
  YAML::Emitter out;
  emit(out, value, 0);
  return std::string(out.c_str()) + "\n";
}

}  // namespace assay::host
