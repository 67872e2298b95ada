#include <array>
#include <cstring>

#include "kernels.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "trees/partition.cpp"
#include <hwy/foreach_target.h>
// Must follow foreach_target.h.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace assay::kit::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

#if HWY_TARGET == HWY_AVX3 || HWY_TARGET == HWY_AVX3_DL
using Tag = hn::ScalableTag<Row>;
hn::Vec<Tag> compress(hn::Vec<Tag> batch, hn::Mask<Tag> kept) { return hn::Compress(batch, kept); }
#else
using Tag = hn::CappedTag<Row, 8>;

/// For each mask, the lanes that it keeps. Highway 1.0's own Compress copies such a table on every call.
constexpr auto kept_lanes = [] {
  std::array<std::array<Row, 8>, 256> table{};
  for (Row mask = 0; mask < table.size(); ++mask) {
    for (Row lane = 0, next = 0; lane < 8; ++lane) {
      if ((mask >> lane & 1U) != 0) table[mask][next++] = lane;
    }
  }
  return table;
}();

hn::Vec<Tag> compress(hn::Vec<Tag> batch, hn::Mask<Tag> kept) {
  std::array<std::uint8_t, 8> bits{};
  hn::StoreMaskBits(Tag(), kept, bits.data());
  return hn::TableLookupLanes(batch, hn::SetTableIndices(Tag(), kept_lanes[bits[0]].data()));
}
#endif

/// `spare` has room for the entries and one more vector.
std::size_t partition(std::span<Row> entries, const SideBits* sides, Row* spare) {
  const Tag tag;
  const hn::RebindToSigned<decltype(tag)> signed_tag;
  const std::size_t lanes = hn::Lanes(tag);
  Row* const data = entries.data();
  std::size_t left = 0;
  std::size_t right = 0;
  std::size_t i = 0;
  for (; i + lanes <= entries.size(); i += lanes) {
    const auto batch = hn::LoadU(tag, data + i);
    const auto word_index = hn::ShiftRight<6>(hn::Add(batch, batch));  // Without the class bit.
    const auto words = hn::GatherIndex(tag, sides, hn::BitCast(signed_tag, word_index));
    const auto goes_right = hn::TestBit(hn::Shr(words, hn::And(batch, hn::Set(tag, 31))), hn::Set(tag, 1));
    // A whole vector is stored, but never past the entries that were just loaded.
    hn::StoreU(compress(batch, hn::Not(goes_right)), tag, data + left);
    hn::StoreU(compress(batch, goes_right), tag, spare + right);
    right += hn::CountTrue(tag, goes_right);
    left = i + lanes - right;
  }
  for (; i < entries.size(); ++i) {
    const Row entry = data[i];
    data[left] = entry;
    spare[right] = entry;
    right += (sides[(entry & ~SortedRows::class_bit) / 32] >> (entry % 32)) & 1U;
    left = i + 1 - right;
  }
  std::memcpy(data + left, spare, right * sizeof(Row));
  return left;
}

}  // namespace assay::kit::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace assay::kit {

HWY_EXPORT(partition);

std::size_t partition_entries(std::span<Row> entries, const SideBits* sides) {
  constexpr std::size_t widest_vector = 64;
  thread_local Buffer<Row> spare;
  if (spare.size() < entries.size() + widest_vector) spare = Buffer<Row>(entries.size() + widest_vector);
  return HWY_DYNAMIC_DISPATCH(partition)(entries, sides, spare.data());
}

}  // namespace assay::kit
#endif
