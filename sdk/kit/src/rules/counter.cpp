#include "rules/counter.hpp"

namespace assay::kit {
namespace {

class PackingCounter final : public Counter {
 public:
  PackingCounter(const Panels& panels, const SearchRows& frame, std::size_t length)
      : panels_(panels), whole_(frame), parts_(length) {}

  void narrow(std::size_t left, std::size_t column, Pattern event, const Counts& /*whole*/, Counts& part) override {
    mask_of(panels_, frame(left), event, panels_.shift_of(column), mask_);
    project(frame(left), mask_.data(), panels_.first_base_from(column + 1), panels_.bases, parts_[left - 1]);
    part.count_all(parts_[left - 1]);
  }

  void count_within(std::size_t base, std::size_t column, Counts& part) override {
    part.count(frame(2), frame(2).at(0, base), frame(2).stride, panels_.first_base_from(column + 1));
  }

 private:
  const SearchRows& frame(std::size_t left) const { return left == parts_.size() ? whole_ : parts_[left]; }

  const Panels& panels_;
  const SearchRows& whole_;
  std::vector<SearchRows> parts_;
  std::vector<Word> mask_;
};

}  // namespace

void Counts::count(const SearchRows& frame, const Word* mask, std::size_t mask_stride, std::size_t first_base) {
  count_bases(frame, mask, mask_stride, first_base, panels_->bases, of(0) + first_base, size_, classes_);
  const Summand counted{of(0) + first_base, size_, 1};
  add_up({&counted, 1}, panels_->bases - first_base, of(0) + first_base, size_, classes_);
}

void Counts::count_all(const SearchRows& frame) {
  count(frame, &every_row, 0, frame.first_base);
  std::vector<double> weights(classes_ + 1);
  for (const Segment& segment : frame.segments) {
    for (const std::size_t c : {std::size_t{segment.then}, classes_})
      weights[c] += static_cast<double>(segment.rows) * segment.weight;
  }
  for (std::size_t c = 0; c <= classes_; ++c) set_all(c, static_cast<float>(weights[c]));
}

std::unique_ptr<Counter> packing_counter(const Panels& panels, const SearchRows& frame, std::size_t length) {
  return std::make_unique<PackingCounter>(panels, frame, length);
}

}  // namespace assay::kit
