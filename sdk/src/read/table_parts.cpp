#include <fmt/core.h>

#include <assay/data/cells.hpp>
#include <assay/error.hpp>
#include <mutex>

#include "interpret.hpp"

namespace assay {
namespace {

/// Some consecutive blocks of a source as one block of their own.
class Part final : public Source {
 public:
  Part(const Source& whole, std::size_t first, std::size_t end, std::size_t rows)
      : whole_(whole), first_(first), end_(end), rows_(rows) {}

  std::vector<std::string> header() const override { return whole_.header(); }
  std::vector<std::size_t> block_sizes() const override { return {rows_}; }
  void read(std::size_t /*block*/, const RowSink& sink) const override {
    for (std::size_t index = first_; index < end_; ++index) whole_.read(index, sink);
  }
  DecimalMark decimal_mark() const override { return whole_.decimal_mark(); }
  void check_unchanged() const override { whole_.check_unchanged(); }

 private:
  const Source& whole_;
  std::size_t first_;
  std::size_t end_;
  std::size_t rows_;
};

std::vector<Part> parts_of(const Source& source, std::size_t least_rows) {
  const std::vector<std::size_t> sizes = source.block_sizes();
  std::vector<Part> parts;
  for (std::size_t first = 0, end = 0; first < sizes.size(); first = end) {
    std::size_t rows = sizes[end++];
    while (end < sizes.size() && rows < least_rows) rows += sizes[end++];
    parts.emplace_back(source, first, end, rows);
  }
  return parts;
}

/// The one of two rival styles in which alone the cell can be read.
template <class Style, class Parse>
Style style_proved_by(std::string_view cell, const Parse& parse) {
  const bool first = parse(cell, Style{1}).has_value();
  if (first == parse(cell, Style{2}).has_value()) return Style::unknown;
  return first ? Style{1} : Style{2};
}

bool is_proved(const Notation& notation) {
  return notation.decimal != DecimalMark::unknown || notation.dates != DateOrder::unknown;
}

void note_evidence(std::string_view cell, const ColumnRequest& request, Notation& proved) {
  if (request.skip || request.type != Type::numeric || is_proved(proved)) return;
  if (cell.find_first_of(request.is_date ? "/-" : ".,") == std::string_view::npos ||
      is_missing_number(cell, request.notation))
    return;
  if (request.is_date)
    proved.dates = style_proved_by<DateOrder>(
        cell, [](std::string_view text, DateOrder order) { return parse_date(text, order); });
  else
    proved.decimal = style_proved_by<DecimalMark>(cell, parse_number);
}

/// Returns whether the style is the one that other parts had, and remembers it.
template <class Style>
bool keeps_to(Style& usual, const Style& found) {
  if (usual == Style{}) usual = found;
  return found == Style{} || found == usual;
}

}  // namespace

struct TableParts::State {
  std::vector<ColumnRequest> requests;
  std::string file;
  std::vector<Part> parts;
  std::vector<Notation> proved = std::vector<Notation>(requests.size());
  std::size_t surveyed = 0;    ///< The parts that `proved` is from.
  std::vector<Notation> used;  ///< By column of the tables.
  std::mutex mutex;

  /// Reads on until the column is proved, so a file without ambiguous cells is read only once.
  std::vector<Notation> evidence(std::size_t column) {
    const std::scoped_lock lock(mutex);
    for (; surveyed < parts.size() && !is_proved(proved[column]); ++surveyed) {
      parts[surveyed].read(0, [&](std::span<const std::string_view> cells, std::size_t /*line*/) {
        for (std::size_t i = 0; i < std::min(cells.size(), proved.size()); ++i)
          note_evidence(cells[i], requests[i], proved[i]);
      });
    }
    return proved;
  }

  void check_agrees(const Table& table) {
    const std::scoped_lock lock(mutex);
    used.resize(table.width());
    for (std::size_t i = 0; i < table.width(); ++i) {
      if (!table[i].is_numeric()) continue;
      const Notation& found = table[i].variable().notation;
      const auto require = [&](bool agrees, const char* mix) {
        if (!agrees)
          throw Error(
              fmt::format("{}: column \"{}\" has {}; write all its cells in one way", file, table[i].name(), mix));
      };
      require(keeps_to(used[i].dates, found.dates), "dates with the day first and dates with the month first");
      require(keeps_to(used[i].decimal, found.decimal), "decimal points and decimal commas");
      require(keeps_to(used[i].currency, found.currency), "two currencies");
    }
  }
};

TableParts::TableParts(const Source& source, std::vector<ColumnRequest> requests, std::string file,
                       std::size_t least_rows)
    : state_(new State{with_declarations(source, std::move(requests)), std::move(file), parts_of(source, least_rows)}) {
}

TableParts::~TableParts() = default;

std::size_t TableParts::count() const { return state_->parts.size(); }

Table TableParts::table(std::size_t part) const {
  const Evidence evidence = [this](std::size_t column) { return state_->evidence(column); };
  Table table = read_part(state_->parts[part], state_->requests, state_->file, evidence, Context());
  state_->check_agrees(table);
  return table;
}

void TableParts::read_cells(std::size_t part, const RowSink& sink) const { state_->parts[part].read(0, sink); }

}  // namespace assay
