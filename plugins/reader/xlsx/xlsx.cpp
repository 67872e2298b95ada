#include <assay/plugin.hpp>

#include "../csv/csv_source.hpp"
#include "sheet.hpp"

namespace csv {
namespace {

using namespace assay;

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

ASSAY_PLUGIN(csv::Xlsx)
