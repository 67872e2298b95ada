#include <algorithm>
#include <assay/csv_writer.hpp>
#include <assay/text.hpp>
#include <charconv>
#include <cmath>
#include <ostream>

namespace assay {
namespace {

bool is_signed_number(std::string_view cell) {
  const std::string_view digits = cell.substr(1);
  double number = 0;
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), number);
  return error == std::errc() && end == digits.end() && std::isfinite(number) && digits.front() != '-';
}

bool runs_as_formula(std::string_view cell) {
  if (cell.starts_with('\t') || cell.starts_with('\r')) return true;
  cell = trimmed(cell);
  if (cell.size() < 2) return false;
  if (cell.front() == '+' || cell.front() == '-') return !is_signed_number(cell);
  return cell.front() == '=' || cell.front() == '@';
}

}  // namespace

void CsvWriter::text(std::string_view cell) {
  // Spreadsheets in other locales also split at semicolons and tabs.
  const bool quote = std::ranges::any_of(
      cell, [](char byte) { return byte == ',' || byte == '"' || byte == ';' || (byte >= '\t' && byte <= '\r'); });
  if (quote) line_ += '"';
  if (!raw_ && runs_as_formula(cell)) line_ += '\'';
  if (!quote) line_ += cell;
  for (const char byte : quote ? cell : "") line_.append(byte == '"' ? 2 : 1, byte);
  line_ += quote ? "\"," : ",";
}

void CsvWriter::number(double cell) {
  if (!std::isnan(cell)) append_exact_text(cell, line_);
  line_ += ',';
}

void CsvWriter::cell(double cell, const Variable& variable) {
  if (std::isnan(cell) || (variable.type == Type::numeric && !variable.is_date)) return number(cell);
  text(variable.is_date ? cell_text(cell, variable) : variable.levels[static_cast<std::size_t>(cell)]);
}

void CsvWriter::end_row() {
  if (!line_.empty()) line_.pop_back();
  out_ << line_ << '\n';
  line_.clear();
}

void CsvWriter::row(const Value::List& cells) {
  for (const Value& cell : cells) {
    if (cell.type() == Value::Type::text)
      text(cell.text());
    else
      number(cell.is_null() ? missing_number : cell.number());
  }
  end_row();
}

Parameter raw_parameter() {
  return flag("raw", false, "Write text as it is, even where a spreadsheet would run it as a formula.");
}

}  // namespace assay
