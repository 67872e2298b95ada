#pragma once

#include <assay/model/terms.hpp>

namespace assay {

/// Computes a sum of terms for many rows, an effect at a time. It gives what `add_effect` gives.
class Scorer {
 public:
  Scorer(const SumOfTerms& sum, const Table& table);

  /// Each output for the rows from `begin` to `end`, at `(row - begin) * outputs + output`.
  std::vector<double> scores(std::size_t begin, std::size_t end) const;
  /// The first of an effect's terms that holds, if any.
  const Term* term_for(std::size_t effect, std::size_t row) const;

 private:
  /// An effect on one column as a table: what each code adds, or each stretch between `bounds`.
  /// The last entry is for a missing cell.
  struct Lookup {
    const Column* column = nullptr;
    std::vector<double> bounds;
    std::vector<const Term*> terms;
    std::vector<double> added;

    std::size_t entry_of(double number) const;
  };

  Lookup lookup_for(const Effect& effect) const;
  void add(const Lookup& lookup, std::size_t begin, std::size_t end, double* sums) const;

  const SumOfTerms& sum_;
  const Table& table_;
  std::vector<Lookup> lookups_;
};

}  // namespace assay
