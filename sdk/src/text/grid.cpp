#include <algorithm>
#include <assay/text.hpp>
#include <cmath>

namespace assay {
namespace {

constexpr int table_digits = 5;

std::string shown(const Value& cell, std::size_t column, const NumberText& number_text) {
  if (cell.is_null()) return "";
  if (cell.type() == Value::Type::text) return printable(cell.text());
  if (!cell.is_number()) return to_json(cell);
  if (std::isnan(cell.number())) return "";
  return number_text ? number_text(column, cell.number()) : rounded_text(cell.number(), table_digits);
}

/// Where to end a line that starts the text: after a comma if there is a late one, and else at any space.
std::size_t break_in(std::string_view text, std::size_t width) {
  const std::size_t comma = text.rfind(", ", width - 1);
  if (comma != std::string_view::npos && comma > width * 3 / 4) return comma + 1;
  const std::size_t space = text.rfind(' ', width);
  return space != std::string_view::npos && space > width / 2 ? space : valid_utf8_length(text.substr(0, width));
}

}  // namespace

std::string wrapped(std::string_view text, std::size_t width) {
  constexpr std::string_view continuation = "\n      ";
  std::string result;
  while (!text.empty()) {
    std::string_view line = text.substr(0, std::min(text.find('\n'), text.size() - 1) + 1);
    text.remove_prefix(line.size());
    // No character has more than four bytes, so a long line need not be measured whole.
    for (std::size_t room = width; display_width(line.substr(0, 4 * room + 4)) > room;
         room = width - continuation.size()) {
      const std::size_t end = std::max<std::size_t>(1, break_in(line, room));
      result.append(line.substr(0, end)).append(continuation);
      line.remove_prefix(line[end] == ' ' ? end + 1 : end);
    }
    result += line;
  }
  return result;
}

std::string grid_text(const std::vector<Value::List>& lines, std::string_view indent, const NumberText& number_text,
                      std::size_t widest) {
  std::vector<std::size_t> widths;
  std::vector<bool> flush_left;
  for (std::size_t line = 0; line < lines.size(); ++line) {
    widths.resize(std::max(widths.size(), lines[line].size()));
    flush_left.resize(widths.size());
    for (std::size_t i = 0; i < lines[line].size(); ++i) {
      const std::size_t width = display_width(shown(lines[line][i], i, number_text));
      if (width <= widest) widths[i] = std::max(widths[i], width);
      if (line > 0 && lines[line][i].type() == Value::Type::text) flush_left[i] = true;
    }
  }
  std::string text;
  for (const Value::List& cells : lines) {
    std::string line(indent);
    for (std::size_t i = 0; i < cells.size(); ++i) {
      const std::string cell = shown(cells[i], i, number_text);
      const std::string padding(widths[i] - std::min(widths[i], display_width(cell)), ' ');
      line.append(flush_left[i] ? cell : padding).append(flush_left[i] ? padding : cell).append("  ");
    }
    text.append(line, 0, line.find_last_not_of(' ') + 1).append("\n");
  }
  return text;
}

}  // namespace assay
