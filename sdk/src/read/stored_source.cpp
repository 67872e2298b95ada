#include <fmt/format.h>

#include <algorithm>
#include <assay/data/cells.hpp>
#include <assay/error.hpp>
#include <assay/stored_source.hpp>
#include <assay/text.hpp>
#include <cmath>
#include <cstring>

namespace assay {
namespace {

// Each cell is twice its size, plus one for a stored number, and then its bytes; a row ends with its line.
void put(Spool& spool, std::size_t number) {
  const auto word = static_cast<std::uint32_t>(number);
  spool.append({reinterpret_cast<const char*>(&word), sizeof(word)});
}

std::size_t take(std::string_view& bytes) {
  std::uint32_t word = 0;
  std::memcpy(&word, bytes.data(), sizeof(word));
  bytes.remove_prefix(sizeof(word));
  return word;
}

}  // namespace

StoredSource::StoredSource(std::vector<std::string> header)
    : declarations(header.size()), header_(std::move(header)), contents_(header_.size()) {
  for (std::string& name : header_) name = printable(trimmed(name));
}

DecimalMark StoredSource::Content::mark() const {
  if (has_text && !has_fractions) return DecimalMark::unknown;
  return has_decimal_commas ? DecimalMark::comma : DecimalMark::point;
}

void StoredSource::add(std::string_view cell, bool is_number) {
  put(spool_, 2 * cell.size() + (is_number ? 1 : 0));
  spool_.append(cell);
  ++cells_;
}

void StoredSource::add_text(std::string_view cell) {
  if (valid_utf8_length(cell) < cell.size())
    throw Error(fmt::format("\"{}\" is not UTF-8 text; name the file's `encoding`", printable(cell.substr(0, 60))));
  if (cells_ < contents_.size() && !spells_missing(cell)) {
    Content& content = contents_[cells_];
    content.has_text = true;
    content.has_decimal_commas = content.has_decimal_commas ||
                                 (cell.find(',') != std::string_view::npos && parse_number(cell, DecimalMark::comma) &&
                                  !parse_number(cell, DecimalMark::point));
  }
  add(cell, false);
}

void StoredSource::add_number(double cell) {
  if (std::isnan(cell)) return add("", false);
  if (cells_ < contents_.size() && cell != std::floor(cell)) contents_[cells_].has_fractions = true;
  add(exact_text(cell), true);
}

void StoredSource::end_row(std::size_t line) {
  if (cells_ != header_.size())
    throw Error(fmt::format("this row has {} and the header has {}", counted(cells_, "cell"), header_.size()));
  cells_ = 0;
  put(spool_, line);
  const std::size_t block_bytes = std::max<std::size_t>(1U << 20U, header_.size() * 1024);
  if (block_rows_.empty() || block_starts_.back() - block_starts_[block_rows_.size() - 1] > block_bytes) {
    block_rows_.push_back(0);
    block_starts_.emplace_back();
  }
  ++block_rows_.back();
  block_starts_.back() = spool_.size();
}

void StoredSource::read(std::size_t block, const RowSink& sink) const {
  const std::string_view whole =
      bytes_.bytes.substr(block_starts_[block], block_starts_[block + 1] - block_starts_[block]);
  std::vector<std::string_view> cells(header_.size());
  std::vector<std::string> rewritten(header_.size());
  for (std::string_view rest = whole; !rest.empty(); sink(cells, take(rest))) {
    for (std::size_t i = 0; i < cells.size(); ++i) {
      const std::size_t word = take(rest);
      cells[i] = rest.substr(0, word / 2);
      rest.remove_prefix(word / 2);
      if (word % 2 == 0 || !contents_[i].has_decimal_commas) continue;
      rewritten[i] = cells[i];
      std::ranges::replace(rewritten[i], '.', ',');
      cells[i] = rewritten[i];
    }
  }
  bytes_.release(whole);
}

ColumnRequest StoredSource::declared(std::size_t column) const {
  ColumnRequest request = declarations[column];
  if (const DecimalMark mark = contents_[column].mark(); mark != DecimalMark::unknown) request.notation.decimal = mark;
  return request;
}

std::unique_ptr<Source> source_of(std::vector<std::string> header, const std::vector<std::vector<std::string>>& rows) {
  auto source = std::make_unique<StoredSource>(std::move(header));
  for (std::size_t row = 0; row < rows.size(); ++row) {
    for (const std::string& cell : rows[row]) source->add_text(cell);
    source->end_row(row + 2);  // Counted as in a file with a header line.
  }
  source->finish();
  return source;
}

}  // namespace assay
