// Opening files, and reading new rows as training rows were read.
#pragma once

#include <assay/data/source.hpp>

#include "config/experiment.hpp"

namespace assay::host {

enum class EmptyRows : std::uint8_t { skip, keep };

/// Checks that no two columns have one name, and gives notice of what the reader skips.
std::unique_ptr<Source> open_source(const Step& reader, const std::string& file, Context& context,
                                    EmptyRows empty_rows = EmptyRows::skip);

/// Where some known columns are in another file, matched by name, and how to read them there.
class ColumnMatch {
 public:
  /// `notation` is what the user says of that file. Throws an Error for a column that it lacks.
  ColumnMatch(const Variables& columns, const Source& source, const Notation& notation, const std::string& file);

  const std::vector<ColumnRequest>& requests() const { return requests_; }
  /// What was read with the requests, in the known columns' order and under their names.
  Table arranged(const Table& read) const;

 private:
  Variables columns_;
  std::vector<ColumnRequest> requests_;
  std::map<std::size_t, std::size_t> wanted_at_;  ///< By position in the file.
};

Table read_like(const Variables& columns, const Source& source, const Notation& notation, const std::string& file,
                const Context& context);

}  // namespace assay::host
