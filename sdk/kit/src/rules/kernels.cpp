#include <algorithm>
#include <array>
#include <assay/kit/bits.hpp>
#include <bit>
#include <utility>

#include "rules/frame.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "rules/kernels.cpp"
#include <hwy/foreach_target.h>
// Must follow foreach_target.h.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace assay::kit::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
using Floats = hn::CappedTag<float, panel_columns>;

/// The bits of `word` that are set in `mask`, packed at the bottom.
HWY_INLINE std::uint64_t packed(std::uint64_t word, std::uint64_t mask) {
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX2
  return _pext_u64(word, mask);
#else
  std::uint64_t result = 0;
  for (unsigned next = 0; mask != 0; mask &= mask - 1) result |= (word >> std::countr_zero(mask) & 1U) << next++;
  return result;
#endif
}

std::size_t mask_event(const Panels& panels, const SearchRows& frame, Pattern event, std::size_t shift, Word* mask) {
  static constexpr Word no_row = 0;
  const auto words_of = [&](std::size_t base) -> std::pair<const Word*, std::size_t> {
    if (base < panels.bases) return {frame.at(0, base + shift), frame.stride};
    return {base == panels.all() ? &every_row : &no_row, 0};
  };
  const auto [plus, plus_stride] = words_of(event.plus);
  const auto [minus, minus_stride] = words_of(event.minus);
  const auto [again, again_stride] = words_of(event.again);
  std::size_t rows = 0;
  for (const Segment& segment : frame.segments) {
    for (std::size_t word = segment.first_word, left = segment.rows; left > 0; ++word) {
      const std::size_t used = std::min(left, word_rows);
      mask[word] = ((plus[word * plus_stride] & ~minus[word * minus_stride]) | again[word * again_stride]) &
                   every_row >> (word_rows - used);
      rows += std::popcount(mask[word]);
      left -= used;
    }
  }
  return rows;
}

/// Goes down one base's words, so that the bits that are waiting for a full word stay in a register.
void project_words(const Word* from, std::size_t from_stride, const Word* mask, std::size_t words, Word* to,
                   std::size_t to_stride, std::size_t bases) {
  constexpr std::size_t together = 4;
  for (std::size_t base = 0; base < bases; base += together) {
    std::array<std::uint64_t, together> waiting{};
    Word* next = to + base;
    unsigned filled = 0;
    for (std::size_t word = 0; word < words; ++word) {
      const unsigned count = filled + std::popcount(mask[word]);
#pragma GCC unroll 4
      for (std::size_t i = 0; i < together; ++i) {
        waiting[i] |= packed(from[word * from_stride + base + i], mask[word]) << filled;
        next[i] = static_cast<Word>(waiting[i]);
        waiting[i] >>= count & word_rows;
      }
      next += count / word_rows * to_stride;
      filled = count % word_rows;
    }
    for (std::size_t i = 0; i < together; ++i) next[i] = static_cast<Word>(waiting[i]);
  }
}

void project_frame(const SearchRows& whole, const Word* mask, std::size_t first_base, std::size_t bases,
                   SearchRows& part) {
  part.first_base = first_base;
  part.stride = (bases - first_base + 3) / 4 * 4;
  part.segments.clear();
  part.bits.resize(std::max(part.bits.size(), (whole.words() + 1) * part.stride + panel_columns));
  for (const Segment& segment : whole.segments) {
    Segment kept{part.words(), 0, segment.then, segment.weight};
    for (std::size_t word = 0; word < segment.words(); ++word)
      kept.rows += std::popcount(mask[segment.first_word + word]);
    if (kept.rows == 0) continue;
    project_words(whole.at(segment.first_word, first_base), whole.stride, mask + segment.first_word, segment.words(),
                  &part.bits[kept.first_word * part.stride], part.stride, bases - first_base);
    part.segments.push_back(kept);
  }
}

#if HWY_TARGET != HWY_AVX3_DL && HWY_TARGET != HWY_SCALAR
using Words = hn::Vec<hn::Rebind<Word, Floats>>;

/// Bytes can count the bits of up to 31 words.
template <class Next>
HWY_INLINE Words count_few(std::size_t words, const Next& next) {
  const hn::Rebind<Word, Floats> tag;
  const hn::Repartition<std::uint8_t, Floats> bytes;
  auto by_byte = hn::Zero(bytes);
  for (std::size_t word = 0; word < words; ++word)
    by_byte = hn::Add(by_byte, hn::PopulationCount(hn::BitCast(bytes, next())));
  const auto four = hn::BitCast(tag, by_byte);
  const auto two =
      hn::Add(hn::And(four, hn::Set(tag, 0x00FF00FF)), hn::And(hn::ShiftRight<8>(four), hn::Set(tag, 0x00FF00FF)));
  return hn::ShiftRight<16>(hn::Add(two, hn::ShiftLeft<16>(two)));
}

/// Adds two words to a digit of a counter that is sliced into bits, and returns the carry.
HWY_INLINE Words carry(Words& digit, Words a, Words b) {
  const Words either = hn::Xor(digit, a);
  const Words over = hn::Or(hn::And(digit, a), hn::And(either, b));
  digit = hn::Xor(either, b);
  return over;
}

/// Harley and Seal's way, which counts bits only once in eight words.
template <class Next>
HWY_INLINE Words count_by_eights(std::size_t rounds, const Next& next) {
  const Words zero = hn::Zero(hn::Rebind<Word, Floats>());
  Words ones = zero;
  Words twos = zero;
  Words fours = zero;
  Words sum = zero;
  const auto next_four = [&] {
    const Words first = carry(ones, next(), next());
    return carry(twos, first, carry(ones, next(), next()));
  };
  for (std::size_t done = 0; done < rounds; done += 31) {
    sum = hn::Add(sum, count_few(std::min<std::size_t>(31, rounds - done), [&] {
                    const Words first = next_four();
                    return carry(fours, first, next_four());
                  }));
  }
  for (const Words digit : {fours, twos, ones}) sum = hn::Add(hn::Add(sum, sum), count_few(1, [&] { return digit; }));
  return sum;
}
#endif

/// A lane for each base, so that nothing is summed across lanes.
HWY_INLINE hn::Vec<Floats> count_words(const Word* bits, std::size_t stride, const Word* mask, std::size_t mask_stride,
                                       std::size_t words) {
  const hn::Rebind<Word, Floats> tag;
  auto sum = hn::Zero(tag);
#if HWY_TARGET == HWY_AVX3_DL || HWY_TARGET == HWY_SCALAR
  for (std::size_t word = 0; word < words; ++word)
    sum = hn::Add(sum, hn::PopulationCount(
                           hn::And(hn::LoadU(tag, bits + word * stride), hn::Set(tag, mask[word * mask_stride]))));
#else
  const auto next = [&] {
    const auto both = hn::And(hn::LoadU(tag, bits), hn::Set(tag, *mask));
    bits += stride;
    mask += mask_stride;
    return both;
  };
  if (words >= 32) sum = count_by_eights(std::exchange(words, words % 8) / 8, next);
  if (words > 0) sum = hn::Add(sum, count_few(words, next));
#endif
  return hn::ConvertTo(Floats(), hn::BitCast(hn::RebindToSigned<Floats>(), sum));
}

void count_frame(const SearchRows& frame, const Word* mask, std::size_t mask_stride, std::size_t first_base,
                 std::size_t bases, float* counts, std::size_t counts_stride, std::size_t classes) {
  const Floats tag;
  std::size_t next_class = 0;
  const auto clear_up_to = [&](std::size_t end) {
    for (; next_class < end; ++next_class) std::fill_n(counts + next_class * counts_stride, bases - first_base, 0);
  };
  for (const Segment& segment : frame.segments) {
    clear_up_to(segment.then);
    const bool adds = std::exchange(next_class, segment.then + 1) > segment.then;
    float* own = counts + segment.then * counts_stride;
    const Word* bits = frame.at(segment.first_word, first_base);
    const Word* own_mask = mask + segment.first_word * mask_stride;
    const auto weight = hn::Set(tag, segment.weight);
    for (std::size_t base = 0, words = segment.words(), stride = frame.stride; base < bases - first_base;
         base += hn::Lanes(tag), bits += hn::Lanes(tag)) {
      const auto before = adds ? hn::LoadU(tag, own + base) : hn::Zero(tag);
      hn::StoreU(hn::MulAdd(count_words(bits, stride, own_mask, mask_stride, words), weight, before), tag, own + base);
    }
  }
  clear_up_to(classes);
}

HWY_INLINE hn::Vec<Floats> count_of(Pattern pattern, const float* counts) {
  return hn::Add(hn::Sub(hn::LoadU(Floats(), counts + pattern.plus), hn::LoadU(Floats(), counts + pattern.minus)),
                 hn::LoadU(Floats(), counts + pattern.again));
}

void sift_panels(const Panels& panels, std::size_t first_column, const float* own, const float* total,
                 const Sieve& sieve, std::vector<Passed>& passed) {
  const Floats tag;
  const auto least_own = hn::Set(tag, sieve.least_own);
  const auto most_foreign = hn::Set(tag, sieve.most_foreign);
  const auto slope = hn::Set(tag, sieve.slope);
  const auto bar = hn::Set(tag, sieve.bar);
  for (const Panel& panel : std::span(panels.panels).subspan(panels.panel_of[first_column])) {
    for (std::size_t i = std::max(first_column, panel.first_column) - panel.first_column; i < panel.columns;
         i += hn::Lanes(tag)) {
      const auto inside = hn::FirstN(tag, std::min(panel.columns - i, hn::Lanes(tag)));
      for (const Pattern& pattern : panel.patterns) {
        const auto owns = count_of(pattern, own + i);
        const auto foreigns = hn::Sub(count_of(pattern, total + i), owns);
        const auto good =
            hn::And(hn::And(hn::Ge(owns, least_own), inside),
                    hn::And(hn::Le(foreigns, most_foreign), hn::Ge(hn::NegMulAdd(slope, foreigns, owns), bar)));
        if (HWY_LIKELY(hn::AllFalse(tag, good))) continue;
        std::uint64_t lanes = 0;
        hn::StoreMaskBits(tag, good, reinterpret_cast<std::uint8_t*>(&lanes));
        for (; lanes != 0; lanes &= lanes - 1)
          passed.push_back({static_cast<std::uint32_t>(panel.first_column + i + std::countr_zero(lanes)),
                            static_cast<std::uint32_t>(&pattern - panel.patterns.data())});
      }
    }
  }
}

void combine_counts(const float* plus, const float* minus, const float* again, std::size_t first, std::size_t end,
                    float* out) {
  const Floats tag;
#pragma GCC unroll 2
  for (std::size_t i = first; i < end; i += hn::Lanes(tag))
    hn::StoreU(hn::Add(hn::Sub(hn::LoadU(tag, plus + i), hn::LoadU(tag, minus + i)), hn::LoadU(tag, again + i)), tag,
               out + i);
}

void add_summands(std::span<const Summand> summands, std::size_t count, float* sums, std::size_t stride,
                  std::size_t classes) {
  const Floats tag;
  for (std::size_t i = 0; i < count; i += hn::Lanes(tag)) {
    auto total = hn::Zero(tag);
    for (std::size_t c = 0; c < classes; ++c) {
      auto sum = hn::Zero(tag);
      for (const Summand& summand : summands)
        sum = hn::MulAdd(hn::LoadU(tag, summand.counts + c * summand.stride + i), hn::Set(tag, summand.times), sum);
      hn::StoreU(sum, tag, sums + c * stride + i);
      total = hn::Add(total, sum);
    }
    hn::StoreU(total, tag, sums + classes * stride + i);
  }
}

std::size_t count_both(const Bits& a, const Bits& b) {
  std::size_t count = 0;
  for (std::size_t i = 0; i < a.size(); ++i) count += std::popcount(a[i] & b[i]);
  return count;
}

}  // namespace assay::kit::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace assay::kit {

HWY_EXPORT(mask_event);
HWY_EXPORT(add_summands);
HWY_EXPORT(project_frame);
HWY_EXPORT(count_frame);
HWY_EXPORT(sift_panels);
HWY_EXPORT(combine_counts);
HWY_EXPORT(count_both);

std::size_t mask_of(const Panels& panels, const SearchRows& frame, Pattern event, std::size_t shift,
                    std::vector<Word>& mask) {
  mask.resize(frame.words());
  return HWY_DYNAMIC_DISPATCH(mask_event)(panels, frame, event, shift, mask.data());
}

void add_up(std::span<const Summand> summands, std::size_t count, float* sums, std::size_t stride,
            std::size_t classes) {
  HWY_DYNAMIC_DISPATCH(add_summands)(summands, count, sums, stride, classes);
}

void project(const SearchRows& whole, const Word* mask, std::size_t first_base, std::size_t bases, SearchRows& part) {
  HWY_DYNAMIC_DISPATCH(project_frame)(whole, mask, first_base, bases, part);
}

void count_bases(const SearchRows& frame, const Word* mask, std::size_t mask_stride, std::size_t first_base,
                 std::size_t bases, float* counts, std::size_t counts_stride, std::size_t classes) {
  HWY_DYNAMIC_DISPATCH(count_frame)(frame, mask, mask_stride, first_base, bases, counts, counts_stride, classes);
}

void sift(const Panels& panels, std::size_t first_column, const float* own, const float* total, const Sieve& sieve,
          std::vector<Passed>& passed) {
  HWY_DYNAMIC_DISPATCH(sift_panels)(panels, first_column, own, total, sieve, passed);
}

void combine(const float* plus, const float* minus, const float* again, std::size_t first, std::size_t end,
             float* out) {
  HWY_DYNAMIC_DISPATCH(combine_counts)(plus, minus, again, first, end, out);
}

std::size_t count_common(const Bits& a, const Bits& b) { return HWY_DYNAMIC_DISPATCH(count_both)(a, b); }

}  // namespace assay::kit
#endif
