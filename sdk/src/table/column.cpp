#include <algorithm>
#include <array>
#include <assay/data/column.hpp>
#include <atomic>
#include <bit>
#include <cmath>
#include <cstring>
#include <mutex>
#include <numeric>
#include <optional>

#include "sort.hpp"

namespace assay {

RowSet::RowSet(std::vector<Row> rows) : rows_(std::make_shared<const std::vector<Row>>(std::move(rows))) {}

RowSet RowSet::all_but(std::span<const Row> rows, std::size_t count) {
  std::vector<Row> rest(count - rows.size());
  auto next = rest.begin();
  Row row = 0;
  for (const Row left_out : rows) {
    std::iota(next, next + (left_out - row), row);
    next += left_out - row;
    row = left_out + 1;
  }
  while (row < count) *next++ = row++;
  return RowSet(std::move(rest));
}

struct Column::Ordering {
  std::once_flag once;
  Buffer<Row> order;
  std::atomic<int> demands = 0;  ///< From this column and from those taken from it.
  std::optional<std::pair<Column, RowSet>> taken_from;
};

namespace {

/// The order of some of a column's rows, from the order of all `size` of them.
Buffer<Row> filter_order(std::span<const Row> order, std::size_t size, std::span<const Row> rows) {
  constexpr Row absent = ~Row{0};
  const Buffer<Row> position(size);
  std::ranges::fill(position, absent);
  for (std::size_t i = 0; i < rows.size(); ++i) position[rows[i]] = static_cast<Row>(i);
  const Buffer<Row> kept(rows.size() + 1);
  std::size_t count = 0;
  for (const Row row : order) {
    kept[count] = position[row];
    count += position[row] == absent ? 0 : 1;
  }
  return kept.first(count);
}

template <class T>
std::shared_ptr<const void> cells_at(std::span<const T> cells, std::span<const Row> rows) {
  const Buffer<T> taken(rows.size());
  std::ranges::transform(rows, taken.begin(), [cells](Row row) { return cells[row]; });
  return taken.memory();
}

}  // namespace

Column::Column(std::shared_ptr<const Variable> variable, std::size_t size, std::shared_ptr<const void> cells,
               bool may_miss)
    : variable_(std::move(variable)),
      cells_(std::move(cells)),
      ordering_(is_numeric() ? std::make_shared<Ordering>() : nullptr),
      size_(size),
      level_count_(static_cast<Code>(variable_->levels.size())),
      may_miss_(may_miss) {}

Column Column::of_numbers(std::string name, std::span<const double> numbers) {
  const Buffer<double> cells(numbers.size());
  std::ranges::copy(numbers, cells.begin());
  return {std::make_shared<Variable>(Variable{.name = std::move(name)}), cells.size(), cells.memory()};
}

Column Column::of_codes(Variable variable, std::span<const Code> codes) {
  return coded(std::make_shared<Variable>(std::move(variable)), codes.size(), true,
               [codes](auto cells) { std::copy(codes.begin(), codes.end(), cells.begin()); });
}

std::span<const std::byte> Column::bytes() const {
  if (is_numeric()) return std::as_bytes(numbers());
  return codes().visit([](auto cells) { return std::as_bytes(cells); });
}

bool Column::has_missing() const {
  if (!may_miss_) return false;
  if (is_numeric()) return std::ranges::any_of(numbers(), [](double cell) { return std::isnan(cell); });
  return codes().visit([&](auto cells) { return std::ranges::find(cells, missing_code()) != cells.end(); });
}

bool Column::is_constant() const {
  const auto differ = [](auto a, auto b) { return a != b && !(std::isnan(a) && std::isnan(b)); };
  const auto all_alike = [&](auto cells) { return std::ranges::adjacent_find(cells, differ) == cells.end(); };
  return is_numeric() ? all_alike(numbers()) : codes().visit(all_alike);
}

std::vector<double> Column::few_values(std::size_t limit) const {
  std::vector<double> values;
  // Most cells repeat a recent one; this spares them the search.
  std::array<double, 64> recent{};
  recent.fill(missing_number);
  for (const double cell : numbers()) {
    double& slot = recent[(std::bit_cast<std::uint64_t>(cell) * 0x9E3779B97F4A7C15ULL) >> 58U];
    if (slot == cell || std::isnan(cell)) continue;
    slot = cell;
    const auto place = std::ranges::lower_bound(values, cell);
    if (place != values.end() && *place == cell) continue;
    if (values.size() == limit) return {};
    values.insert(place, cell);
  }
  return values;
}

std::span<const Row> Column::order() const {
  std::call_once(ordering_->once, [this] {
    ++ordering_->demands;
    const auto& from = ordering_->taken_from;
    // Sorting the larger column pays from its second use on. Either way the order is the same.
    if (from && size_ * 4 >= from->first.size() && from->first.ordering_->demands++ > 0) {
      ordering_->order = filter_order(from->first.order(), from->first.size(), from->second.rows());
    } else {
      ordering_->order = sort_rows(numbers());
    }
  });
  return ordering_->order.span();
}

Column Column::take(const RowSet& rows) const {
  if (rows.size() == size_) return *this;
  const auto range = [&] {
    return std::shared_ptr<const void>(cells_, bytes().data() + bytes().size() / size_ * rows.rows().front());
  };
  Column taken = rows.is_range() ? Column(variable_, rows.size(), range(), may_miss_) : gather(rows.rows());
  if (is_numeric()) taken.ordering_->taken_from.emplace(*this, rows);
  return taken;
}

Column Column::recode(std::shared_ptr<const Variable> variable, std::span<const Code> new_codes) const {
  return coded(std::move(variable), size_, true, [&](auto cells) {
    codes().visit(
        [&](auto old) { std::ranges::transform(old, cells.begin(), [&](Code code) { return new_codes[code]; }); });
  });
}

Column Column::gather(std::span<const Row> rows) const {
  const auto at_rows = [&](auto all) { return cells_at(all, rows); };
  return {variable_, rows.size(), is_numeric() ? at_rows(numbers()) : codes().visit(at_rows), may_miss_};
}

Column Column::with_levels(std::span<const Code> levels) const {
  const auto variable = std::make_shared<Variable>(*variable_);
  variable->levels.clear();
  std::vector<Code> new_codes(level_count_ + 1, static_cast<Code>(levels.size()));
  for (const Code level : levels) {
    new_codes[level] = static_cast<Code>(variable->levels.size());
    variable->levels.push_back(variable_->levels[level]);
  }
  auto& spellings = variable->notation.spellings;
  for (auto& spelling : spellings) spelling.second = new_codes[spelling.second];
  std::erase_if(spellings, [&](const auto& spelling) { return spelling.second == levels.size(); });
  return recode(variable, new_codes);
}

}  // namespace assay
