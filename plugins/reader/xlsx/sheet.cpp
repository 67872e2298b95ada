#include "sheet.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <assay/error.hpp>
#include <assay/text.hpp>
#include <map>

#include "workbook.hpp"

namespace csv {
namespace {

using namespace assay;

constexpr std::size_t most_rows = 1'048'576;
constexpr std::size_t most_columns = 16'384;

/// Both counted from 1, as in "B7"; 0 for what the reference lacks.
struct Place {
  std::size_t row = 0;
  std::size_t column = 0;

  explicit Place(std::string_view reference) {
    const std::size_t letters = std::min({reference.find_first_of("0123456789"), reference.size(), std::size_t{4}});
    for (const char letter : reference.substr(0, letters))
      column = letter >= 'A' ? column * 26 + (letter - 'A' + 1) : column;
    row = index_of(reference.substr(letters));
  }
};

/// Only its first cell holds the value.
struct Merged {
  Place first;
  Place last;
  std::string value;
};

using MergedByRow = std::multimap<std::size_t, Merged>;

std::string quoted(std::string cell) {
  if (cell.find_first_of(",\"\r\n") == std::string::npos) return cell;
  for (std::size_t at = 0; (at = cell.find('"', at)) != std::string::npos; at += 2) cell.insert(at, 1, '"');
  return '"' + cell + '"';
}

/// Keeps each row from its first filled cell to its last, since the sheet's extent is known only at the end.
class Lines {
 public:
  Lines(const std::string& path, MergedByRow merged) : path_(path), waiting_(std::move(merged)) {}

  void add(std::size_t row, std::size_t column, std::string cell) {
    const bool in_order = std::pair(row_, cells_.empty() ? 0 : cells_.back().first) < std::pair(row, column);
    if (!in_order || row == 0 || row > most_rows || column > most_columns)
      throw Error(fmt::format("{}:{}: a cell is out of order, or outside a sheet", path_, row));
    for (; row_ < row; ++row_) end_row();
    cells_.emplace_back(column, std::move(cell));
  }

  FileBytes text() && {
    end_row();
    std::size_t left = most_columns;
    std::size_t right = 0;
    for (const Line& line : lines_) {
      left = std::min(left, line.first);
      right = std::max(right, line.last);
    }
    const FileBytes cells = std::move(spool_).finish();
    check_unpacked_size(row_ * right, cells.bytes.size(), path_);
    Spool text;
    Line before;
    for (const Line& line : lines_) {
      for (std::size_t row = before.row + 1; row < line.row; ++row) text.append(std::string(right - left, ',') + "\n");
      text.append(std::string(line.first - left, ','));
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

  /// A title or a heading that is merged across columns stays one cell.
  void spread_merged() {
    std::map<std::size_t, std::string> cells(cells_.begin(), cells_.end());
    const bool is_data = has_header_ && cells.size() > 1;
    for (auto [entry, end] = waiting_.equal_range(row_); entry != end; ++entry) {
      Merged& range = entry->second;
      if (!cells.contains(range.first.column)) continue;
      range.value = cells[range.first.column];
      range.last.column = is_data ? std::min(range.last.column, most_columns) : range.first.column;
      if (has_header_) open_.push_back(range);
    }
    std::erase_if(open_, [&](const Merged& range) { return range.last.row < row_; });
    for (const Merged& range : open_) {
      for (std::size_t column = range.first.column; column <= range.last.column; ++column)
        cells.emplace(column, range.value);
    }
    cells_.assign(cells.begin(), cells.end());
  }

  void end_row() {
    if (!waiting_.empty()) spread_merged();
    if (cells_.empty()) return;
    has_header_ = has_header_ || cells_.size() > 1;
    Line line{row_, cells_.front().first, cells_.front().first};
    for (auto& [column, cell] : cells_) {
      spool_.append(std::string(column - line.last, ',') + quoted(std::move(cell)));
      line.last = column;
    }
    line.end = spool_.size();
    check_unpacked_size(line.end, waiting_.empty() ? line.end : 0, path_);
    lines_.push_back(line);
    cells_.clear();
  }

  const std::string& path_;
  MergedByRow waiting_;
  std::vector<Merged> open_;
  bool has_header_ = false;
  std::size_t row_ = 0;
  std::vector<std::pair<std::size_t, std::string>> cells_;
  Spool spool_;
  std::vector<Line> lines_;
};

/// Follows a sheet's XML.
class Sheet {
 public:
  Sheet(const Workbook& workbook, const std::string& path, MergedByRow known)
      : workbook_(workbook), path_(path), lines_(path, std::move(known)) {}

  MergedByRow merged;
  std::size_t hidden_rows = 0;
  std::size_t hidden_columns = 0;

  void follow(const Element& element) {
    if (element.opens("row")) {
      row_ = element["r"].empty() ? row_ + 1 : index_of(element["r"]);
      column_ = 0;
      is_hidden_ = is_set(element["hidden"]);
    } else if (element.opens("c")) {
      open_cell(element);
    } else if (element.closes("v")) {
      runs_.text = unescaped(element.text);
    } else if (element.opens("f")) {
      has_formula_ = true;
    } else if (element.closes("c")) {
      close_cell();
    } else if (element.opens("mergeCell")) {
      const std::string range = element["ref"];
      merged.emplace(Place(range).row, Merged{Place(range), Place(range.substr(range.find(':') + 1))});
    } else if (element.opens("col") && is_set(element["hidden"]) && index_of(element["max"]) < most_columns) {
      hidden_columns += index_of(element["max"]) - index_of(element["min"]) + 1;
    } else {
      runs_.follow(element);
    }
  }

  FileBytes text() && {
    // XlsxWriter saves 0 for every formula, and asks the spreadsheet to calculate.
    if (workbook_.awaits_calculation && zero_formula_row_ > 0 && !has_formula_value_) refuse_formula(zero_formula_row_);
    return std::move(lines_).text();
  }

 private:
  void open_cell(const Element& element) {
    const std::size_t column = Place(element["r"]).column;
    column_ = column == 0 ? column_ + 1 : column;
    type_ = element["t"];
    style_ = index_of(element["s"]);
    has_formula_ = false;
    runs_ = {};
  }

  void close_cell() {
    if (has_formula_ && runs_.text == "0") zero_formula_row_ = row_;
    has_formula_value_ = has_formula_value_ || (has_formula_ && runs_.text != "0");
    std::string cell = cell_text();
    if (cell.empty()) return;
    hidden_rows += std::exchange(is_hidden_, false) ? 1 : 0;
    lines_.add(row_, column_, std::move(cell));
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

  const Workbook& workbook_;
  const std::string& path_;
  Lines lines_;
  std::size_t row_ = 0;
  std::size_t column_ = 0;
  bool is_hidden_ = false;  ///< The row is, and has not been counted.
  std::string type_;
  std::size_t style_ = 0;
  bool has_formula_ = false;
  bool has_formula_value_ = false;
  std::size_t zero_formula_row_ = 0;
  Runs runs_;
};

std::size_t choose_sheet(const Workbook& workbook, const Value& sheet, const std::string& path,
                         const Context& context) {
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
  return found[0];
}

}  // namespace

FileBytes sheet_as_text(const std::string& path, const Value& sheet, const Context& context) {
  const Archive archive(path);
  const Workbook workbook(archive);
  const std::string& part = workbook.parts[choose_sheet(workbook, sheet, path, context)];
  const auto read = [&](MergedByRow merged) {
    Sheet cells(workbook, path, std::move(merged));
    archive.parse(part, [&](const Element& element) { cells.follow(element); });
    return cells;
  };
  Sheet first = read({});
  if (first.hidden_rows > 0)
    context.notice(fmt::format("{}: read {} too, which the sheet hides or filters out", path,
                               counted(first.hidden_rows, "hidden row")));
  if (first.hidden_columns > 0)
    context.notice(fmt::format("{}: read {} too", path, counted(first.hidden_columns, "hidden column")));
  // A sheet lists its merged cells after its rows.
  return first.merged.empty() ? std::move(first).text() : read(std::move(first.merged)).text();
}

}  // namespace csv
