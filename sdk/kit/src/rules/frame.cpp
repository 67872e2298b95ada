#include "rules/frame.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

namespace assay::kit {
namespace {

/// Without missing cells, the last base would be all rows.
std::size_t bases_of(const Events::OfColumn& column) { return column.cells - (column.has_missing ? 0 : 1); }

auto shape_of(const Events::OfColumn* column) { return std::tie(column->cells, column->has_missing, column->runs); }

}  // namespace

Panels::Panels(const Events& events) {
  for (const Events::OfColumn& column : events.columns) columns.push_back(&column);
  std::ranges::stable_sort(columns, [](const auto* a, const auto* b) { return shape_of(a) < shape_of(b); });
  for (std::size_t i = 0; i < columns.size(); ++i) {
    if (i == 0 || panels.back().columns == panel_columns || shape_of(columns[i]) != shape_of(columns[i - 1]))
      panels.push_back({i, 0, bases, bases_of(*columns[i])});
    ++panels.back().columns;
    bases += panels.back().bases_each;
    panel_of.push_back(panels.size() - 1);
  }
  for (Panel& panel : panels) {
    const Events::OfColumn& column = *columns[panel.first_column];
    const auto below = [&](std::size_t cell) {
      return static_cast<std::uint32_t>(
          cell == 0 ? none() : (cell > panel.bases_each ? all() : panel.first_base + (cell - 1) * panel.columns));
    };
    for (const auto& [first, end, negated] : column.runs) {
      panel.patterns.push_back(negated ? Pattern{below(column.cells), below(end), below(first)}
                                       : Pattern{below(end), below(first), below(0)});
    }
  }
}

double coarse_weight(double weight) {
  int exponent = 0;
  const double fraction = std::frexp(weight, &exponent);
  return std::ldexp(std::round(fraction / coarse_error) * coarse_error, exponent);
}

std::size_t SearchRows::rows() const {
  return std::transform_reduce(segments.begin(), segments.end(), std::size_t{0}, std::plus(),
                               std::mem_fn(&Segment::rows));
}

SearchRows frame_of(const Sample& sample, const Panels& panels, const Context& context) {
  std::map<std::pair<Code, double>, std::vector<Row>> alike;
  std::vector<decltype(alike)::pointer> last(sample.class_count());
  const Codes classes = sample.target.codes();
  for (Row row = 0; row < sample.rows(); ++row) {
    const double weight = sample.weights ? coarse_weight(sample.weight(row)) : 1;
    auto& kind = last[classes[row]];
    if (kind == nullptr || kind->first.second != weight) kind = &*alike.try_emplace({classes[row], weight}).first;
    kind->second.push_back(row);
  }
  SearchRows frame{.stride = panels.bases};
  std::vector<std::span<const Row>> rows_by_word;
  for (const auto& [kind, rows] : alike) {
    frame.segments.push_back({frame.words(), rows.size(), kind.first, static_cast<float>(kind.second)});
    for (std::size_t first = 0; first < rows.size(); first += word_rows)
      rows_by_word.emplace_back(&rows[first], std::min(word_rows, rows.size() - first));
  }
  frame.bits.resize(frame.words() * frame.stride + panel_columns);
  context.sized_for(sample.rows() * panels.columns.size())
      .parallel_blocks(rows_by_word.size(), 256, [&](std::size_t first_word, std::size_t end_word) {
        std::vector<Word> cells;
        for (std::size_t i = 0; i < panels.columns.size(); ++i) {
          const Events::OfColumn& column = *panels.columns[i];
          const Panel& panel = panels.panel(i);
          const Codes codes = sample.inputs[column.column].codes();
          for (std::size_t word = first_word; word < end_word; ++word) {
            Word* bases = &frame.bits[word * frame.stride + panels.first_base_from(i)];
            Word bit = 1;
            Word below = 0;
            cells.assign(column.cells + 1, 0);
            if (panel.bases_each == 1) {
              for (const Row row : rows_by_word[word])
                below |= std::exchange(bit, bit << 1U) * static_cast<Word>(column.cell_of[codes[row]] == 0);
            } else {
              for (const Row row : rows_by_word[word])
                cells[column.cell_of[codes[row]]] |= std::exchange(bit, bit << 1U);
            }
            for (std::size_t base = 0; base < panel.bases_each; ++base)
              bases[base * panel.columns] = below |= cells[base];
          }
        }
      });
  return frame;
}

}  // namespace assay::kit
