#include "parsers.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <assay/model_file.hpp>
#include <assay/predict.hpp>
#include <assay/print.hpp>
#include <cmath>
#include <fstream>

#include "config/steps.hpp"

namespace assay::test {
namespace {

const host::Catalog& algorithms() {
  static const host::Catalog loaded(host::find_libraries({}));
  return loaded;
}

}  // namespace

void parse_table(std::string_view bytes) {
  static const std::string path = "/proc/self/fd/" + std::to_string(memfd_create("table", 0));
  std::ofstream(path, std::ios::binary) << bytes;
  Context context;
  const char* reader = bytes.starts_with('@') ? "arff" : (bytes.starts_with(' ') ? "baskets" : "csv");
  const auto source = host::make_step(algorithms().get(Kind::reader, reader)).create<Reader>()->open(path, context);
  const Table table = read_table(
      *source, std::vector<ColumnRequest>(source->header().size(), {.may_be_classes = bytes.size() % 2 == 0}), path,
      context);
  for (const Column& column : table.columns) {
    if (column.size() != table.rows) throw std::logic_error("a column has the wrong length");
    for (std::size_t row = 0; row < table.rows; ++row) cell_text(column[row], column.variable());
  }
}

void parse_experiment(std::string_view bytes) {
  if (valid_utf8_length(bytes) < bytes.size()) return;  // Reading the file refuses it.
  host::Problems problems("");
  host::Yaml root = host::parse_yaml(bytes, problems);
  // A glob of the fuzzer's making could walk the whole disk.
  if (root.is_map()) {
    std::vector<host::Yaml> tables = root["data"].as_list();
    for (host::Yaml& table : tables) table.set("file", host::yaml_of("t.csv"));
    root.set("data", {.shape = host::Yaml::Shape::list, .items = tables});
  }
  host::read_experiment(root, {algorithms(), "", problems});
  problems.throw_if_any();
}

void parse_model(std::string_view bytes) {
  const Model model = model_from_json(bytes);
  to_text(model);
  model_to_json(model);
  Table table{.rows = 2};
  for (const auto& variable : inputs_of(model)) {
    const std::vector<Code> codes{0, static_cast<Code>(variable->levels.size())};
    table.columns.push_back(variable->type == Type::numeric
                                ? Column::of_numbers(variable->name, std::vector{1.0, missing_number})
                                : Column::of_codes(*variable, codes));
  }
  predict(model, table);
}

void parse_formula(std::string_view bytes) {
  const Column numbers = Column::of_numbers("x", std::vector{-1.5, 0.0, missing_number});
  const std::vector<Code> codes{0, 1, 2};
  const Table table{{numbers, numbers.renamed({.name = "d", .is_date = true}),
                     Column::of_codes({"k", Type::nominal, {"a", "b"}}, codes),
                     Column::of_codes({"o p", Type::ordered, {"low", "high"}}, codes)},
                    codes.size()};
  const Expression expression = parse_expression(bytes, table.variables());
  const Column first = evaluate(expression, table, "");
  const Column second =
      evaluate(parse_expression(to_text(expression, table.variables()), table.variables()), table, "");
  for (std::size_t row = 0; row < table.rows; ++row) {
    if (first[row] != second[row] && !(std::isnan(first[row]) && std::isnan(second[row])))
      throw std::logic_error("its text means something else");
  }
}

}  // namespace assay::test
