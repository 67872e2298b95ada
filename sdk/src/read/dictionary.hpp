#pragma once

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <assay/column.hpp>
#include <assay/error.hpp>
#include <string_view>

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
    if (spellings_.size() * 4 >= slots_.size()) grow();
    Code& slot = slot_for(text);
    if (slot == 0) {
      if (text.size() > 1'000'000)
        throw Error("a cell in line " + std::to_string(line) + " is past the limit of 1,000,000 bytes");
      spellings_.push_back({std::string(text), line, 0});
      slot = static_cast<Code>(spellings_.size());
    }
    spellings_[slot - 1].count += count;
    return slot - 1;
  }

  std::vector<Spelling> take_spellings() && { return std::move(spellings_); }

 private:
  Code& slot_for(std::string_view text) {
    const std::size_t mask = slots_.size() - 1;
    std::size_t at = XXH3_64bits(text.data(), text.size()) & mask;
    while (slots_[at] != 0 && spellings_[slots_[at] - 1].text != text) at = (at + 1) & mask;
    return slots_[at];
  }

  void grow() {
    slots_.assign(std::max<std::size_t>(32, slots_.size() * 2), 0);
    for (Code code = 0; code < spellings_.size(); ++code) slot_for(spellings_[code].text) = code + 1;
  }

  std::vector<Code> slots_;  ///< A code plus one, or 0 when free.
  std::vector<Spelling> spellings_;
};

}  // namespace assay
