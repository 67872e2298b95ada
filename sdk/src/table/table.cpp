#include <assay/data/table.hpp>

namespace assay {

std::optional<std::size_t> Table::find(std::string_view name) const {
  for (std::size_t i = 0; i < width(); ++i) {
    if (columns[i].name() == name) return i;
  }
  return std::nullopt;
}

Variables Table::variables() const {
  Variables result;
  result.reserve(width());
  for (const Column& column : columns) result.push_back(column.shared_variable());
  return result;
}

Table Table::take(const RowSet& chosen, const Context& context) const {
  Table taken{columns, chosen.size()};
  context.sized_for(chosen.is_range() ? 0 : chosen.size() * width()).parallel_for(width(), [&](std::size_t i) {
    taken.columns[i] = columns[i].take(chosen);
  });
  return taken;
}

}  // namespace assay
