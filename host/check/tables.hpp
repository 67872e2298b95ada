// The tables that algorithms are checked on.
#pragma once

#include <assay/data/sample.hpp>

namespace assay::host {

/// The target follows x1 and x3, with a little noise. Its classes are 0, 1 and 2.
Sample easy_table(Task task, std::size_t rows = 120, std::uint64_t seed = 1);

struct AwkwardTable {
  std::string what;
  Sample sample;
};
std::vector<AwkwardTable> awkward_tables(Task task);

/// The first half of the cells, twice.
Column repeated_halves(const Column& column);

/// The same inputs with missing cells, far numbers and a new category.
Table with_surprises(const Table& inputs);

}  // namespace assay::host
