#include "row_lists.hpp"

#include <numeric>

namespace assay::kit {
namespace {

void fill_list(const Sample& sample, const Column& column, Row* list) {
  const std::span<const Row> order = column.order();
  Row* next = std::ranges::copy(order, list).out;
  for (Row row = 0; next != list + sample.rows(); ++row) {
    if (std::isnan(column.numbers()[row])) *next++ = row;
  }
  if (sample.class_count() != 2) return;
  sample.target.codes().visit([&](auto classes) {
    for (Row& entry : std::span(list, sample.rows())) entry |= classes[entry] * SortedRows::class_bit;
  });
}

template <class GoesRight>
void mark(std::span<const Row> rows, SideBits* sides, const GoesRight& goes_right) {
  // The rows ascend, so each word is built in a register and never read back.
  std::size_t index = 0;
  SideBits word = 0;
  for (const Row row : rows) {
    word &= SideBits{0} - static_cast<SideBits>(row / 32 == index);
    index = row / 32;
    word |= static_cast<SideBits>(goes_right(row)) << (row % 32);
    sides[index] = word;
  }
}

}  // namespace

RowLists::RowLists(const Sample& sample, std::vector<std::size_t> sorted_columns, const Context& context)
    : sample_(sample),
      rows_(sample.rows()),
      sorted_columns_(std::move(sorted_columns)),
      entries_(sorted_columns_.size() * sample.rows()),
      lists_(sample.inputs.width()),
      is_complete_(lists_.size()) {
  std::iota(rows_.begin(), rows_.end(), 0);
  context.parallel_for(sorted_columns_.size(), [&](std::size_t i) {
    const std::size_t column = sorted_columns_[i];
    lists_[column] = entries_.data() + i * sample.rows();
    fill_list(sample, sample.inputs[column], lists_[column]);
    is_complete_[column] = sample.inputs[column].order().size() == sample.rows() ? 1 : 0;
  });
}

SortedRows RowLists::sorted(std::size_t column, Stretch stretch) const {
  const std::span<const Row> entries(lists_[column] + stretch.begin, stretch.size());
  const double* values = sample_.inputs[column].numbers().data();
  if (is_complete_[column] != 0) return {entries, {}, values};
  const auto has_value = [values](Row entry) { return !std::isnan(values[entry & ~SortedRows::class_bit]); };
  const auto present = static_cast<std::size_t>(std::ranges::partition_point(entries, has_value) - entries.begin());
  return {entries.first(present), entries.subspan(present), values};
}

RowLists::Workspace RowLists::workspace() const { return {Buffer<SideBits>(sample_.rows() / 32 + 1)}; }

void RowLists::mark_sides(Stretch stretch, const Candidate& candidate, std::size_t first_right,
                          Workspace& workspace) const {
  const Column& column = sample_.inputs[candidate.column];
  const bool missing_right = candidate.missing_branch.value_or(0) >= first_right;
  SideBits* sides = workspace.sides.data();
  if (column.is_numeric()) {
    const double* cells = column.numbers().data();
    const double below = candidate.below;
    if (missing_right)
      mark(rows(stretch), sides, [=](Row row) { return !(cells[row] <= below); });
    else
      mark(rows(stretch), sides, [=](Row row) { return cells[row] > below; });
    return;
  }
  const std::size_t* branch_of = workspace.branch_of_code.data();
  column.codes().visit(
      [&](auto cells) { mark(rows(stretch), sides, [=](Row row) { return branch_of[cells[row]] >= first_right; }); });
}

std::vector<Stretch> RowLists::split(Stretch stretch, const Candidate& candidate, Workspace& workspace,
                                     const std::function<bool(Stretch)>& needs_orders, const Context& context) const {
  if (const Column& column = sample_.inputs[candidate.column]; !column.is_numeric()) {
    auto& branch_of = workspace.branch_of_code;
    branch_of.resize(std::max<std::size_t>(branch_of.size(), column.level_count() + 1));
    for (const auto& [code, branch] : candidate.branch_of) branch_of[code] = branch;
    if (candidate.branch_of.empty()) {
      for (Code code = 0; code < column.level_count(); ++code) branch_of[code] = code > candidate.below ? 1 : 0;
    }
    branch_of[column.missing_code()] = candidate.missing_branch.value_or(0);
  }
  // Many branches are told apart by halving, so that the two-way partition serves every split.
  std::vector<Stretch> parts(candidate.branch_count);
  std::vector<std::pair<Stretch, Stretch>> pending{{{0, candidate.branch_count}, stretch}};
  while (!pending.empty()) {
    const Stretch branches = pending.back().first;
    const Stretch part = pending.back().second;
    pending.pop_back();
    if (branches.size() == 1) {
      parts[branches.begin] = part;
      continue;
    }
    const std::size_t first_right = branches.begin + branches.size() / 2;
    mark_sides(part, candidate, first_right, workspace);
    const auto partition = [&](Row* list) {
      return partition_entries({list + part.begin, part.size()}, workspace.sides.data());
    };
    const std::size_t middle = part.begin + partition(rows_.data());
    if (needs_orders({part.begin, middle}) || needs_orders({middle, part.end})) {
      context.sized_for(part.size() * sorted_columns_.size()).parallel_for(sorted_columns_.size(), [&](std::size_t i) {
        partition(lists_[sorted_columns_[i]]);
      });
    }
    pending.push_back({{branches.begin, first_right}, {part.begin, middle}});
    pending.push_back({{first_right, branches.end}, {middle, part.end}});
  }
  return parts;
}

}  // namespace assay::kit
