#include <assay/files.hpp>
#include <assay/plugin.hpp>
#include <sstream>

using namespace assay;

class MyPlugin final : public Reader {
 public:
  static Description describe() {
    return {.name = "my-plugin", .summary = "Reads cells between commas, and skips lines that start with #."};
  }

  /// A reader only cuts the file into cells. assay decides what they mean.
  std::unique_ptr<Source> open(const std::string& path, Context& /*context*/) const override {
    std::istringstream lines{std::string(read_text_file(path).bytes)};
    std::vector<std::vector<std::string>> rows;
    for (std::string line; std::getline(lines, line);) {
      if (trimmed(line).empty() || line.starts_with('#')) continue;
      std::istringstream cells(line + ",");
      rows.emplace_back();
      for (std::string cell; std::getline(cells, cell, ',');) rows.back().emplace_back(trimmed(cell));
    }
    if (rows.empty()) throw Error(path + ": there is no header");
    return source_of(rows[0], {rows.begin() + 1, rows.end()});
  }
};

ASSAY_PLUGIN(MyPlugin)
