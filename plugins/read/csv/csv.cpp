
#include <assay/files.hpp>
#include <assay/plugin.hpp>
#include <assay/text.hpp>

#include "baskets.hpp"
#include "csv_source.hpp"
#include "sheet.hpp"

namespace csv {
namespace {

using namespace assay;

Parameter header_parameter() {
  return parameter("header", Parameter::Type::texts,
                   "`false` for a table without a line of names, or the names that it lacks.");
}

LayoutRequest request_from(const Parameters& parameters) {
  if (!parameters.has("header")) return {};
  const std::vector<std::string> names = parameters["header"].texts();
  const std::string word = names.size() == 1 ? normalized(names[0], true) : "";
  if (word == "true" || word == "yes") return {.has_header = true};
  if (word == "false" || word == "no") return {.has_header = false};
  return {.has_header = false, .names = names};
}

class Csv final : public Reader {
 public:
  static Description describe() {
    return {
        .name = "csv",
        .summary = "Reads delimited text with a header, as spreadsheets save it in any locale.",
        .extensions = {".csv", ".tsv", ".txt"},
        .parameters = {text("delimiter", {}, "One character, or `tab`. By default it is found from the first rows."),
                       text("encoding", "utf-8", "The text's encoding, such as `windows-1251` or `utf-16`."),
                       header_parameter()}};
  }

  explicit Csv(const Parameters& parameters)
      : encoding_(parameters.text("encoding")), request_(request_from(parameters)) {
    if (!parameters.has("delimiter")) return;
    const std::string delimiter = parameters.text("delimiter") == "tab" ? "\t" : parameters.text("delimiter");
    if (delimiter.size() != 1 || delimiter.find_first_of("\"\r\n") == 0 || delimiter[0] == '\0')
      throw Error("\"delimiter\" must be one character, or `tab`");
    request_.delimiter = delimiter[0];
  }

  std::unique_ptr<Source> open(const std::string& path, Context& context) const override {
    return std::make_unique<CsvSource>(path, read_text_file(path, encoding_, context), request_, context);
  }

 private:
  std::string encoding_;
  LayoutRequest request_;
};

class Xlsx final : public Reader {
 public:
  static Description describe() {
    return {.name = "xlsx",
            .summary = "Reads a sheet of an Excel workbook, with its dates and the saved values of its formulas.",
            .extensions = {".xlsx", ".xlsm"},
            .parameters = {text("sheet", {}, "Its name, or its number from 1. By default, the first visible one."),
                           header_parameter()}};
  }
  explicit Xlsx(const Parameters& parameters) : sheet_(parameters["sheet"]), request_(request_from(parameters)) {
    request_.delimiter = ',';
  }

  std::unique_ptr<Source> open(const std::string& path, Context& context) const override {
    return std::make_unique<CsvSource>(path, sheet_as_text(path, sheet_, context), request_, context);
  }

 private:
  Value sheet_;
  LayoutRequest request_;
};

}  // namespace
}  // namespace csv

ASSAY_PLUGIN(csv::Csv, csv::Xlsx, csv::Baskets)
