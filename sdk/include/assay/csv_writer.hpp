#pragma once

#include <assay/data/variable.hpp>
#include <assay/parameters.hpp>
#include <iosfwd>

namespace assay {

/// Writes CSV in which users' text stays text: what a spreadsheet would run as a formula starts with `'`.
class CsvWriter {
 public:
  /// With `raw`, text is written as it is.
  explicit CsvWriter(std::ostream& out, bool raw = false) : out_(out), raw_(raw) {}

  void text(std::string_view cell);
  /// With every digit; NaN is an empty cell.
  void number(double cell);
  /// A number, a date or a category, as its column shows it.
  void cell(double cell, const Variable& variable);
  void end_row();
  void row(const Value::List& cells);

 private:
  std::ostream& out_;
  std::string line_;
  bool raw_;
};

/// The `raw` parameter of every exporter that writes CSV.
Parameter raw_parameter();

}  // namespace assay
