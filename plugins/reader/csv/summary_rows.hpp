#pragma once

#include <deque>
#include <map>
#include <set>
#include <string>

#include "layout.hpp"

namespace csv {

/// Finds the rows of a sheet that are not data: the header again, subtotals, and totals, means and notes at the end.
///
/// A word such as "Total" may also be a company or a category. So a row is skipped only if it also has the shape or the
/// sums of a summary, and if every other row with that label has too.
class SummaryRows {
 public:
  explicit SummaryRows(const Layout& layout);

  /// Takes each record that is not blank, in order.
  void see(const Record& record, bool follows_gap);
  /// What each such row is, by line.
  std::map<std::size_t, std::string> finish() &&;

 private:
  struct Seen {
    Record record;
    bool follows_gap = false;
  };
  using Cells = std::vector<std::string>;

  Cells cells_of(const Record& record);
  void examine(const Record& record);
  bool adds_up(const Record& record, const Cells& cells);
  void find_footer();

  const Layout& layout_;
  CellSplitter splitter_;
  std::deque<Seen> last_;  ///< The latest records.
  std::size_t rows_ = 0;
  Record last_data_;
  std::map<std::size_t, std::string> found_;
  std::map<std::string, std::vector<std::size_t>> lines_by_label_;
  std::set<std::string> categories_;  ///< Labels that some row of data has.
  Records unsummed_;
  std::vector<double> section_sums_;  ///< By column, since the last subtotal.
  std::vector<double> sums_;
};

}  // namespace csv
