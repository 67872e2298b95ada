#include <bit>

#include "kernels.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "trees/gini_scan.cpp"
#include <hwy/foreach_target.h>
// Must follow foreach_target.h.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace assay::kit::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

/// Packs the entries' classes into words, one bit each.
void pack_classes(std::span<const Row> entries, std::uint64_t* words) {
  const hn::CappedTag<std::int32_t, 64> tag;
  const std::size_t lanes = hn::Lanes(tag);
  const auto* data = reinterpret_cast<const std::int32_t*>(entries.data());
  for (std::size_t first = 0; first < entries.size(); first += 64) {
    const std::size_t count = std::min<std::size_t>(64, entries.size() - first);
    std::uint64_t word = 0;
    std::size_t i = 0;
    for (; i + lanes <= count; i += lanes) {
      std::uint64_t bits = 0;
      hn::StoreMaskBits(tag, hn::Lt(hn::LoadU(tag, data + first + i), hn::Zero(tag)),
                        reinterpret_cast<std::uint8_t*>(&bits));
      word |= bits << i;
    }
    for (; i < count; ++i) word |= std::uint64_t{entries[first + i] >> 31U} << i;
    words[first / 64] = word;
  }
}

/// With `left` of the node's n rows on the left, `ones` of them of the second class, whose share of the
/// node is q, Gini's gain is 2 n (ones - q left)^2 / (left (n - left)). Counting the ones in a stretch of
/// rows bounds the gain of every cut inside it, so most stretches need no closer look.
class GiniScan {
 public:
  GiniScan(const Sweep& sweep, const SortedRows& rows)
      : rows_(rows),
        size_(sweep.node.outcome.weight),
        share_(sweep.node.totals[1] / size_),
        start_(sweep.start == nullptr ? 0 : sweep.start[0] + sweep.start[1]),
        start_ones_(sweep.start == nullptr ? 0 : sweep.start[1]),
        lightest_(std::max(start_ + 1, std::ceil(sweep.min_leaf))),
        heaviest_(std::min(start_ + static_cast<double>(rows.entries.size()) - (sweep.may_move_all ? 0 : 1),
                           size_ - std::ceil(sweep.min_leaf))),
        tolerance_(sweep.node.tolerance() / (2 * size_)),
        bar_(std::max(-1.0, sweep.to_beat / (2 * size_))) {}

  Cut run(std::span<const std::uint64_t> words) {
    raise_bar(words);
    double left = start_;
    double ones = start_ones_;
    for (const std::uint64_t word : words) {
      const int count = std::popcount(word);
      if (may_beat(left, ones, 64, count)) scan_word(word, left, ones);
      left += 64;
      ones += count;
    }
    return best_;
  }

 private:
  double spread(double left) const { return left * (size_ - left); }

  bool may_cut(double left) const {
    const auto moved = static_cast<std::size_t>(left - start_);
    return moved == rows_.entries.size() || rows_.rises_at(moved);
  }

  /// The best cut between words is nearly the best of all, and so spares the scan the climb to it.
  void raise_bar(std::span<const std::uint64_t> words) {
    double left = start_;
    double ones = start_ones_;
    double best = bar_;
    double best_left = 0;
    for (const std::uint64_t word : words) {
      left += 64;
      ones += std::popcount(word);
      if (left > heaviest_) break;
      const double excess = ones - share_ * left;
      const double score = left < lightest_ ? -1 : excess * excess / spread(left);
      best_left = score > best ? left : best_left;
      best = std::max(best, score);
    }
    if (best_left > 0 && may_cut(best_left)) bar_ = std::max(bar_, best - 2 * tolerance_);
  }

  bool may_beat(double left, double ones, int length, int count) const {
    const double first = std::max(left + 1, lightest_);
    const double last = std::min(left + length, heaviest_);
    const double excess = ones - share_ * left;
    const double reach = std::max(excess + count * (1 - share_), (length - count) * share_ - excess);
    return first <= last && reach * reach * (1 + 1e-9) > bar_ * std::min(spread(first), spread(last));
  }

  void scan_word(std::uint64_t word, double left, double ones) {
    for (int part = 0; part < 8 && left < heaviest_; ++part, word >>= 8U, left += 8) {
      const int count = std::popcount(word & 0xFFU);
      if (may_beat(left, ones, 8, count)) scan_byte(word, left, ones);
      ones += count;
    }
  }

  void scan_byte(std::uint64_t bits, double left, double ones) {
    for (int i = 0; i < 8; ++i, bits >>= 1U) {
      left += 1;
      ones += static_cast<int>(bits & 1U);
      const double excess = ones - share_ * left;
      if (excess * excess > bar_ * spread(left) && left >= lightest_ && left <= heaviest_ && may_cut(left)) {
        const double score = excess * excess / spread(left);
        best_ = {static_cast<std::size_t>(left - start_), 2 * size_ * score, left};
        bar_ = score + tolerance_;
      }
    }
  }

  const SortedRows& rows_;
  double size_;
  double share_;
  double start_;
  double start_ones_;
  double lightest_;
  double heaviest_;
  double tolerance_;  ///< This and the bar are gains over 2 n.
  double bar_;
  Cut best_;
};

Cut scan_gini(const Sweep& sweep, const SortedRows& rows, std::span<std::uint64_t> words) {
  pack_classes(rows.entries, words.data());
  return GiniScan(sweep, rows).run(words);
}

}  // namespace assay::kit::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace assay::kit {

HWY_EXPORT(scan_gini);

Cut two_class_gini_cut(const Sweep& sweep, const SortedRows& rows) {
  thread_local std::vector<std::uint64_t> words;
  const std::size_t count = (rows.entries.size() + 63) / 64;
  if (words.size() < count) words.resize(count);
  return HWY_DYNAMIC_DISPATCH(scan_gini)(sweep, rows, std::span(words).first(count));
}

}  // namespace assay::kit
#endif
