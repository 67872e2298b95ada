#pragma once

#include <assay/data/variable.hpp>
#include <assay/util/buffer.hpp>

namespace assay {

using Row = std::uint32_t;
/// A category's position in `Variable::levels`. The number of levels stands for a missing cell.
using Code = std::uint32_t;

/// A column of up to this many levels takes one byte a cell, and any other four.
inline constexpr std::size_t most_narrow_levels = 255;

/// The cells of an ordered or nominal column.
class Codes {
 public:
  Codes(const void* cells, std::size_t size, bool narrow) : cells_(cells), size_(size), narrow_(narrow) {}

  std::size_t size() const { return size_; }
  Code operator[](std::size_t row) const {
    return narrow_ ? static_cast<const std::uint8_t*>(cells_)[row] : static_cast<const Code*>(cells_)[row];
  }
  /// For hot loops: calls `use` with a span of the cells' real type.
  template <class Use>
  decltype(auto) visit(const Use& use) const {
    if (narrow_) return use(std::span(static_cast<const std::uint8_t*>(cells_), size_));
    return use(std::span(static_cast<const Code*>(cells_), size_));
  }

 private:
  const void* cells_;
  std::size_t size_;
  bool narrow_;
};

/// Some rows of a table, in ascending order and without repeats. Copies are cheap.
class RowSet {
 public:
  explicit RowSet(std::vector<Row> rows);
  /// The rows below `count` that are not among the ascending `rows`.
  static RowSet all_but(std::span<const Row> rows, std::size_t count);

  std::span<const Row> rows() const { return *rows_; }
  std::size_t size() const { return rows_->size(); }
  bool is_range() const { return size() > 0 && rows_->back() - rows_->front() + 1 == size(); }

 private:
  std::shared_ptr<const std::vector<Row>> rows_;
};

/// An immutable column: one flat array without pointers, so it can also lie in mapped memory.
/// Copies are cheap, and all members are thread-safe.
class Column {
 public:
  /// `cells` holds doubles or codes. Pass false for `may_miss` only if no cell is missing.
  Column(std::shared_ptr<const Variable> variable, std::size_t size, std::shared_ptr<const void> cells,
         bool may_miss = true);
  static Column of_numbers(std::string name, std::span<const double> numbers);
  static Column of_codes(Variable variable, std::span<const Code> codes);
  /// A coded column whose cells `fill` writes to a span of the right type.
  template <class Fill>
  static Column coded(std::shared_ptr<const Variable> variable, std::size_t size, bool may_miss, const Fill& fill) {
    const auto build = [&](const auto& cells) {
      fill(cells.span());
      return Column(variable, size, cells.memory(), may_miss);
    };
    if (variable->levels.size() <= most_narrow_levels) return build(Buffer<std::uint8_t>(size));
    return build(Buffer<Code>(size));
  }

  const Variable& variable() const { return *variable_; }
  const std::shared_ptr<const Variable>& shared_variable() const { return variable_; }
  const std::string& name() const { return variable_->name; }
  bool is_numeric() const { return variable_->type == Type::numeric; }
  std::size_t size() const { return size_; }
  /// Of the whole table: a sample need not hold every level.
  Code level_count() const { return level_count_; }
  Code missing_code() const { return level_count_; }

  /// The cells of a numeric column; NaN is a missing one.
  std::span<const double> numbers() const { return {static_cast<const double*>(cells_.get()), size_}; }
  /// The cells of any other column.
  Codes codes() const { return {cells_.get(), size_, level_count_ <= most_narrow_levels}; }
  /// The cell's number or code, or NaN when it is missing.
  double operator[](std::size_t row) const {
    if (is_numeric()) return numbers()[row];
    const Code code = codes()[row];
    return code == missing_code() ? missing_number : code;
  }
  std::span<const std::byte> bytes() const;

  bool has_missing() const;
  /// All cells are equal, or all are missing.
  bool is_constant() const;
  /// The distinct numbers in ascending order, or none when there are more than `limit`.
  std::vector<double> few_values(std::size_t limit) const;

  /// The rows of a numeric column by ascending value and then by row, without the missing ones.
  /// It is sorted when first asked for, and one sort serves all the columns taken from this one.
  std::span<const Row> order() const;

  /// The same cells under another description, of the same type and number of levels.
  Column renamed(Variable variable) const {
    return {std::make_shared<Variable>(std::move(variable)), size_, cells_, may_miss_};
  }
  Column take(const RowSet& rows) const;
  /// The cells of any rows, in any order and with repeats.
  Column gather(std::span<const Row> rows) const;
  /// With only these categories, in this order. The cells of any other become missing.
  Column with_levels(std::span<const Code> levels) const;
  /// The same cells with each code `c` replaced by `new_codes[c]`, the missing code included.
  Column recode(std::shared_ptr<const Variable> variable, std::span<const Code> new_codes) const;

 private:
  struct Ordering;
  std::shared_ptr<const Variable> variable_;
  std::shared_ptr<const void> cells_;
  std::shared_ptr<Ordering> ordering_;
  std::size_t size_;
  Code level_count_;
  bool may_miss_;
};

}  // namespace assay
