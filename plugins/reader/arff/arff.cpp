#include <fmt/format.h>

#include <algorithm>
#include <assay/data/cells.hpp>
#include <assay/plugin.hpp>
#include <assay/stored_source.hpp>
#include <charconv>
#include <ctime>
#include <regex>
#include <unordered_set>

namespace {

using namespace assay;

/// One line, taken apart from the left.
class Words {
 public:
  explicit Words(std::string_view line) : rest_(trimmed(line)) {}

  bool is_done() const { return rest_.empty() || rest_.front() == '%'; }

  bool take(char mark) {
    if (!rest_.starts_with(mark)) return false;
    rest_ = trimmed(rest_.substr(1));
    return true;
  }

  /// Weka takes ? for a missing cell only where it has no quotes.
  std::optional<std::string> next_cell() {
    const bool is_quoted = rest_.starts_with('\'') || rest_.starts_with('"');
    std::string word = next();
    return word == "?" && !is_quoted ? std::nullopt : std::optional(std::move(word));
  }

  std::string next() {
    if (is_done()) throw Error("the line ends too soon");
    std::string word;
    std::size_t end = std::min(rest_.find_first_of(" \t,{}%"), rest_.size());
    if (const char quote = rest_.front(); quote == '\'' || quote == '"') {
      for (end = 1; end < rest_.size() && rest_[end] != quote; ++end)
        word += rest_[end] == '\\' && end + 1 < rest_.size() ? unescaped(rest_[++end]) : rest_[end];
      if (end++ == rest_.size()) throw Error("a quote is not closed");
    } else {
      if (end == 0)
        throw Error(fmt::format("a value was expected at \"{}\"; a missing one is ?, and rows cannot carry weights",
                                rest_.substr(0, 20)));
      word = rest_.substr(0, end);
    }
    rest_ = trimmed(rest_.substr(end));
    return word;
  }

 private:
  static char unescaped(char letter) {
    return letter == 'n' ? '\n' : (letter == 't' ? '\t' : (letter == 'r' ? '\r' : letter));
  }
  std::string_view rest_;
};

struct Attribute {
  std::string name;
  std::string type;
  std::string in_sparse_rows = "0";
  std::unordered_set<std::string> values;
  std::string date_format;
};

/// From Java's pattern to that of strptime.
std::string date_format_of(std::string pattern) {
  const std::vector<std::pair<const char*, const char*>> fields{
      {"y{3,}", "%Y"}, {"y+", "%y"}, {"m+", "%\1"}, {"M{3,}", "%b"}, {"M+", "%m"},       {"\1", "M"}, {"d+", "%d"},
      {"H+", "%H"},    {"h+", "%I"}, {"s+", "%S"},  {" a$", " %p"},  {"(Z+|X+)$", "%z"}, {"'", ""}};
  pattern = std::regex_replace(pattern, std::regex(R"(s\.S+)"), "s");
  for (const auto& [java, posix] : fields) pattern = std::regex_replace(pattern, std::regex(java), posix);
  return pattern;
}

Attribute attribute_of(Words words) {
  Attribute attribute{words.next(), "nominal"};
  if (words.take('{')) {
    for (; !words.take('}'); words.take(',')) {
      const std::string value = words.next();
      if (attribute.values.empty()) attribute.in_sparse_rows = value;
      attribute.values.insert(value);
    }
    return attribute;
  }
  attribute.type = normalized(words.next(), true);
  if (attribute.type == "date")
    attribute.date_format = date_format_of(words.is_done() ? "yyyy-MM-dd'T'HH:mm:ss" : words.next().substr(0, 100));
  else if (attribute.type == "real" || attribute.type == "integer")
    attribute.type = "numeric";
  else if (attribute.type != "numeric" && attribute.type != "string")
    throw Error(fmt::format("attributes of the type \"{}\" cannot be read", attribute.type));
  return attribute;
}

void add_cell(const std::optional<std::string>& given, const Attribute& attribute, StoredSource& source) {
  if (!given) return source.add_text("");
  const std::string& cell = *given;
  if (attribute.type == "nominal" && !attribute.values.contains(cell))
    throw Error(fmt::format("\"{}\" is not among the values that \"{}\" declares", cell, attribute.name));
  if (attribute.type != "date") return source.add_text(cell);
  std::tm time{.tm_mday = 1, .tm_year = 70};
  static const std::regex fraction(R"((:\d\d:\d\d)\.\d+)");
  const std::string whole_seconds =
      cell.size() < 60 && cell.find(':') < cell.rfind('.') ? std::regex_replace(cell, fraction, "$1") : cell;
  const char* end = strptime(whole_seconds.c_str(), attribute.date_format.c_str(), &time);
  if (end == nullptr || *end != '\0')
    throw Error(fmt::format("\"{}\" is not a date in the format of \"{}\"", cell, attribute.name));
  const auto offset = time.tm_gmtoff;
  source.add_text(date_text(static_cast<double>(timegm(&time) - offset) / 86400));
}

void add_row(Words words, const std::vector<Attribute>& attributes, StoredSource& source) {
  std::size_t column = 0;
  const auto fill_to = [&](std::size_t end) {
    for (; column < end; ++column) {
      if (attributes[column].type == "date")
        source.add_text(date_text(0));
      else
        add_cell(attributes[column].in_sparse_rows, attributes[column], source);
    }
  };
  if (words.take('{')) {
    for (; !words.take('}'); words.take(',')) {
      const std::string place = words.next();
      std::size_t index = attributes.size();
      std::from_chars(place.data(), place.data() + place.size(), index);
      if (index < column || index >= attributes.size())
        throw Error(fmt::format("the index {} is out of order or out of range", place));
      fill_to(index);
      add_cell(words.next_cell(), attributes[column++], source);
    }
    fill_to(attributes.size());
    words.take(',');
  }
  for (; !words.is_done(); words.take(','), ++column)
    add_cell(words.next_cell(), column < attributes.size() ? attributes[column] : Attribute(), source);
}

std::unique_ptr<StoredSource> source_for(const std::vector<Attribute>& attributes) {
  if (attributes.empty()) throw Error("no @attribute comes before @data");
  std::vector<std::string> names;
  for (const Attribute& attribute : attributes) names.push_back(attribute.name);
  auto source = std::make_unique<StoredSource>(names);
  source->target = names.back();
  for (std::size_t i = 0; i < names.size(); ++i) {
    const std::string& type = attributes[i].type;
    if (type != "string")
      source->declarations[i] = {.type = type == "nominal" ? Type::nominal : Type::numeric,
                                 .is_date = type == "date",
                                 .notation = {DecimalMark::point}};
    if (type == "string") source->declarations[i].labels.emplace_back("?", "?");
    for (const std::string& value : attributes[i].values) {
      if (!value.empty() && spells_missing(value)) source->declarations[i].labels.emplace_back(value, value);
    }
  }
  return source;
}

class Arff final : public Reader {
 public:
  static Description describe() {
    return {.name = "arff",
            .summary = "Reads Weka's files, sparse ones too. The usual target is the last attribute.",
            .extensions = {".arff"},
            .parameters = {text("encoding", "utf-8", "The text's encoding.")}};
  }
  explicit Arff(const Parameters& parameters) : encoding_(parameters.text("encoding")) {}

  std::unique_ptr<Source> open(const std::string& path, Context& context) const override {
    const FileBytes file = read_text_file(path, encoding_, context);
    const char newline = file.bytes.find('\n') == std::string_view::npos ? '\r' : '\n';
    std::vector<Attribute> attributes;
    std::unique_ptr<StoredSource> source;
    for (std::size_t at = 0, line = 1; at < file.bytes.size(); ++line) try {
        const std::size_t end = std::min(file.bytes.find(newline, at), file.bytes.size());
        Words words(file.bytes.substr(at, end - at));
        at = end + 1;
        if (words.is_done()) continue;
        if (source) {
          add_row(words, attributes, *source);
          source->end_row(line);
        } else if (const std::string keyword = normalized(words.next(), true); keyword == "@attribute") {
          attributes.push_back(attribute_of(words));
        } else if (keyword == "@data") {
          source = source_for(attributes);
        } else if (keyword != "@relation") {
          throw Error("@relation, @attribute or @data was expected");
        }
      } catch (const Error& error) {
        throw Error(fmt::format("{}:{}: {}", path, line, error.what()));
      }
    if (!source) throw Error(path + ": there is no @data");
    source->finish();
    return source;
  }

 private:
  std::string encoding_;
};

}  // namespace

ASSAY_PLUGIN(Arff)
