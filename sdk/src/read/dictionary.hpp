#pragma once

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <assay/data/column.hpp>
#include <assay/error.hpp>
#include <string_view>
#include <utility>

namespace assay {

/// One of a column's distinct texts.
struct Spelling {
  std::string text;
  std::size_t line = 0;  ///< Where it first appears.
  std::size_t count = 0;
};

/// Numbers a column's distinct texts in order of first appearance. It is probed once for every cell of a
/// text column, where std::unordered_map would take most of the time to load.
class Dictionary {
 public:
  Code add(std::string_view text, std::size_t line, std::size_t count = 1) {
    const std::uint64_t key = key_of(text);
    Code code = slots_.empty() ? 0 : slot_for(key, text).code;
    if (code == 0) code = insert(key, text, line);
    spellings_[code - 1].count += count;
    return code - 1;
  }

  std::vector<Spelling> take_spellings() && { return std::move(spellings_); }

 private:
  struct Slot {
    std::uint64_t key = 0;
    Code code = 0;  ///< One more than the text's, or 0 when the slot is free.
  };

  /// A text of under eight bytes is its own key, and needs no comparing.
  static std::uint64_t key_of(std::string_view text) {
    const std::size_t size = text.size();
    if (size >= 8) return XXH3_64bits(text.data(), size) | std::uint64_t{1} << 63U;
    const auto byte = [&](std::size_t at) { return std::uint64_t{static_cast<unsigned char>(text[at])}; };
    const auto three_from = [&](std::size_t at) { return byte(at) | byte(at + 1) << 8U | byte(at + 2) << 16U; };
    if (size >= 4) return size << 56U | three_from(0) | byte(3) << 24U | three_from(size - 3) << 32U;
    return size == 0 ? 0 : size << 56U | byte(0) | byte(size / 2) << 8U | byte(size - 1) << 16U;
  }

  Slot& slot_for(std::uint64_t key, std::string_view text) {
    const std::size_t mask = slots_.size() - 1;
    for (std::size_t at = (key ^ key >> 29U) * 0x9E3779B97F4A7C15U >> 32U & mask;; at = (at + 1) & mask) {
      Slot& slot = slots_[at];
      if (slot.code == 0 || (slot.key == key && (text.size() < 8 || spellings_[slot.code - 1].text == text)))
        return slot;
    }
  }

  [[gnu::noinline]] Code insert(std::uint64_t key, std::string_view text, std::size_t line) {
    if (text.size() > 1'000'000)
      throw Error("a cell in line " + std::to_string(line) + " is past the limit of 1,000,000 bytes");
    // A small table is kept sparse, since a collision costs a mispredicted branch on every lookup.
    if (spellings_.size() * (spellings_.size() < 1000 ? 6 : 2) >= slots_.size()) {
      for (const Slot& slot : std::exchange(slots_, std::vector<Slot>(std::max<std::size_t>(16, 2 * slots_.size())))) {
        if (slot.code != 0) slot_for(slot.key, spellings_[slot.code - 1].text) = slot;
      }
    }
    spellings_.push_back({std::string(text), line, 0});
    return (slot_for(key, text) = {key, static_cast<Code>(spellings_.size())}).code;
  }

  std::vector<Slot> slots_;
  std::vector<Spelling> spellings_;
};

}  // namespace assay
