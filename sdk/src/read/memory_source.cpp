#include <fmt/core.h>

#include <assay/error.hpp>
#include <assay/source.hpp>

namespace assay {
namespace {

class MemorySource final : public Source {
 public:
  MemorySource(std::vector<std::string> header, std::vector<std::vector<std::string>> rows)
      : header_(std::move(header)), rows_(std::move(rows)) {}

  std::vector<std::string> header() const override { return header_; }
  std::vector<std::size_t> block_sizes() const override { return {rows_.size()}; }

  void read(std::size_t /*block*/, const RowSink& sink) const override {
    std::vector<std::string_view> cells;
    for (std::size_t row = 0; row < rows_.size(); ++row) {
      if (rows_[row].size() != header_.size()) {
        throw Error(fmt::format("row {} has {} cells, and the header {}", row + 1, rows_[row].size(), header_.size()));
      }
      cells.assign(rows_[row].begin(), rows_[row].end());
      sink(cells, row + 2);  // Counted as in a file with a header line.
    }
  }

 private:
  std::vector<std::string> header_;
  std::vector<std::vector<std::string>> rows_;
};

}  // namespace

std::unique_ptr<Source> source_of(std::vector<std::string> header, std::vector<std::vector<std::string>> rows) {
  return std::make_unique<MemorySource>(std::move(header), std::move(rows));
}

}  // namespace assay
