#include <algorithm>
#include <array>
#include <assay/kit/tabulate.hpp>
#include <assay/model/rules.hpp>

namespace assay::kit {
namespace {

using Bundle = std::vector<std::size_t>;

std::size_t slots_of(const Column& column) { return column.level_count() + 1; }

/// Counting costs the same for one column as for the combinations of several, while those fit the cache.
/// Returns such bundles, and puts the columns that fit none into `alone`.
std::vector<Bundle> bundle_columns(const Sample& sample, std::vector<std::size_t>& alone) {
  const bool countable = sample.class_count() > 0 && sample.class_count() <= most_narrow_levels && !sample.weights;
  const std::size_t room = std::min<std::size_t>(6000, sample.rows() / 16);
  std::vector<Bundle> bundles;
  std::size_t cells = room + 1;
  for (std::size_t i = 0; i < sample.inputs.width(); ++i) {
    const Column& column = sample.inputs[i];
    if (column.is_numeric()) continue;
    if (!countable || column.level_count() > most_narrow_levels || slots_of(column) * sample.class_count() > room) {
      alone.push_back(i);
      continue;
    }
    if (cells * slots_of(column) > room) {
      bundles.emplace_back();
      cells = sample.class_count();
    }
    bundles.back().push_back(i);
    cells *= slots_of(column);
  }
  return bundles;
}

const std::uint8_t* narrow_codes(const Column& column) {
  return reinterpret_cast<const std::uint8_t*>(column.bytes().data());
}

/// The rows for each combination of codes, in which the class varies fastest and then the first column.
std::vector<Row> count_combinations(const Sample& sample, const Bundle& bundle) {
  constexpr std::size_t block = 2048;
  std::size_t cells = sample.class_count();
  for (const std::size_t column : bundle) cells *= slots_of(sample.inputs[column]);
  std::vector<Row> counts(cells);
  std::vector<const std::uint8_t*> columns;
  for (const std::size_t column : bundle) columns.push_back(narrow_codes(sample.inputs[column]));
  std::array<std::uint16_t, block> combination{};
  for (std::size_t first = 0; first < sample.rows(); first += block) {
    const std::size_t size = std::min(block, sample.rows() - first);
    std::copy_n(narrow_codes(sample.target) + first, size, combination.begin());
    auto stride = static_cast<std::uint16_t>(sample.class_count());
    for (const std::size_t column : bundle) {
      const std::uint8_t* codes = narrow_codes(sample.inputs[column]) + first;
      for (std::size_t i = 0; i < size; ++i) combination[i] += static_cast<std::uint16_t>(codes[i] * stride);
      stride *= static_cast<std::uint16_t>(slots_of(sample.inputs[column]));
    }
    // Counting hides the wait for the next block's codes.
    for (std::size_t line = 0; line < size; line += 64) {
      for (const std::uint8_t* codes : columns)
        __builtin_prefetch(codes + std::min(first + block + line, sample.rows() - 1));
#pragma GCC unroll 4
      for (std::size_t i = line; i < std::min(size, line + 64); ++i) ++counts[combination[i]];
    }
  }
  return counts;
}

void tabulate_bundle(const Sample& sample, const Bundle& bundle, std::vector<std::vector<Outcome>>& tables) {
  const std::vector<Row> counts = count_combinations(sample, bundle);
  const std::size_t classes = sample.class_count();
  std::size_t stride = 1;
  for (const std::size_t column : bundle) {
    std::vector<Outcome>& table = tables[column];
    table.assign(slots_of(sample.inputs[column]), {.classes = std::vector<double>(classes)});
    for (std::size_t cell = 0; cell < counts.size() / classes; ++cell) {
      Outcome& outcome = table[cell / stride % table.size()];
      for (std::size_t i = 0; i < classes; ++i) {
        outcome.classes[i] += counts[cell * classes + i];
        outcome.rows += counts[cell * classes + i];
      }
      outcome.weight = static_cast<double>(outcome.rows);
    }
    stride *= table.size();
  }
}

}  // namespace

void count_rows(SumOfTerms& sum, const Sample& sample, const Context& context) {
  context.parallel_for(sum.effects.size(), [&](std::size_t i) {
    for (Term& term : sum.effects[i].terms) {
      if (!term.when.empty()) term.outcome = outcome_of(sample, rows_where(term.when, sample.inputs, 0, sample.rows()));
    }
  });
}

std::vector<Outcome> tabulate(const Column& column, const Sample& sample) {
  std::vector<Outcome> table(slots_of(column), {.classes = std::vector<double>(sample.class_count())});
  const Codes codes = column.codes();
  for (std::size_t row = 0; row < sample.rows(); ++row) {
    Outcome& outcome = table[codes[row]];
    const double weight = sample.weight(row);
    ++outcome.rows;
    outcome.weight += weight;
    if (sample.class_count() > 0) {
      outcome.classes[sample.target.codes()[row]] += weight;
    } else {
      const double deviation = sample.target.numbers()[row] - outcome.mean;
      outcome.mean += deviation * (weight / outcome.weight);
      outcome.squares += weight * deviation * (sample.target.numbers()[row] - outcome.mean);
    }
  }
  return table;
}

std::vector<std::vector<Outcome>> tabulate(const Sample& sample, const Context& context) {
  std::vector<std::vector<Outcome>> tables(sample.inputs.width());
  std::vector<std::size_t> alone;
  const std::vector<Bundle> bundles = bundle_columns(sample, alone);
  context.sized_for(sample.rows() * tables.size()).parallel_for(bundles.size() + alone.size(), [&](std::size_t i) {
    if (i < bundles.size()) return tabulate_bundle(sample, bundles[i], tables);
    const std::size_t column = alone[i - bundles.size()];
    tables[column] = tabulate(sample.inputs[column], sample);
  });
  return tables;
}

}  // namespace assay::kit
