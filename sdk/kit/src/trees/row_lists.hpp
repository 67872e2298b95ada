#pragma once

#include <assay/kit/splits.hpp>

#include "kernels.hpp"

#pragma GCC visibility push(hidden)
namespace assay::kit {

/// The positions that a node has in every list.
struct Stretch {
  std::size_t begin = 0;
  std::size_t end = 0;
  std::size_t size() const { return end - begin; }
};

/// The sample's rows in ascending order, and again in the order of each sorted column. A split
/// rearranges only its node's stretch and keeps the orders, so nothing is ever sorted twice.
class RowLists {
 public:
  RowLists(const Sample& sample, std::vector<std::size_t> sorted_columns, const Context& context);

  std::span<const Row> rows(Stretch stretch) const { return rows_.span().subspan(stretch.begin, stretch.size()); }
  SortedRows sorted(std::size_t column, Stretch stretch) const;

  /// Memory for one node's split at a time.
  struct Workspace {
    Buffer<SideBits> sides;
    std::vector<std::size_t> branch_of_code;
  };
  Workspace workspace() const;

  /// Groups the stretch by branch and returns each branch's part. `needs_orders` is asked, once the
  /// rows of a two-way split are known, whether the sorted lists must follow.
  std::vector<Stretch> split(Stretch stretch, const Candidate& candidate, Workspace& workspace,
                             const std::function<bool(Stretch)>& needs_orders, const Context& context) const;

 private:
  void mark_sides(Stretch stretch, const Candidate& candidate, std::size_t first_right, Workspace& workspace) const;

  const Sample& sample_;
  Buffer<Row> rows_;
  std::vector<std::size_t> sorted_columns_;
  Buffer<Row> entries_;
  std::vector<Row*> lists_;  ///< By column. Missing cells come last in each stretch.
  std::vector<std::uint8_t> is_complete_;
};

}  // namespace assay::kit
#pragma GCC visibility pop
