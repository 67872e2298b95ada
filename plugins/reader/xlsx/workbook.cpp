#include "workbook.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <assay/data/cells.hpp>
#include <assay/text.hpp>
#include <charconv>
#include <filesystem>
#include <map>
#include <regex>

namespace csv {
namespace {

using namespace assay;

/// ECMA-376 fixes the formats below 164; those from 27 to 36 and from 50 to 58 are East Asian dates and times.
Style fixed_style(std::size_t id) {
  const auto within = [id](std::size_t first, std::size_t last) { return id >= first && id <= last; };
  return {.is_date = within(14, 17) || id == 22 || within(27, 31) || id == 36 || within(50, 54) || within(57, 58),
          .is_time = within(18, 21) || within(32, 35) || within(45, 47),
          .unit = within(9, 10) ? "%" : ""};
}

Style custom_style(const std::string& format) {
  constexpr std::size_t longest = 255;
  const std::string whole = format.substr(0, longest);
  const std::string code = std::regex_replace(whole, std::regex(R"("[^"]*"|\[(?![hms]+\])[^\]]*\]|[\\_*].)"), "");
  // In [$€-407] the first sign only opens the bracket.
  const std::string signs = std::regex_replace(whole, std::regex(R"(\[\$|%)"), "");
  const bool is_date = code.find_first_of("dyDY") != std::string::npos;
  return {.is_date = is_date,
          .is_time = !is_date && code.find(':') != std::string::npos && code.find_first_of("hsHS") != std::string::npos,
          .unit = std::string(code.find('%') != std::string::npos ? "%" : unit_of(signs)),
          .digits = code.find_first_not_of('0') == std::string::npos ? code.size() : 0};
}

std::vector<Style> read_styles(const Archive& archive, const std::string& part) {
  std::map<std::size_t, Style> custom;
  std::vector<Style> styles;
  bool in_cell_formats = false;
  archive.parse(part, [&](const Element& element) {
    if (element.opens("numFmt")) custom.emplace(index_of(element["numFmtId"]), custom_style(element["formatCode"]));
    if (element.name == "cellXfs") in_cell_formats = element.opens("cellXfs");
    if (!in_cell_formats || !element.opens("xf")) return;
    const std::size_t id = index_of(element["numFmtId"]);
    styles.push_back(custom.contains(id) ? custom[id] : fixed_style(id));
  });
  return styles;
}

/// The parts that a part refers to, both by their ids and by their types. The package itself is the empty part.
std::map<std::string, std::string> relationships_of(const Archive& archive, const std::filesystem::path& part) {
  std::map<std::string, std::string> targets;
  archive.parse(part.parent_path() / "_rels" / (part.filename().string() + ".rels"), [&](const Element& element) {
    if (!element.opens("Relationship")) return;
    const std::string target = (part.parent_path() / element["Target"]).lexically_normal().relative_path();
    const std::string type = element["Type"];
    targets[element["Id"]] = target;
    targets[type.substr(type.rfind('/') + 1)] = target;
  });
  return targets;
}

}  // namespace

std::size_t index_of(std::string_view text) { return std::strtoul(std::string(text).c_str(), nullptr, 10); }

bool is_set(const std::string& attribute) { return attribute == "1" || attribute == "true"; }

std::string unescaped(std::string_view text) {
  constexpr std::size_t size = std::string_view("_x0009_").size();
  std::string result;
  for (std::size_t at = 0; (at = text.find("_x")) != std::string_view::npos && at + size <= text.size();) {
    unsigned character = 0;
    const char* end = &text[at + size - 1];
    const bool is_escape = std::from_chars(&text[at + 2], end, character, 16).ptr == end && *end == '_' &&
                           (character < 0xD800 || character > 0xDFFF);
    result += text.substr(0, is_escape ? at : at + 1);
    if (is_escape && character != '\r' && character != 0)
      result += parse_json(fmt::format("\"\\u{:04x}\"", character)).text();
    text.remove_prefix(is_escape ? at + size : at + 1);
  }
  return result.append(text);
}

void Runs::follow(const Element& element) {
  if (element.name == "rPh") is_guide = element.opens("rPh");
  if (element.closes("t") && !is_guide) text += unescaped(element.text);
}

Workbook::Workbook(const Archive& archive) {
  const std::string main_part = relationships_of(archive, "")["officeDocument"];
  std::map<std::string, std::string> targets = relationships_of(archive, main_part);
  archive.parse(main_part, [&](const Element& element) {
    if (element.opens("workbookPr")) counts_from_1904 |= is_set(element["date1904"]);
    if (element.opens("calcPr")) awaits_calculation = is_set(element["fullCalcOnLoad"]);
    if (!element.opens("sheet")) return;
    if (!first_visible && !element["state"].ends_with("idden")) first_visible = names.size();
    names.push_back(unescaped(element["name"]));
    parts.push_back(targets[element["id"]]);
  });
  Runs runs;
  archive.parse(targets["sharedStrings"], [&](const Element& element) {
    runs.follow(element);
    if (element.closes("si")) strings.push_back(std::exchange(runs.text, {}));
  });
  styles = read_styles(archive, targets["styles"]);
}

std::string Workbook::number_text(std::string_view stored, std::size_t style_index) const {
  const std::optional<double> number = parse_number(stored, DecimalMark::point);
  if (!number) return std::string(stored);
  const Style style = style_index < styles.size() ? styles[style_index] : Style();
  // A whole timestamp may be shown as only its time.
  constexpr double longest_duration = 41;
  if (style.is_time && *number >= 0 && *number < longest_duration) return date_text(*number, Calendar::times);
  // Excel counts a 29 February 1900 that never was.
  if (style.is_date) return date_text(*number - (counts_from_1904 ? 24107 : (*number < 60 ? 25568 : 25569)));
  std::string text = style.unit == "%" ? fmt::format("{:.15g}", *number * 100) : exact_text(*number);
  if (text.size() < style.digits && text.find_first_not_of("0123456789") == std::string::npos)
    text.insert(0, style.digits - text.size(), '0');
  // With one more 0, 1.234 cannot be taken for a thousand and more.
  if (text.size() > 4 && text[text.size() - 4] == '.' && text.find('e') == std::string::npos) text += '0';
  return text + style.unit;
}

}  // namespace csv
