#pragma once

#include "records.hpp"

namespace csv {

/// Where the table is in a file, and how it is written.
struct Layout {
  Dialect dialect;
  std::vector<std::string> header;
  std::size_t header_cells = 0;  ///< With any empty ones at the end, as is `usual_cells`.
  std::size_t usual_cells = 0;
  bool is_aligned = false;  ///< Runs of spaces separate the cells.
  std::string_view body;
  std::size_t body_line = 0;
  std::vector<std::string> skipped;  ///< What is in the file and is not the table.
};

/// Works it out from the first rows. The header is empty when the text has none.
Layout find_layout(std::string_view text, std::optional<char> delimiter);

/// Whether this last row of the body sums up the others.
bool is_total_row(const Record& record, const Layout& layout);

}  // namespace csv
