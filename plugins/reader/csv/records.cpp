#include "records.hpp"

#include <csv.h>

#include <algorithm>
#include <array>
#include <assay/text.hpp>
#include <bit>
#include <cstring>
#include <utility>

namespace csv {

std::optional<Record> Records::next() {
  if (rest_.empty()) return std::nullopt;
  std::size_t end = std::min(rest_.find(dialect_.newline), rest_.size());
  Record record{.line = line_++, .has_quotes = rest_.substr(0, end).find('"') != std::string_view::npos};
  if (record.has_quotes) {
    end = end_of_quoted(record);
    line_ += std::ranges::count(rest_.substr(0, end), dialect_.newline);
  }
  record.text = rest_.substr(0, end);
  if (record.text.ends_with('\r')) record.text.remove_suffix(1);
  rest_.remove_prefix(std::min(end + 1, rest_.size()));
  return record;
}

/// As in libcsv, a quote opens a cell only at its start, so `5" disk` is plain text.
std::size_t Records::end_of_quoted(Record& record) const {
  enum class Place : std::uint8_t { start, plain, quoted, after_quote, after_space };
  Place place = Place::start;
  for (std::size_t i = 0; i < rest_.size(); ++i) {
    const char byte = rest_[i];
    if (place == Place::quoted) {
      if (byte == '"') place = Place::after_quote;
    } else if (byte == dialect_.newline) {
      return i;
    } else if (byte == dialect_.delimiter) {
      place = Place::start;
    } else if (byte == ' ' || byte == '\t' || byte == '\r') {
      if (place == Place::after_quote) place = Place::after_space;
    } else if (byte == '"' && (place == Place::start || place == Place::after_quote)) {
      place = Place::quoted;
    } else {
      record.is_broken |= place == Place::after_quote || place == Place::after_space;
      place = Place::plain;
    }
  }
  record.is_broken |= place == Place::quoted;
  return rest_.size();
}

bool is_blank(const Record& record, Dialect dialect) {
  const auto is_filler = [&](char byte) {
    return byte == dialect.delimiter || byte == ' ' || byte == '\t' || byte == '"';
  };
  if (record.is_broken || !std::ranges::all_of(record.text, is_filler)) return false;
  return !record.has_quotes || std::ranges::all_of(CellSplitter(dialect).split(record),
                                                   [](auto cell) { return assay::trimmed(cell).empty(); });
}

CellSplitter::CellSplitter(Dialect dialect)
    : dialect_(dialect), parser_(new csv_parser, [](csv_parser* parser) {
        csv_free(parser);
        delete parser;
      }) {
  csv_init(parser_.get(), 0);
  csv_set_delim(parser_.get(), static_cast<unsigned char>(dialect.delimiter));
}

std::span<const std::string_view> CellSplitter::split(const Record& record) {
  cells_.clear();
  if (record.has_quotes)
    split_quoted(record.text);
  else
    split_plain(record.text);
  return cells_;
}

/// Finds the delimiters among 64 bytes at a time, since a branch for each byte is seldom predicted.
void CellSplitter::split_plain(std::string_view text) {
  const char delimiter = dialect_.delimiter;
  const char* start = text.data();
  for (std::size_t first = 0; first < text.size(); first += 64) {
    const char* at = text.data() + first;
    std::array<char, 64> bytes{};
    if (text.size() - first >= 64)
      std::memcpy(bytes.data(), at, 64);
    else
      std::memcpy(bytes.data(), at, text.size() - first);
    for (char& byte : bytes) byte = byte == delimiter ? 1 : 0;
    std::uint64_t places = 0;
#pragma GCC unroll 8
    for (std::size_t i = 0; i < 64; i += 8) {
      std::uint64_t eight = 0;
      std::memcpy(&eight, &bytes[i], sizeof(eight));
      places |= (eight * 0x0102040810204080U >> 56U) << i;  // Gathers the lowest bit of each byte.
    }
    for (; places != 0; places &= places - 1) {
      const char* end = at + std::countr_zero(places);
      cells_.emplace_back(std::exchange(start, end + 1), end);
    }
  }
  cells_.emplace_back(start, text.data() + text.size());
}

void CellSplitter::split_quoted(std::string_view text) {
  unquoted_.clear();
  unquoted_.reserve(text.size());  // The cells point into it, so it must not move.
  const auto on_cell = [](void* bytes, std::size_t size, void* splitter) {
    auto& self = *static_cast<CellSplitter*>(splitter);
    self.cells_.emplace_back(self.unquoted_.data() + self.unquoted_.size(), size);
    if (size > 0) self.unquoted_.append(static_cast<const char*>(bytes), size);
  };
  if (csv_parse(parser_.get(), text.data(), text.size(), on_cell, nullptr, this) != text.size()) throw std::bad_alloc();
  csv_fini(parser_.get(), on_cell, nullptr, this);
}

}  // namespace csv
