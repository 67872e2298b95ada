
#include <assay/files.hpp>
#include <assay/plugin.hpp>
#include <assay/text.hpp>

#include "baskets.hpp"
#include "csv_source.hpp"

namespace csv {
namespace {

using namespace assay;

class Csv final : public Reader {
 public:
  static Description describe() {
    return {
        .name = "csv",
        .summary = "Reads delimited text with a header, as spreadsheets save it in any locale.",
        .extensions = {".csv", ".tsv", ".txt"},
        .parameters = {text("delimiter", {}, "One character, or `tab`. By default it is found from the first rows."),
                       text("encoding", "utf-8", "The text's encoding, such as `windows-1251` or `utf-16`."),
                       header_parameter()},
        .roles = {Role::usual}};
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

}  // namespace
}  // namespace csv

ASSAY_PLUGIN(csv::Csv, csv::Baskets)
