#include <algorithm>
#include <assay/text.hpp>
#include <cmath>

namespace assay {
namespace {

std::string shown(const Value& cell) {
  if (cell.is_null()) return "";
  if (cell.type() == Value::Type::text) return printable(cell.text());
  if (!cell.is_number()) return to_json(cell);
  return std::isnan(cell.number()) ? "" : rounded_text(cell.number(), 5);
}

}  // namespace

std::string grid_text(const std::vector<Value::List>& lines, std::string_view indent) {
  std::vector<std::size_t> widths;
  std::vector<bool> flush_left;
  for (std::size_t line = 0; line < lines.size(); ++line) {
    widths.resize(std::max(widths.size(), lines[line].size()));
    flush_left.resize(widths.size());
    for (std::size_t i = 0; i < lines[line].size(); ++i) {
      widths[i] = std::max(widths[i], display_width(shown(lines[line][i])));
      if (line > 0 && lines[line][i].type() == Value::Type::text) flush_left[i] = true;
    }
  }
  std::string text;
  for (const Value::List& cells : lines) {
    std::string line(indent);
    for (std::size_t i = 0; i < cells.size(); ++i) {
      const std::string cell = shown(cells[i]);
      const std::string padding(widths[i] - display_width(cell), ' ');
      line.append(flush_left[i] ? cell : padding).append(flush_left[i] ? padding : cell).append("  ");
    }
    text.append(line, 0, line.find_last_not_of(' ') + 1).append("\n");
  }
  return text;
}

}  // namespace assay
