#include <assay/testing.hpp>
#include <sstream>

namespace assay::testing {

Sample sample_of(const std::string& csv) {
  std::vector<std::vector<std::string>> rows;
  std::istringstream lines(csv);
  for (std::string line; std::getline(lines, line);) {
    if (trimmed(line).empty()) continue;
    std::istringstream cells(line + ",");
    rows.emplace_back();
    for (std::string cell; std::getline(cells, cell, ',');) rows.back().emplace_back(trimmed(cell));
  }
  const std::vector<std::string> header = rows.at(0);
  Table table = read_table(*source_of(header, {rows.begin() + 1, rows.end()}),
                           std::vector<ColumnRequest>(header.size()), "the sample", Context());
  const Column target = table.columns.back();
  table.columns.pop_back();
  return {table, target};
}

Model train(const Trainer& trainer, const Sample& sample) {
  Context context;
  Model model = trainer.train(sample, context);
  frame(model, sample);
  check_well_formed(model);
  return model;
}

}  // namespace assay::testing
