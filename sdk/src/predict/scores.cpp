#include "scores.hpp"

#include <algorithm>
#include <cmath>

namespace assay {
namespace {

bool is_on_one_column(const Effect& effect) {
  return !effect.times && !effect.terms.empty() && std::ranges::all_of(effect.terms, [&](const Term& term) {
    return term.when.size() == 1 && term.when[0].column == effect.terms[0].when[0].column;
  });
}

bool is_one_slope(const Effect& effect) {
  return effect.times && effect.terms.size() == 1 && effect.terms[0].when.empty();
}

void add_slope(const Effect& effect, std::span<const double> cells, std::span<double> sums) {
  const std::size_t outputs = effect.terms[0].coefficients.size();
  for (std::size_t output = 0; output < outputs; ++output) {
    const double slope = effect.terms[0].coefficients[output];
    const double otherwise = effect.otherwise.empty() ? 0 : effect.otherwise[output];
    for (std::size_t i = 0; i < cells.size(); ++i)
      sums[i * outputs + output] += std::isnan(cells[i]) ? otherwise : slope * cells[i];
  }
}

/// Ascending numbers, ending in infinity, between which none of the effect's conditions changes.
std::vector<double> bounds_of(const Effect& effect) {
  std::vector<double> bounds{infinity};
  for (const Term& term : effect.terms) {
    if (term.when[0].low > -infinity) bounds.push_back(term.when[0].low);
    bounds.push_back(term.when[0].high);
  }
  std::ranges::sort(bounds);
  bounds.erase(std::unique(bounds.begin(), bounds.end()), bounds.end());
  return bounds;
}

/// The entries of a lookup, but for the missing cell's, that pass the condition.
std::vector<Code> entries_of(const Condition& condition, const std::vector<double>& bounds, std::size_t count) {
  if (condition.test == Condition::Test::among) return condition.levels;
  std::vector<Code> entries;
  for (Code entry = 0; entry < count; ++entry) {
    if (condition.holds(bounds.empty() ? entry : bounds[entry])) entries.push_back(entry);
  }
  return entries;
}

}  // namespace

Scorer::Scorer(const SumOfTerms& sum, const Table& table) : sum_(sum), table_(table) {
  for (const Effect& effect : sum.effects) lookups_.push_back(is_on_one_column(effect) ? lookup_for(effect) : Lookup{});
}

Scorer::Lookup Scorer::lookup_for(const Effect& effect) const {
  const std::size_t outputs = sum_.outputs.size();
  Lookup lookup{.column = &table_[effect.terms[0].when[0].column]};
  if (lookup.column->is_numeric()) lookup.bounds = bounds_of(effect);
  const std::size_t missing = lookup.column->is_numeric() ? lookup.bounds.size() : lookup.column->level_count();
  lookup.terms.resize(missing + 1);
  // Backwards, so that the first term that holds has the last word.
  for (auto term = effect.terms.rbegin(); term != effect.terms.rend(); ++term) {
    for (const Code entry : entries_of(term->when[0], lookup.bounds, missing)) lookup.terms[entry] = &*term;
    if (term->when[0].missing) lookup.terms[missing] = &*term;
  }
  lookup.added.resize(lookup.terms.size() * outputs);
  for (std::size_t entry = 0; entry <= missing; ++entry) {
    const Term* term = lookup.terms[entry];
    std::ranges::copy(term == nullptr ? effect.otherwise : term->coefficients, &lookup.added[entry * outputs]);
  }
  return lookup;
}

void Scorer::add(const Lookup& lookup, std::size_t begin, std::size_t end, double* sums) const {
  const std::size_t outputs = sum_.outputs.size();
  const auto add_entries = [&](const auto& entry_of) {
    for (std::size_t row = begin; row < end; ++row, sums += outputs) {
      const double* added = &lookup.added[entry_of(row) * outputs];
      for (std::size_t i = 0; i < outputs; ++i) sums[i] += added[i];
    }
  };
  if (lookup.column->is_numeric()) {
    add_entries([&, cells = lookup.column->numbers()](std::size_t row) { return lookup.entry_of(cells[row]); });
  } else {
    lookup.column->codes().visit([&](auto cells) { add_entries([cells](std::size_t row) { return cells[row]; }); });
  }
}

std::size_t Scorer::Lookup::entry_of(double number) const {
  return std::isnan(number) ? bounds.size() : std::ranges::lower_bound(bounds, number) - bounds.begin();
}

const Term* Scorer::term_for(std::size_t effect, std::size_t row) const {
  if (const Lookup& lookup = lookups_[effect]; lookup.column != nullptr)
    return lookup
        .terms[lookup.column->is_numeric() ? lookup.entry_of((*lookup.column)[row]) : lookup.column->codes()[row]];
  const std::vector<Term>& terms = sum_.effects[effect].terms;
  const auto found = std::ranges::find_if(terms, [&](const Term& term) { return holds(term.when, table_, row); });
  return found == terms.end() ? nullptr : &*found;
}

std::vector<double> Scorer::scores(std::size_t begin, std::size_t end) const {
  const std::size_t outputs = sum_.outputs.size();
  std::vector<double> sums((end - begin) * outputs);
  for (std::size_t i = 0; i < sums.size(); i += outputs) std::ranges::copy(sum_.intercept.coefficients, &sums[i]);
  for (std::size_t i = 0; i < lookups_.size(); ++i) {
    if (lookups_[i].column != nullptr) {
      add(lookups_[i], begin, end, sums.data());
      continue;
    }
    if (const Effect& effect = sum_.effects[i]; is_one_slope(effect)) {
      add_slope(effect, table_[*effect.times].numbers().subspan(begin, end - begin), sums);
      continue;
    }
    for (std::size_t row = begin; row < end; ++row) {
      add_effect(sum_.effects[i], table_, row, std::span(sums).subspan((row - begin) * outputs, outputs));
    }
  }
  return sums;
}

}  // namespace assay
