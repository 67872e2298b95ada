#include "scan.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <assay/data/cells.hpp>
#include <assay/error.hpp>
#include <assay/text.hpp>
#include <assay/util/memory.hpp>
#include <cstring>
#include <exception>

#include "plain_number.hpp"
#include "spellings.hpp"

namespace assay {
namespace {

using Way = ScannedColumn::Way;
constexpr std::size_t most_rows = std::size_t{1} << 31U;

/// One column within one block.
struct Piece {
  Dictionary dictionary;
  bool has_missing = false;

  bool failed = false;
};

struct Block {
  std::size_t offset = 0;
  std::size_t capacity = 0;
  std::size_t rows = 0;
  std::vector<Piece> pieces;
  std::exception_ptr error;
};

bool parse_small_integer(std::string_view cell, double& number) {
  if (cell.empty() || cell.size() > 15 || (cell[0] == '0' && cell.size() > 1)) return false;
  std::uint64_t whole = 0;
  for (const char byte : cell) {
    if (byte < '0' || byte > '9') return false;
    whole = whole * 10 + static_cast<std::uint64_t>(byte - '0');
  }
  number = static_cast<double>(whole);
  return true;
}

/// The common case: a bare number that can be no code.
bool parse_quickly(std::string_view cell, DecimalMark mark, double& number) {
  if (mark == DecimalMark::unknown) return parse_small_integer(cell, number);
  const char decimal = mark == DecimalMark::point ? '.' : ',';
  if (parse_measurement(cell, number, decimal)) return true;
  const bool leading_zero = cell.size() > 1 && ((cell[0] == '0') & (cell[1] >= '0'));
  return !leading_zero && parse_plain_number(cell, number, decimal) && number < 1e15;
}

[[gnu::noinline]] double read_unusual_number(std::string_view cell, const ScannedColumn& column, Piece& piece) {
  if (cell.empty() || piece.failed || is_missing_number(cell, *column.notation)) {
    piece.has_missing = true;
    return missing_number;
  }
  const auto parsed = parse_number(cell, column.mark);
  const std::string_view unit = unit_of(cell);
  const bool has_other_unit = unit != column.unit && (!unit.empty() || column.unit == "%");
  piece.failed = !parsed || has_other_unit || (!column.codes_are_numbers && is_code(cell));
  return parsed.value_or(missing_number);
}

[[gnu::flatten]] double read_number(std::string_view cell, const ScannedColumn& column, Piece& piece) {
  double number = 0;
  return column.notation->missing.empty() && column.unit.empty() && parse_quickly(cell, column.mark, number)
             ? number
             : read_unusual_number(cell, column, piece);
}

void read_block(const Source& source, std::size_t index, Block& block, const std::vector<ScannedColumn>& columns) {
  block.pieces.resize(columns.size());
  source.read(index, [&](std::span<const std::string_view> cells, std::size_t line) {
    if (cells.size() != columns.size() || block.rows == block.capacity) {
      throw Error("the reader sent a row that does not fit its header or its block");
    }
    const std::size_t row = block.offset + block.rows++;
    for (std::size_t i = 0; i < cells.size(); ++i) {
      const ScannedColumn& column = columns[i];
      if (column.way == Way::numbers)
        column.numbers[row] = read_number(cells[i], column, block.pieces[i]);
      else if (column.way == Way::texts)
        column.codes[row] = block.pieces[i].dictionary.add(cells[i], line);
    }
  });
}

void check_room(std::size_t rows, const std::vector<ScannedColumn>& columns) {
  double bytes = 0;
  for (const ScannedColumn& column : columns)
    bytes += static_cast<double>(rows) * (column.way == Way::numbers ? 8 : (column.way == Way::texts ? 5 : 0));
  if (bytes < 1e8 || bytes < static_cast<double>(available_memory())) return;
  throw Error(fmt::format(
      "the table needs {:.1f} GB of memory, and {:.1f} GB are free; leave columns out with `use` or `ignore`",
      bytes / 1e9, static_cast<double>(available_memory()) / 1e9));
}

/// Closes the gaps that blocks with fewer rows than their capacity left.
void join_numbers(ScannedColumn& column, std::size_t index, const std::vector<Block>& blocks) {
  std::size_t rows = 0;
  for (const Block& block : blocks) {
    double* cells = column.numbers.data();
    if (rows != block.offset) std::memmove(cells + rows, cells + block.offset, block.rows * sizeof(double));
    rows += block.rows;
    column.has_missing |= block.pieces[index].has_missing;

    column.failed |= block.pieces[index].failed;
  }
  column.numbers = column.numbers.first(rows);
}

void join_texts(ScannedColumn& column, std::size_t index, std::vector<Block>& blocks) {
  Dictionary all;
  std::size_t rows = 0;
  for (Block& block : blocks) {
    std::vector<Code> joint_codes;
    for (const Spelling& spelling : std::move(block.pieces[index].dictionary).take_spellings()) {
      joint_codes.push_back(all.add(spelling.text, spelling.line, spelling.count));
    }
    for (std::size_t i = 0; i < block.rows; ++i) column.codes[rows++] = joint_codes[column.codes[block.offset + i]];
  }
  column.codes = column.codes.first(rows);
  column.spellings = std::move(all).take_spellings();
}

}  // namespace

bool is_missing_number(std::string_view cell, const Notation& notation) {
  cell = trimmed(cell);
  if (spells_missing(cell) || std::ranges::count(missing_among_numbers, cell) > 0) return true;
  if (notation.missing.empty()) return false;
  // A code such as -999 may have been saved as -999.0 or -999,0.
  const auto number =
      parse_number(cell, cell.find(',') == std::string_view::npos ? DecimalMark::point : DecimalMark::comma);
  return std::ranges::any_of(notation.missing, [&](const std::string& spelling) {
    return spelling == cell || (number && number == parse_number(spelling, DecimalMark::point));
  });
}

std::size_t scan(const Source& source, std::vector<ScannedColumn>& columns, const Context& context) {
  std::vector<Block> blocks;
  std::size_t capacity = 0;
  for (const std::size_t size : source.block_sizes()) {
    blocks.push_back({.offset = capacity, .capacity = size});
    capacity += size;
  }
  if (capacity >= most_rows) throw Error("the table has more than the 2,147,483,647 rows that assay can hold");
  check_room(capacity, columns);
  for (ScannedColumn& column : columns) {
    if (column.way == Way::numbers) column.numbers = Buffer<double>(capacity);
    if (column.way == Way::texts) column.codes = Buffer<Code>(capacity);
  }
  const Context& workers = context.sized_for(capacity * columns.size());
  workers.parallel_for(blocks.size(), [&](std::size_t index) {
    try {
      read_block(source, index, blocks[index], columns);
    } catch (const Error&) {
      blocks[index].error = std::current_exception();  // Kept, so that the file's first error is the one shown.
    }
  });
  std::size_t rows = 0;
  for (const Block& block : blocks) {
    if (block.error) std::rethrow_exception(block.error);
    rows += block.rows;
  }
  workers.parallel_for(columns.size(), [&](std::size_t i) {
    if (columns[i].way == Way::numbers) join_numbers(columns[i], i, blocks);
    if (columns[i].way == Way::texts) join_texts(columns[i], i, blocks);
  });
  return rows;
}

}  // namespace assay
