#include "data/reading.hpp"

#include <fmt/format.h>

#include <assay/text.hpp>
#include <unordered_map>

namespace assay::host {
namespace {

ColumnRequest request_for(Variable variable, const Notation& given) {
  std::ranges::copy(given.missing, std::back_inserter(variable.notation.missing));
  ColumnRequest request = request_like(variable);
  request.notation.decimal = given.decimal;
  request.notation.dates = given.dates;
  if (given.bare != BarePercent::unknown) request.notation.bare = given.bare;
  return request;
}

}  // namespace

std::unique_ptr<Source> open_source(const Step& reader, const std::string& file, Context& context,
                                    EmptyRows empty_rows) {
  std::unique_ptr<Source> source = reader.create<Reader>()->open(file, context);
  if (empty_rows == EmptyRows::keep) source->keep_empty_rows();
  const std::vector<std::string> names = source->header();
  constexpr std::size_t most_columns = 5'000'000;
  if (names.size() > most_columns)
    throw Error(fmt::format("{}: it has {} columns, and the limit is {}", file, names.size(), most_columns));
  std::unordered_map<std::string_view, std::size_t> seen;
  for (std::size_t i = 0; i < names.size(); ++i) {
    const auto [first, is_new] = seen.emplace(names[i], i);
    if (!is_new)
      throw Error(fmt::format("{}: columns {} and {} are both named \"{}\"; rename one", file, first->second + 1, i + 1,
                              names[i]));
  }
  for (const std::string& part : source->skipped()) context.notice(fmt::format("{}: skipped {}", file, part));
  return source;
}

ColumnMatch::ColumnMatch(const Variables& columns, const Source& source, const Notation& notation,
                         const std::string& file)
    : columns_(columns) {
  const std::vector<std::string> names = source.header();
  std::unordered_map<std::string_view, std::size_t> exact;
  for (std::size_t i = 0; i < names.size(); ++i) exact.emplace(names[i], i);
  requests_.assign(names.size(), {.skip = true});
  for (std::size_t i = 0; i < columns.size(); ++i) {
    const std::string& name = columns[i]->name;
    const std::vector<std::size_t> found = exact.contains(name) ? std::vector{exact[name]} : find_names(name, names);
    if (found.size() != 1 || !wanted_at_.emplace(found[0], i).second)
      throw Error(fmt::format("{}: it lacks the column \"{}\"{}", file, name, suggestion(name, names)));
    requests_[found[0]] = request_for(*columns[i], notation);
  }
}

Table ColumnMatch::arranged(const Table& read) const {
  Table table = read;
  auto column = read.columns.begin();
  for (const auto& [in_file, wanted] : wanted_at_) {
    Column& placed = table.columns[wanted];
    placed = *column++;
    if (placed.name() == columns_[wanted]->name) continue;
    Variable variable = placed.variable();
    variable.name = columns_[wanted]->name;
    placed = placed.renamed(std::move(variable));
  }
  return table;
}

Table read_like(const Variables& columns, const Source& source, const Notation& notation, const std::string& file,
                const Context& context) {
  const ColumnMatch match(columns, source, notation, file);
  return match.arranged(read_table(source, match.requests(), file, context));
}

}  // namespace assay::host
