#pragma once

#include <assay/parameters.hpp>

#include "records.hpp"

namespace csv {

/// Where the table is in a file, and how it is written.
struct Layout {
  Dialect dialect;
  std::vector<std::string> header;
  std::string_view header_text;  ///< Empty when the file has no header.
  std::size_t usual_cells = 0;
  bool is_aligned = false;  ///< Runs of spaces separate the cells.
  std::string_view body;
  std::size_t body_line = 0;
  std::vector<std::string> skipped;  ///< What is in the file and is not the table.
};

/// What the user says of the file.
struct LayoutRequest {
  std::optional<char> delimiter;
  std::optional<bool> has_header;
  std::vector<std::string> names;  ///< For a file without a header.
};

/// Works it out from the first rows. Throws an Error, without the file's name, when those have no header.
Layout find_layout(std::string_view text, const LayoutRequest& request);

assay::Parameter header_parameter();
/// What the user says with that parameter.
LayoutRequest request_from(const assay::Parameters& parameters);

}  // namespace csv
