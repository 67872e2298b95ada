#include "workbook.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <assay/cells.hpp>
#include <assay/error.hpp>
#include <assay/text.hpp>
#include <map>
#include <regex>

#include "archive.hpp"

namespace csv {
namespace {

using namespace assay;

constexpr std::size_t most_rows = 1'048'576;
constexpr std::size_t most_columns = 16'384;

std::size_t index_of(std::string_view text) { return std::strtoul(std::string(text).c_str(), nullptr, 10); }

/// What a cell's number format says of its meaning.
struct Style {
  bool is_date = false;
  bool is_percent = false;

  std::size_t digits = 0;  ///< Of a code that is shown with leading zeros.
};

Style style_of(std::size_t id, const std::map<std::size_t, std::string>& custom) {
  const auto format = custom.find(id);
  // ECMA-376 fixes the formats below 164; those from 27 on are East Asian dates.
  if (format == custom.end())
    return {(id >= 14 && id <= 17) || id == 22 || (id >= 27 && id <= 31) || id == 36 || (id >= 50 && id <= 54) ||
                id == 57 || id == 58,
            id == 9 || id == 10};
  const std::string code =
      std::regex_replace(format->second.substr(0, 255), std::regex(R"("[^"]*"|\[[^\]]*\]|[\\_*].)"), "");
  return {code.find_first_of("dyDY") != std::string::npos, code.find('%') != std::string::npos,
          code.find_first_not_of('0') == std::string::npos ? code.size() : 0};
}

/// Gathers a string's runs, without its phonetic guides.
struct Runs {
  std::string text;
  bool is_guide = false;

  void follow(const Element& element) {
    if (element.name == "rPh") is_guide = element.opens("rPh");
    if (element.closes("t") && !is_guide) text += element.text;
    for (std::size_t at = 0; element.closes("t") && (at = text.find("_x000D_", at)) != std::string::npos;)
      text.erase(at, 7);
  }
};

struct Workbook {
  std::vector<std::string> names;
  std::vector<std::string> parts;
  std::vector<std::string> strings;
  std::vector<Style> styles;
  std::optional<std::size_t> first_visible;
  bool counts_from_1904 = false;
  bool awaits_calculation = false;

  explicit Workbook(const Archive& archive) {
    std::map<std::string, std::string> targets;
    archive.parse("xl/_rels/workbook.xml.rels", [&](const Element& element) {
      if (!element.opens("Relationship")) return;
      const std::string part =
          element["Target"].starts_with('/') ? element["Target"].substr(1) : "xl/" + element["Target"];
      targets[element["Id"]] = targets[element["Type"].substr(element["Type"].rfind('/') + 1)] = part;
    });
    archive.parse("xl/workbook.xml", [&](const Element& element) {
      if (element.opens("workbookPr")) counts_from_1904 |= element["date1904"] == "1" || element["date1904"] == "true";
      if (element.opens("calcPr"))
        awaits_calculation = element["fullCalcOnLoad"] == "1" || element["fullCalcOnLoad"] == "true";
      if (!element.opens("sheet")) return;
      if (!first_visible && !element["state"].ends_with("idden")) first_visible = names.size();
      names.push_back(element["name"]);
      parts.push_back(targets[element["id"]]);
    });
    Runs runs;
    archive.parse(targets["sharedStrings"], [&](const Element& element) {
      runs.follow(element);
      if (element.closes("si")) strings.push_back(std::exchange(runs.text, {}));
    });
    read_styles(archive, targets["styles"]);
  }

  void read_styles(const Archive& archive, const std::string& part) {
    std::map<std::size_t, std::string> custom;
    bool in_cell_formats = false;
    archive.parse(part, [&](const Element& element) {
      if (element.opens("numFmt")) custom.emplace(index_of(element["numFmtId"]), element["formatCode"]);
      if (element.name == "cellXfs") in_cell_formats = element.opens("cellXfs");
      if (in_cell_formats && element.opens("xf")) styles.push_back(style_of(index_of(element["numFmtId"]), custom));
    });
  }

  std::string number_text(std::string_view stored, std::size_t style_index) const {
    const std::optional<double> number = parse_number(stored, DecimalMark::point);
    if (!number) return std::string(stored);
    const Style style = style_index < styles.size() ? styles[style_index] : Style();
    // Excel counts a 29 February 1900 that never was.
    if (style.is_date) return date_text(*number - (counts_from_1904 ? 24107 : (*number < 60 ? 25568 : 25569)));
    // As the sheet shows it and saves it as CSV, but with all the 15 digits that a spreadsheet keeps.
    std::string text = style.is_percent ? fmt::format("{:.15g}", *number * 100) : exact_text(*number);
    if (text.size() < style.digits && text.find_first_not_of("0123456789") == std::string::npos)
      text.insert(0, style.digits - text.size(), '0');
    // With one more 0, 1.234 cannot be taken for a thousand and more.
    if (text.size() > 4 && text[text.size() - 4] == '.' && text.find('e') == std::string::npos) text += '0';
    return style.is_percent ? text + "%" : text;
  }
};

/// Keeps each row from its first filled cell to its last, since the sheet's extent is known only at the end.
class Sheet {
 public:
  Sheet(const Workbook& workbook, const std::string& path) : workbook_(workbook), path_(path) {}

  void follow(const Element& element) {
    if (element.opens("row")) {
      row_ = element["r"].empty() ? row_ + 1 : index_of(element["r"]);
      column_ = 0;
    } else if (element.opens("c")) {
      open_cell(element);
    } else if (element.closes("v")) {
      runs_.text = element.text;
    } else if (element.opens("f")) {
      has_formula_ = true;
    } else if (element.closes("c")) {
      if (has_formula_ && runs_.text == "0") zero_formula_row_ = row_;
      has_formula_value_ = has_formula_value_ || (has_formula_ && runs_.text != "0");
      add(cell_text());
    } else {
      runs_.follow(element);
    }
  }

  FileBytes text() && {
    // XlsxWriter saves 0 for every formula, and asks the spreadsheet to calculate.
    if (workbook_.awaits_calculation && zero_formula_row_ > 0 && !has_formula_value_) refuse_formula(zero_formula_row_);

    std::size_t left = most_columns;
    std::size_t right = 0;
    for (const Line& line : lines_)
      std::tie(left, right) = std::pair(std::min(left, line.first), std::max(right, line.last));
    const FileBytes cells = std::move(spool_).finish();
    check_unpacked_size(lines_.size() * right, cells.bytes.size(), path_);
    Spool text;
    Line before{.row = 0};
    for (const Line& line : lines_) {
      text.append(std::string(line.row - before.row - 1, '\n') + std::string(line.first - left, ','));
      text.append(cells.bytes.substr(before.end, line.end - before.end));
      text.append(std::string(right - line.last, ',') + "\n");
      before = line;
    }
    return std::move(text).finish();
  }

 private:
  struct Line {
    std::size_t row = 0;
    std::size_t first = 0;
    std::size_t last = 0;
    std::size_t end = 0;
  };

  void open_cell(const Element& element) {
    std::size_t column = 0;
    for (const char letter : element["r"].substr(0, 4))
      column = letter >= 'A' ? column * 26 + (letter - 'A' + 1) : column;
    column_ = column == 0 ? column_ + 1 : column;
    type_ = element["t"];
    style_ = index_of(element["s"]);
    has_formula_ = false;
    runs_ = {};
  }

  [[noreturn]] void refuse_formula(std::size_t row) const {
    throw Error(
        fmt::format("{}:{}: a formula has no saved value; open the file in a spreadsheet and save it", path_, row));
  }

  std::string cell_text() const {
    const std::string& stored = runs_.text;
    if (stored.empty() && has_formula_ && type_ != "str") refuse_formula(row_);
    if (stored.empty() || type_ == "e") return stored.empty() ? "" : "#N/A";
    if (type_ == "s" && index_of(stored) >= workbook_.strings.size())
      throw Error(fmt::format("{}:{}: a cell's text is not in the file", path_, row_));
    if (type_ == "s") return workbook_.strings[index_of(stored)];
    if (type_ == "b") return stored == "0" ? "FALSE" : "TRUE";
    return type_.empty() || type_ == "n" ? workbook_.number_text(stored, style_) : stored;
  }

  void add(std::string cell) {
    if (cell.empty()) return;
    const bool in_order =
        lines_.empty() ? row_ > 0 : std::pair(lines_.back().row, lines_.back().last) < std::pair(row_, column_);
    if (!in_order || row_ > most_rows || column_ > most_columns)
      throw Error(fmt::format("{}:{}: a cell is out of order, or outside a sheet", path_, row_));
    if (lines_.empty() || lines_.back().row != row_) lines_.push_back({row_, column_, column_});
    if (cell.find_first_of(",\"\r\n") != std::string::npos) {
      for (std::size_t at = 0; (at = cell.find('"', at)) != std::string::npos; at += 2) cell.insert(at, 1, '"');
      cell = '"' + cell + '"';
    }
    spool_.append(std::string(column_ - lines_.back().last, ',') + cell);
    lines_.back().last = column_;
    lines_.back().end = spool_.size();
  }

  const Workbook& workbook_;
  const std::string& path_;
  Spool spool_;
  std::vector<Line> lines_;
  std::size_t row_ = 0;
  std::size_t column_ = 0;
  std::string type_;
  std::size_t style_ = 0;
  bool has_formula_ = false;
  bool has_formula_value_ = false;
  std::size_t zero_formula_row_ = 0;
  Runs runs_;
};

}  // namespace

FileBytes sheet_as_text(const std::string& path, const Value& sheet, const Context& context) {
  const Archive archive(path);
  const Workbook workbook(archive);
  if (!workbook.first_visible) throw Error(path + ": it holds no sheet");
  std::vector<std::size_t> found =
      sheet.is_null() ? std::vector{*workbook.first_visible} : find_names(sheet.text(), workbook.names);
  if (found.empty() && sheet.text().find_first_not_of("0123456789") == std::string::npos)
    found = {index_of(sheet.text()) - 1};
  if (found.size() != 1 || found[0] >= workbook.names.size())
    throw Error(
        fmt::format("{}: it has no sheet \"{}\"; choose from {}", path, sheet.text(), short_list(workbook.names, 30)));
  if (sheet.is_null() && workbook.names.size() > 1)
    context.notice(fmt::format("{}: read the sheet \"{}\" of {}; `sheet` chooses another", path,
                               workbook.names[found[0]], short_list(workbook.names)));
  Sheet cells(workbook, path);
  archive.parse(workbook.parts[found[0]], [&](const Element& element) { cells.follow(element); });
  return std::move(cells).text();
}

}  // namespace csv
